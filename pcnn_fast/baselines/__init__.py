"""The methods that the papers compare theirs with."""

from pcnn_fast.baselines._objects import adaptive_pcnn, gbvs_pcnn
from pcnn_fast.baselines._pso_pcnn import pso_pcnn
from pcnn_fast.baselines._thresholds import ga_renyi, otsu

__all__ = ["adaptive_pcnn", "ga_renyi", "gbvs_pcnn", "otsu", "pso_pcnn"]
