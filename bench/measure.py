"""How the benchmarks time, weigh and print."""

import resource
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from skimage import data
from threadpoolctl import ThreadpoolController

import pcnn_fast as pf

Call = Callable[[], object]

RESULTS = Path(__file__).parent / "results"
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def best_times(*calls: Call, seconds: float = 0.3, threads: Sequence[int] = ()) -> list[float]:
    """Each call's best time. The calls take turns, so all meet the same noise.

    Each gets about `seconds`, and one that is slower than that runs once. `threads` are the default limits for the
    first calls, and the others' is 1.
    """
    best, spent = [np.inf] * len(calls), [0.0] * len(calls)
    pools = ThreadpoolController()
    for turn in 1, 2, 3:
        for index, (call, limit) in enumerate(zip(calls, chain(threads, repeat(1)), strict=False)):
            with pools.limit(limits=limit):
                while spent[index] < seconds * turn / 3:
                    start = time.perf_counter()
                    call()
                    taken = time.perf_counter() - start
                    best[index], spent[index] = min(best[index], taken), spent[index] + taken
    return best


def on_backend(name: str, call: Call) -> Call:
    def switched() -> object:
        with pf.use_backend(name):
            return call()

    return switched


def peak_bytes(call: Call) -> int:
    """The most that a call holds at once, result included. The kernels allocate through numpy, so they count."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def peak_resident_bytes() -> int:
    """Of this process, so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_RSS_UNIT


def photograph(height: int, width: int) -> NDArray[np.uint8]:
    """scikit-image's astronaut in green, which has black and saturated areas, cut or mirrored to any size."""
    green = data.astronaut()[..., 1]
    return np.pad(green, ((0, max(height - 512, 0)), (0, max(width - 512, 0))), "symmetric")[:height, :width].copy()


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def ratio(value: float) -> str:
    return f"{value:.0f}×" if value >= 20 else f"{value:.1f}×"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown."""
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]) + "\n"


def fresh(call: Call, output: Path) -> Call:
    """An output that is up to date would be kept."""
    return lambda: (output.unlink(missing_ok=True), call())
