"""The 23 test functions on which the paper compares its optimisers.

``PAPER`` maps ``"F1"`` to ``"F23"`` to a `Problem` each. They are those of Yao, Liu and Lin, "Evolutionary
programming made faster" (1999), with F1 to F13 in 30 dimensions.

Examples
--------
>>> import pcnn_fast as pf
>>> branin = pf.functions.PAPER["F17"]
>>> result = pf.minimize(branin, branin.bounds, vectorized=True, rng=0)
>>> round(result.fun, 6), round(branin.minimum, 6)
(0.397887, 0.397887)
"""

from pcnn_fast.functions._paper import PAPER
from pcnn_fast.functions._problem import Problem

__all__ = ["PAPER", "Problem"]
