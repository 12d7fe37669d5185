"""Saliency maps: where in a picture the eye is drawn."""

from pcnn_fast.saliency._gbvs import gbvs
from pcnn_fast.saliency._spectral_residual import spectral_residual

__all__ = ["gbvs", "spectral_residual"]
