"""Every public call and command, from small to large, on each back end and on two threads.

Usage: python -m bench.calls [SECTION ...] [--sides 32 256 2048 8192] [--only TEXT]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
from PIL import Image

import pcnn_fast as pf
from bench.measure import Call, best_times, duration, fresh, on_backend, photograph, ratio, table
from pcnn_fast.compat import pcnn as compat

Calls = Iterator[tuple[str, Call]]
Row = tuple[str, str, list[float]]  # the call, its size, and its times on two threads and then on each back end

NET = pf.SPCNN(1.1, 1.4, 1.2, 2.7)
AGENTS = np.random.default_rng(0).normal(2, 2, (4, 4))
FOUND = pf.Segmenter(pf.Preprocess("regions", (5, 250), "uint8", 24), NET, 3, True)
SHORT_SEARCH: dict[str, Any] = {"n_agents": 4, "max_iter": 2}
SWARMS = (5, 2), (30, 30), (300, 30), (3000, 100)
LONGEST_TWIN = 1.0  # seconds of ours, beyond which the numpy back end would take minutes


def networks(side: int) -> Calls:
    levels = photograph(side, side)
    forms = {
        "uint8": lambda: levels,
        "uint16": lambda: levels * np.uint16(257),
        "12 bits in uint16": lambda: levels * np.uint16(16),
        "bool": lambda: levels > 100,
        "float32": lambda: np.float32(levels / 255),
        "float64": lambda: levels / 255,
        "float64, transposed": lambda: (levels / 255).T,
        "uint8, transposed": lambda: levels.T,
        "a channel of RGB": lambda: np.dstack([levels] * 3)[..., 1],
    }
    for name, form in forms.items():
        yield f"firing_counts, {name}", partial(NET.firing_counts, form(), 10)
    for n_steps in 1, 300:
        yield f"firing_counts, n_steps={n_steps}", partial(NET.firing_counts, levels, n_steps)
    for output in NET.pulses, NET.first_firing, NET.time_signature:
        yield output.__name__, partial(output, levels, 10)
    for model in pf.PCNN, pf.CCNN, pf.SCM, pf.ICM, pf.UnitLinking:
        yield model.__name__, partial(model().firing_counts, levels, 10)
    yield "SPCNN.from_image", partial(pf.SPCNN.from_image, levels)
    yield "start", partial(NET.start, levels)
    yield "State.step(1)", NET.start(levels).step
    yield "compat SPCNN.iterate(1)", partial(compat.SPCNN(levels, 100).iterate, 1)
    yield "dask.firing_counts", pf.dask.firing_counts(NET, da.from_array(levels, chunks=2048), 10).compute


def methods(side: int) -> Calls:
    levels = photograph(side, side)
    mask, colour = levels > 100, np.dstack([levels, levels[::-1], levels.T])
    yield "noise_count", partial(pf.noise_count, mask)
    yield "noise_count, transposed", partial(pf.noise_count, mask.T)
    yield "noise_count, 0 and 255", partial(pf.noise_count, mask * np.uint8(255))
    yield "fitness", partial(pf.fitness, levels, mask)
    yield "fitness, transposed", partial(pf.fitness, levels.T, mask.T)
    yield "fitness, float64", partial(pf.fitness, levels / 255, mask)
    for objective in "paper", "regions":
        yield f"score_parameters, {objective}", partial(pf.score_parameters, levels, AGENTS, objective=objective)
    yield "segment, RGB", partial(pf.segment, colour, **SHORT_SEARCH)
    yield "Segmenter.apply", partial(FOUND.apply, levels)
    yield "Segmenter.apply, RGB", partial(FOUND.apply, colour)
    for method in "guided", "paper":
        yield f"segment_objects, {method}", partial(pf.segment_objects, colour, method=method)
    for name in pf.saliency.__all__:
        yield name, partial(getattr(pf.saliency, name), colour)
    for name in pf.baselines.__all__:
        yield name, partial(getattr(pf.baselines, name), levels, **(SHORT_SEARCH if name == "pso_pcnn" else {}))
    for name in "uniformity", "region_contrast", "ssim", "comprehensive":
        yield name, partial(getattr(pf.metrics, name), levels, mask)
    labels = np.int32(levels // 64)
    for name in "overlap_score", "foreground_iou":
        yield name, partial(getattr(pf.metrics, name), labels, mask)
    yield "object_count_rate", partial(pf.metrics.object_count_rate, [labels], [mask])


def searches(n_agents: int, n_dimensions: int) -> Calls:
    x = np.random.default_rng(0).random((n_agents, n_dimensions))
    yield "gravity", partial(pf.gravity, x, x[:, 0])
    yield "gravity, ten attractors", partial(pf.gravity, x, x[:, 0], attractors=np.arange(10) % n_agents)
    options = {"n_agents": n_agents, "max_iter": min(10_000 // n_agents, 200), "rng": 0}
    minimize = partial(pf.minimize, partial(np.linalg.norm, axis=0), [(-1, 2)] * n_dimensions, **options)
    for method in "glgsa", "ggsa", "gsa", "pso":
        yield f"minimize, {method}", partial(minimize, method=method, vectorized=True)
    yield "minimize, not vectorised", minimize


def time_calls(calls: Calls, size: str, only: str) -> Iterator[Row]:
    for name, call in calls:
        if only in name:
            call()
            (once,) = best_times(call, seconds=1e-9)
            backends = pf.backends()[: -1 if once > LONGEST_TWIN else None]
            variants = [on_backend(backend, call) for backend in (backends[0], *backends)]
            yield name, size, best_times(*variants, seconds=max(0.1, min(2.5 * once, 4)), threads=[2])


def time_commands(sides: Sequence[int], only: str) -> Iterator[Row]:
    """With the start of Python. The numpy back end would take minutes for each search."""

    def command(words: str, backend: str, n_threads: int) -> Call:
        settings = os.environ | {"PCNN_FAST_BACKEND": backend, "OMP_NUM_THREADS": str(n_threads)}
        line = [sys.executable, "-m", "pcnn_fast", *words.split()]
        return partial(subprocess.run, line, cwd=folder, env=settings, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "found.json").write_text(FOUND.to_json())
        for side in sides:
            Image.fromarray(photograph(side, side)).save(Path(folder, "in.png"), compress_level=1)
            for name in "segment", "segment --parameters found.json", "objects":
                if only in name:
                    variants = [(pf.backends()[0], 2), *((backend, 1) for backend in pf.backends()[:-1])]
                    calls = [fresh(command(f"{name} in.png -o out.png", *v), Path(folder, "out.png")) for v in variants]
                    calls[0]()  # the first run also pays for memory that the system has yet to map
                    yield f"pcnn-fast {name}", f"{side}²", best_times(*calls, seconds=1.5)


def report(rows: list[Row]) -> str:
    cells: dict[str, list[str]] = {}
    for name, _, (threaded, ours, *others) in rows:
        gains = ratio(ours / threaded), *(ratio(other / ours) for other in others)
        cells.setdefault(name, []).append(f"{duration(ours)}; {', '.join(gains)}")
    return table(["Call", *dict.fromkeys(size for _, size, _ in rows)], [[name, *row] for name, row in cells.items()])


def main() -> None:
    def over_sides(calls: Callable[[int], Calls]) -> Iterator[Row]:
        for side in arguments.sides:
            yield from time_calls(calls(side), f"{side}²", arguments.only)

    sections: dict[str, Callable[[], Iterator[Row]]] = {
        "networks": partial(over_sides, networks),
        "methods": partial(over_sides, methods),
        "searches": lambda: (row for size in SWARMS for row in time_calls(searches(*size), str(size), arguments.only)),
        "commands": lambda: time_commands(arguments.sides, arguments.only),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--sides", type=int, nargs="+", default=[32, 256, 2048, 8192])
    parser.add_argument("--only", default="", help="the calls whose names hold this text")
    arguments = parser.parse_args()
    print(f"Time on one thread; gain from a second, and gain over {' and over '.join(pf.backends()[1:])}")
    for name in arguments.sections or sections:
        print(f"\n## {name.title()}\n", report(list(sections[name]())), sep="\n", flush=True)


if __name__ == "__main__":
    main()
