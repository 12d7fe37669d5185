"""The methods that the papers compare theirs with."""

from pcnn_fast.baselines._pso_pcnn import pso_pcnn
from pcnn_fast.baselines._thresholds import ga_renyi, otsu

__all__ = ["ga_renyi", "otsu", "pso_pcnn"]
