"""Memory, growth with size, start-up and Ctrl-C. Usage: python -m bench.scale

The Dask row writes a gigapixel Zarr array to a temporary folder, which takes about 1 GB.
"""

import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import dask.array as da
import numpy as np

import pcnn_fast as pf
from bench.measure import Call, best_times, duration, fresh, peak_bytes, peak_resident_bytes, photograph, ratio, table

NET = pf.SPCNN(1.1, 1.4, 1.2, 2.7)


def growth() -> str:
    rows = []
    calls = {
        "firing_counts, 110 steps": partial(NET.firing_counts, n_steps=110),
        "segment": pf.segment,
        "segment_objects": pf.segment_objects,
    }
    for name, call in calls.items():
        for small, large in ((321, 481), (1015, 1521)), ((2530, 2530), (8000, 8000)):
            pair = [partial(call, photograph(*shape)) for shape in (small, large)]  # type: ignore[arg-type]
            before, after = best_times(*pair)
            per_pixel = peak_bytes(pair[1]) / np.prod(large)
            rows.append([name, "{}×{}".format(*large), duration(after), ratio(after / before), f"{per_pixel:.1f}"])
    return table(["Call", "Picture", "1 thread", "Against a tenth of the pixels", "Bytes a pixel, 2 threads"], rows)


def gigapixel() -> tuple[float, float]:
    """Seconds, and this process's peak resident GB."""
    with tempfile.TemporaryDirectory() as folder:
        da.tile(da.from_array(photograph(2048, 2048)), (16, 16)).rechunk(2048).to_zarr(f"{folder}/picture.zarr")
        start = time.perf_counter()
        pf.dask.firing_counts(NET, da.from_zarr(f"{folder}/picture.zarr"), 20).to_zarr(f"{folder}/counts.zarr")
        seconds = time.perf_counter() - start
    return seconds, peak_resident_bytes() / 1e9


def interrupt_delay(call: Call) -> float:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    due = time.perf_counter() + 0.5
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - due
    raise RuntimeError("the call ended before it was interrupted")


def command_seconds(name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "pcnn_fast", name]
        command = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
        return best_times(fresh(command, Path(folder, "demo.png")), seconds=8)[0]


def main() -> None:
    # First, and in a process of its own, so that the peak is its own.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, peak = pool.submit(gigapixel).result()
    imports = (partial(subprocess.run, [sys.executable, "-c", f"import {name}"]) for name in ("pcnn_fast", "numpy"))
    ours, numpy = best_times(*imports, seconds=2)
    swarm = partial(pf.minimize, np.linalg.norm, [(-1, 1)] * 30, n_agents=10_000, max_iter=2)
    swarm()
    long_calls: list[Call] = [
        partial(NET.firing_counts, photograph(4096, 4096), 10_000),
        partial(pf.segment, photograph(4096, 4096), max_iter=1000),
        partial(pf.gravity, np.zeros((10**6, 30)), np.ones(10**6)),
    ]
    rows = [
        ["Dask, 32768² Zarr to Zarr, 20 steps, 2 threads", f"{duration(seconds)}, {peak:.2f} GB resident"],
        ["minimize, 10,000 agents in 30 dimensions", f"{peak_bytes(swarm) / 1e6:.0f} MB"],
        ["Starting Python and importing", f"{duration(ours)}, {ratio(ours / numpy)} numpy's"],
        *([f"pcnn-fast {name}", duration(command_seconds(name))] for name in ("demo", "bench")),
        ["Longest wait after Ctrl-C", duration(max(map(interrupt_delay, long_calls)))],
    ]
    print(table(["", "Measured"], rows), growth(), sep="\n")


if __name__ == "__main__":
    main()
