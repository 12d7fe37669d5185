"""The ``"numpy"`` back end: a twin of each compiled kernel, written to be read beside the equations."""

from pcnn_fast.reference.barrier import barrier_distance
from pcnn_fast.reference.diffusion import diffuse_columns
from pcnn_fast.reference.draws import uniforms
from pcnn_fast.reference.force import gravity
from pcnn_fast.reference.hybrid import fire_and_grow, hybrid_activity
from pcnn_fast.reference.network import run_network
from pcnn_fast.reference.noise import noise_count
from pcnn_fast.reference.scoring import Scorer
from pcnn_fast.reference.similarity import similarity_map
from pcnn_fast.reference.smoothing import smooth
from pcnn_fast.reference.swarm import move_swarm

__all__ = [
    "Scorer",
    "barrier_distance",
    "diffuse_columns",
    "fire_and_grow",
    "gravity",
    "hybrid_activity",
    "move_swarm",
    "noise_count",
    "run_network",
    "similarity_map",
    "smooth",
    "uniforms",
]
