"""Fast, exact pulse-coupled neural networks, with segmentation and gravitational search."""

from pcnn_fast._backends import backends, show_config, use_backend
from pcnn_fast.networks import CCNN, ICM, PCNN, SCM, SPCNN, Network, State, UnitLinking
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
    "fitness",
    "gravity",
    "minimize",
    "noise_count",
    "score_parameters",
    "segment",
    "show_config",
    "use_backend",
]
