import numpy as np
from pcnn_fast._backends import kernels
from pcnn_fast._levels import grey_levels
from pcnn_fast._threads import count_threads


def score_parameters(image, params, *, objective="paper", n_steps=15, n_threads=None):
    levels = grey_levels(image)
    p = np.array(params, float)
    agents = np.stack([np.exp(-p[:, 0]), p[:, 1] * (1 / 6), np.exp(-p[:, 2]), p[:, 3]], 1)
    s, n = (
        kernels()
        .Scorer(levels, objective)
        .score(agents, n_steps, count_threads(n_threads, levels.size * len(p) * 5, len(p)))
    )
    return np.where(n, s, 0), n
