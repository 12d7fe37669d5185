"""Gravitational search, and particle swarm optimisation to compare it with."""

from pcnn_fast.optimize._gravity import gravity
from pcnn_fast.optimize._minimize import minimize
from pcnn_fast.optimize._swarm import Swarm

__all__ = ["Swarm", "gravity", "minimize"]
