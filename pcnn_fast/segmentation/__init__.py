"""The first paper's segmentation: an SPCNN whose parameters are found by a swarm."""

from pcnn_fast.segmentation._fitness import Fitness, NoiseCount, fitness, noise_count

__all__ = ["Fitness", "NoiseCount", "fitness", "noise_count"]
