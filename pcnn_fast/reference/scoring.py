"""Scoring a population of SPCNNs on one picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcnn_fast._circuit import Circuit, Variables
from pcnn_fast.reference.edges import find_edges
from pcnn_fast.reference.fitness import fitness
from pcnn_fast.reference.neurons import spcnn


class Scorer:
    """One picture, prepared once for all the masks and agents that are scored on it."""

    def __init__(self, levels: NDArray[np.uint8], objective: str) -> None:
        self.levels = levels
        self.histogram = np.bincount(levels.ravel(), minlength=256)
        self.edges = find_edges(levels)

    def fitness(self, mask: NDArray[Any]) -> tuple[float, float, float, float]:
        return fitness(self.levels, self.histogram, self.edges, mask)

    @np.errstate(over="ignore")
    def score(
        self, agents: NDArray[np.float64], n_steps: int, n_threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Each agent's best score and its first step with it, or -inf and 0 if no step has two classes.

        An agent is (exp(-alpha_f), beta * v_link, exp(-alpha_theta), v_theta).
        """
        s = self.levels / 255
        scores, steps = np.full(len(agents), -np.inf), np.zeros(len(agents), np.int64)
        for index, (f_decay, beta, theta_decay, v_theta) in enumerate(agents):
            circuit = Circuit("spcnn", theta_decay, v_theta, beta, f_decay)
            y = np.zeros(s.shape, bool)
            variables: Variables = np.ones_like(s), np.zeros_like(s)
            for step in range(1, n_steps + 1):
                y, variables = spcnn(circuit, s, y, *variables)
                if y.any() and not y.all() and (score := self.fitness(y)[0]) > scores[index]:
                    scores[index], steps[index] = score, step
        return scores, steps
