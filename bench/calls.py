"""Every public call, from small to large, against the numpy back end and on two threads.

Usage: python -m bench.calls [--sides 32 256 2048 8192]
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pcnn_fast as pf
from bench.measure import best_times, duration, on_backend, photograph, ratio, table

NET = pf.SPCNN(1.1, 1.4, 1.2, 2.7)
AGENTS = np.random.default_rng(0).normal(2, 2, (4, 4))
FOUND = pf.Segmenter(pf.Preprocess("regions", (5, 250), "uint8", 24), NET, 3, True)


def calls_on(levels: NDArray[np.uint8]) -> dict[str, Callable[..., Any]]:
    """Each takes n_threads, whether or not it uses threads."""
    mask, colour = levels > 100, np.dstack([levels, levels[::-1], levels.T])
    forms = {
        "uint8": levels,
        "uint16": levels * np.uint16(257),
        "bool": mask,
        "float32": np.float32(levels / 255),
        "float64": levels / 255,
        "transposed": (levels / 255).T,
    }
    swarm = np.random.default_rng(0).random((len(levels), 10))
    threaded = {
        **{f"firing_counts, {name}, 10 steps": partial(NET.firing_counts, image, 10) for name, image in forms.items()},
        "firing_counts, 1 step": partial(NET.firing_counts, levels, 1),
        "pulses, 10 steps": partial(NET.pulses, levels, 10),
        "first_firing, 10 steps": partial(NET.first_firing, levels, 10),
        "time_signature, 10 steps": partial(NET.time_signature, levels, 10),
        "CCNN, 10 steps": partial(pf.CCNN().firing_counts, levels, 10),
        "State.step(1)": NET.start(levels).step,
        "noise_count": partial(pf.noise_count, mask),
        "noise_count, 0 and 255": partial(pf.noise_count, mask * np.uint8(255)),
        "score_parameters, 4 agents": partial(pf.score_parameters, levels, AGENTS, objective="paper", n_steps=4),
        "Segmenter.apply, RGB": partial(FOUND.apply, colour),
        "gravity, side × 10": partial(pf.gravity, swarm, swarm[:, 0]),
    }
    serial = {
        "SPCNN.from_image": partial(pf.SPCNN.from_image, levels),
        "fitness": partial(pf.fitness, levels, mask),
        "segment_objects": partial(pf.segment_objects, colour),
    }
    return {**threaded, **{name: lambda n_threads, call=call: call() for name, call in serial.items()}}  # type: ignore[misc]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[32, 256, 2048])
    sides = parser.parse_args().sides
    rows: dict[str, list[str]] = {}
    for side in sides:
        for name, call in calls_on(photograph(side, side)).items():
            one, two = partial(call, n_threads=1), partial(call, n_threads=2)
            ours, threaded, twin = best_times(one, two, on_backend("numpy", one), seconds=0.1)
            rows.setdefault(name, []).append(f"{duration(ours)}, {ratio(ours / threaded)}, {ratio(twin / ours)}")
    print("Time on one thread, gain from a second, and gain over the numpy back end\n")
    print(table(["Call", *(f"{side}²" for side in sides)], [[name, *cells] for name, cells in rows.items()]))


if __name__ == "__main__":
    main()
