"""SPCNN parameters from an image's statistics."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Parameters(NamedTuple):
    alpha_f: float
    beta: float
    alpha_theta: float
    v_theta: float


def statistics(stimulus: NDArray[Any]) -> tuple[float, float, float]:
    """The standard deviation, maximum and Otsu threshold of what the neurons receive."""
    from skimage.filters import threshold_otsu

    white = np.iinfo(stimulus.dtype).max if stimulus.dtype.kind == "u" else 1
    scaled = stimulus / white if white > 1 else stimulus.astype(np.float64, copy=False)
    darkest, peak = float(stimulus.min()) / white, float(stimulus.max()) / white
    # A span of a few units in the last place cannot be cut into Otsu's 256 bins, and is as good as constant.
    if peak - darkest <= 1024 * np.spacing(abs(peak)):
        return 0.0, peak, peak
    return scaled.std(), peak, threshold_otsu(scaled if white == 1 else stimulus) / white


def from_statistics(sigma: float, peak: float, threshold: float, *, base_ten: bool = False) -> Parameters:
    """Chen's rule, or Yin's with `base_ten`.

    These parameters put saturated pixels, and those at the threshold, on exact ties. So the last bit decides their
    pulses, and the order of operations here is that of the published formulas.
    """
    if peak <= 0:
        peak = threshold = 1.0
    elif threshold <= 0:
        threshold = peak / 512  # the least that Otsu's method gives on 256 bins from 0
    alpha_f = (np.log10 if base_ten else np.log)(1 / (sigma or 2.0**-52))
    f = np.exp(-alpha_f)
    beta = (peak / threshold - 1) / 6
    v_theta = f + 1 + 6 * beta
    three_steps = 3.0 if f == 1 else (1 - np.exp(-3 * alpha_f)) / (1 - f)
    alpha_theta = np.log(v_theta / (threshold * (three_steps + 6 * beta * f)))
    return Parameters(alpha_f, beta, alpha_theta, v_theta)
