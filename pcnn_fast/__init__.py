"""Fast, exact pulse-coupled neural networks, with segmentation and gravitational search."""

from pcnn_fast import baselines, dask, functions, metrics, saliency
from pcnn_fast._backends import backends, show_config, use_backend
from pcnn_fast.networks import CCNN, ICM, PCNN, SCM, SPCNN, Network, State, UnitLinking
from pcnn_fast.objects import segment_objects
from pcnn_fast.optimize import Swarm, gravity, minimize
from pcnn_fast.segmentation import (
    Fitness,
    NoiseCount,
    Preprocess,
    Segmentation,
    Segmenter,
    fitness,
    noise_count,
    score_parameters,
    segment,
)

__all__ = [
    "CCNN",
    "ICM",
    "PCNN",
    "SCM",
    "SPCNN",
    "Fitness",
    "Network",
    "NoiseCount",
    "Preprocess",
    "Segmentation",
    "Segmenter",
    "State",
    "Swarm",
    "UnitLinking",
    "backends",
    "baselines",
    "dask",
    "fitness",
    "functions",
    "gravity",
    "metrics",
    "minimize",
    "noise_count",
    "saliency",
    "score_parameters",
    "segment",
    "segment_objects",
    "show_config",
    "use_backend",
]
