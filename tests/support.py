"""Strategies and comparisons that the tests share."""

import subprocess
import sys
import textwrap
import tracemalloc

import numpy as np
from hypothesis import strategies as st

import pcnn_fast as pf

seeds = st.integers(0, 2**32 - 1)

# Around the sizes of a vector, a block, a packed word and a tile.
widths = st.sampled_from(
    [1, 2, 3, 4, 5, 8, 15, 16, 17, 30, 31, 32, 33, 62, 63, 64, 65, 127, 129, 511, 512, 513, 545, 1030]
)
shapes = st.tuples(st.integers(1, 24), widths) | st.tuples(st.integers(25, 150), st.integers(1, 40))


def assert_same_everywhere(call):
    """`call(n_threads)` gives the numpy back end's bits on every compiled one, at 1, 2 and 3 threads."""
    with pf.use_backend("numpy"):
        expected = call(1)
    for backend in pf.backends()[:-1]:
        with pf.use_backend(backend):
            for n_threads in 1, 2, 3:
                assert_identical(call(n_threads), expected, f"{backend} on {n_threads} threads")
    return expected


def assert_identical(actual, expected, where=""):
    if isinstance(expected, tuple | list):
        for one, other in zip(actual, expected, strict=True):
            assert_identical(one, other, where)
    else:
        np.testing.assert_array_equal(actual, expected, where, strict=True)


@st.composite
def grey_pictures(draw, shape=shapes):
    """uint8 pictures: noise, smooth shapes, few levels, saturated or constant."""
    rng, shape = np.random.default_rng(draw(seeds)), draw(shape)
    waves = np.sin(np.arange(shape[0])[:, None] / 5 + rng.uniform(0, 6)) * np.cos(np.arange(shape[1]) / 9)
    kinds = {
        "noise": rng.uniform(0, 256, shape),
        "smooth": 128 + 110 * waves + rng.normal(0, 4, shape),
        "saturated": 128 + 400 * waves,
        "few levels": rng.choice(rng.integers(0, 256, 3), shape),
        "constant": np.full(shape, rng.choice([0, 90, 255])),
    }
    return kinds[draw(st.sampled_from(list(kinds)))].clip(0, 255).astype(np.uint8)


def _unaligned(array):
    shifted = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def _read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


# Each keeps the values, and changes how they lie in memory.
layouts = st.sampled_from(
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: np.flip(np.flip(array).copy()),
        lambda array: array.astype(array.dtype.newbyteorder()),
        _unaligned,
        _read_only,
    ]
)


def with_peak_bytes(call):
    """The call's result, and the most memory that it held."""
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_python(code, **options):
    """Run code in a new interpreter, with numpy as np and pcnn_fast as pf, and return what it prints."""
    source = "import numpy as np, pcnn_fast as pf\n" + textwrap.dedent(code)
    done = subprocess.run([sys.executable, "-P", "-c", source], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
