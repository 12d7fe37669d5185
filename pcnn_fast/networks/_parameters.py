"""From the parameters that users give to the constants that kernels take."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcnn_fast._checks import check_number, float_array, real_array
from pcnn_fast._circuit import STANDARD_WEIGHTS, Circuit, Linking

MAX_KERNEL_SIDE = 63
MIN_ALPHA = -700.0  # exp(-alpha) overflows just beyond
MAX_PARAMETER = 1e30  # so that each is finite in float32 too

Kernel = tuple[tuple[float, ...], ...]


def check_parameter(name: str, value: Any) -> float | Kernel | NDArray[np.float64] | None:
    """The parameter in its immutable form."""
    if name.endswith("weights"):
        return check_kernel(name, value)
    if name == "v_link" and value is None:
        return None
    if name == "beta" and not isinstance(value, float) and real_array(name, value).ndim:
        return check_beta_array(value)
    return check_number(name, value, MIN_ALPHA if name.startswith("alpha") else -MAX_PARAMETER, MAX_PARAMETER)


def check_kernel(name: str, value: ArrayLike) -> Kernel:
    if value is STANDARD_WEIGHTS:
        return STANDARD_WEIGHTS
    shape = real_array(name, value).shape
    if len(shape) != 2 or any(side % 2 == 0 or side > MAX_KERNEL_SIDE for side in shape):
        raise ValueError(f"{name} must be 2-D with odd sides of at most {MAX_KERNEL_SIDE}; got shape {shape}")
    return tuple(map(tuple, _moderate_array(name, value).tolist()))


def check_beta_array(value: ArrayLike) -> NDArray[np.float64]:
    beta = _moderate_array("beta", value)
    if beta.ndim != 2:
        raise ValueError(f"beta must be a number or a 2-D array; got shape {beta.shape}")
    beta.flags.writeable = False
    return beta


def _moderate_array(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = float_array(name, value)
    for extreme in array.min(initial=0), array.max(initial=0):
        check_number(f"each value of {name}", extreme, -MAX_PARAMETER, MAX_PARAMETER)
    return array


def decay(alpha: float) -> float:
    """By numpy, as users' own loops take it: the C library's exp can differ in the last bit."""
    return float(np.exp(-alpha))


@lru_cache(maxsize=32)
def _linking(kernel: Kernel) -> Linking:
    return Linking.from_kernel(np.array(kernel))


def wire(circuit: Circuit, weights: Any, feeding_weights: Any) -> Circuit:
    """Connect the neurons by two checked kernels."""
    if circuit.model == "unit_linking" and weights != STANDARD_WEIGHTS:
        # It only asks whether any neighbour fired, and weights of mixed sign must not cancel.
        weights = feeding_weights = tuple(tuple(float(weight != 0) for weight in row) for row in weights)
    if weights == feeding_weights == STANDARD_WEIGHTS:
        return circuit
    return circuit._replace(
        linking=_linking(weights),
        feeding=None if feeding_weights == weights else _linking(feeding_weights),
        radius=(max(len(weights), len(feeding_weights), 3) // 2, max(len(weights[0]), len(feeding_weights[0]), 3) // 2),
    )
