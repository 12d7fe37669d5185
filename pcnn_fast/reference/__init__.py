"""The ``"numpy"`` back end: a twin of each compiled kernel, written to be read beside the equations."""

from pcnn_fast.reference.draws import uniforms
from pcnn_fast.reference.force import gravity
from pcnn_fast.reference.network import run_network
from pcnn_fast.reference.noise import noise_count
from pcnn_fast.reference.scoring import Scorer
from pcnn_fast.reference.smoothing import smooth
from pcnn_fast.reference.swarm import move_swarm

__all__ = ["Scorer", "gravity", "move_swarm", "noise_count", "run_network", "smooth", "uniforms"]
