import itertools
import pickle
from math import cos, e, exp, floor, pi, prod, sin, sqrt

import numpy as np
import pytest
from scipy import optimize, stats

import pcnn_fast as pf
from pcnn_fast.functions import PAPER

NOISELESS = [key for key in PAPER if key != "F7"]


def scatter(f, n):
    """n points in the box, as columns."""
    low, high = f.bounds.T
    return np.random.default_rng(0).uniform(low, high, (n, len(low))).T


def u(x, a):
    return 100 * (x - a) ** 4 if x > a else 100 * (-x - a) ** 4 if x < -a else 0


def f10(x):
    mean_square, mean_cosine = sum(v * v for v in x) / 30, sum(cos(2 * pi * v) for v in x) / 30
    return -20 * exp(-0.2 * sqrt(mean_square)) - exp(mean_cosine) + 20 + e


def f12(x):
    y = [1 + (v + 1) / 4 for v in x]
    middle = sum((a - 1) ** 2 * (1 + 10 * sin(pi * b) ** 2) for a, b in itertools.pairwise(y))
    return pi / 30 * (10 * sin(pi * y[0]) ** 2 + middle + (y[-1] - 1) ** 2) + sum(u(v, 10) for v in x)


def f13(x):
    middle = sum((a - 1) ** 2 * (1 + sin(3 * pi * b) ** 2) for a, b in itertools.pairwise(x))
    last = (x[-1] - 1) ** 2 * (1 + sin(2 * pi * x[-1]) ** 2)
    return 0.1 * (sin(3 * pi * x[0]) ** 2 + middle + last) + sum(u(v, 5) for v in x)


def f14(x):
    holes = enumerate(itertools.product(range(-32, 33, 16), repeat=2), 1)
    return 1 / (1 / 500 + sum(1 / (j + (x[0] - a1) ** 6 + (x[1] - a2) ** 6) for j, (a2, a1) in holes))


def f17(x):
    return (x[1] - 5.1 * x[0] ** 2 / (4 * pi**2) + 5 * x[0] / pi - 6) ** 2 + 10 * (1 - 1 / (8 * pi)) * cos(x[0]) + 10


def f18(x):
    a, b = x
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)
    return first * (30 + (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b))


# Term by term, as they are printed. The functions made of tabulated constants are checked by their published minima.
TEXTBOOK = {
    "F1": lambda x: sum(v * v for v in x),
    "F2": lambda x: sum(map(abs, x)) + prod(map(abs, x)),
    "F3": lambda x: sum(sum(x[: i + 1]) ** 2 for i in range(30)),
    "F4": lambda x: max(map(abs, x)),
    "F5": optimize.rosen,
    "F6": lambda x: sum(floor(v + 0.5) ** 2 for v in x),
    "F8": lambda x: sum(-v * sin(sqrt(abs(v))) for v in x),
    "F9": lambda x: sum(v * v - 10 * cos(2 * pi * v) + 10 for v in x),
    "F10": f10,
    "F11": lambda x: sum(v * v for v in x) / 4000 - prod(cos(v / sqrt(i)) for i, v in enumerate(x, 1)) + 1,
    "F12": f12,
    "F13": f13,
    "F14": f14,
    "F16": lambda x: 4 * x[0] ** 2 - 2.1 * x[0] ** 4 + x[0] ** 6 / 3 + x[0] * x[1] - 4 * x[1] ** 2 + 4 * x[1] ** 4,
    "F17": f17,
    "F18": f18,
}


def test_keys_and_dimensions():
    assert list(PAPER) == [f"F{i}" for i in range(1, 24)]
    assert [len(f.bounds) for f in PAPER.values()] == [30] * 13 + [2, 4, 2, 2, 2, 3, 6, 4, 4, 4]


@pytest.mark.parametrize("scale", [1, 0.003])  # far out, one term hides the others
@pytest.mark.parametrize("key", TEXTBOOK)
def test_values_are_the_textbooks(key, scale):
    x = scale * scatter(PAPER[key], 20)
    np.testing.assert_allclose(PAPER[key](x), [TEXTBOOK[key](point) for point in x.T], rtol=1e-11)


@pytest.mark.parametrize(
    ("key", "published"),
    [
        ("F8", "-12569.5"),
        ("F14", "0.99800"),
        ("F15", "0.0003075"),
        ("F16", "-1.0316285"),
        ("F17", "0.39789"),
        ("F19", "-3.8628"),
        ("F20", "-3.3220"),
        ("F21", "-10.1532"),
        ("F22", "-10.403"),
        ("F23", "-10.536"),
    ],
)
def test_minima_are_the_published_ones(key, published):
    assert round(PAPER[key].minimum, len(published.partition(".")[2])) == float(published)


def test_shekel_has_the_local_minimum_that_the_papers_runs_end_in():
    assert optimize.minimize(PAPER["F21"], [1, 1, 1, 1]).fun == pytest.approx(-5.0552, abs=5e-5)


def test_kowalik_at_a_pole_is_infinite_without_a_warning():
    assert PAPER["F15"]([1, 1, -5, 4]) == np.inf


@pytest.mark.parametrize("key", NOISELESS)
def test_the_minimizer_has_the_minimum_and_searches_find_nothing_lower(key):
    f = PAPER[key]
    assert f(f.minimizer) == pytest.approx(f.minimum, rel=1e-13, abs=1e-15)
    nearby = f.minimizer + 1e-3 * np.random.default_rng(0).normal(size=len(f.bounds))
    local = optimize.minimize(f, nearby, method="Powell", options={"xtol": 1e-10, "ftol": 1e-14, "maxfev": 1500})
    swarm = pf.minimize(f, f.bounds, method="pso", max_iter=150, vectorized=True, rng=0)
    assert min(local.fun, swarm.fun) >= f.minimum - 1e-12 * abs(f.minimum)


def test_noise_is_uniform_and_independent_between_neighbouring_points():
    f = PAPER["F7"]
    far = scatter(f, 4000)
    near = np.repeat(far[:, :1], 4000, axis=1)
    near[7] += np.arange(4000) * np.spacing(near[7])
    for x in far, near:
        noise = f(x) - np.arange(1, 31) @ x**4
        assert stats.kstest(noise, "uniform").pvalue > 0.001
        assert abs(np.corrcoef(noise[1:], noise[:-1])[0, 1]) < 0.06
    assert 0 <= f(f.minimizer) - f.minimum < 1
    assert f(-f.minimizer) == f(f.minimizer)


@pytest.mark.parametrize("offset", [None, 0.1])
@pytest.mark.parametrize("key", PAPER)
def test_a_point_has_the_same_bits_in_any_company_and_layout(key, offset):
    f = PAPER[key] if offset is None else PAPER[key].shifted(offset)
    x = scatter(f, 67)
    x.flags.writeable = False
    alone = [f(point) for point in x.T]
    assert {type(value) for value in alone} == {float}
    for layout in x, np.ascontiguousarray(x), np.repeat(x, 2, axis=1)[:, ::2], x.astype(">f8"), x.tolist():
        assert f(layout).tolist() == alone
    for n in 0, 1, 2, 9:
        assert f(x[:, :n]).tolist() == alone[:n]
    assert pickle.loads(pickle.dumps(f))(x).tolist() == alone


def test_narrow_types_compute_in_float64():
    assert PAPER["F1"](np.full(30, 100, np.int8)) == 300_000


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_noisy_run_repeats_however_it_is_evaluated():
    f = PAPER["F7"]
    ways = {}, {"vectorized": True}, {"workers": 2}
    assert len({pf.minimize(f, f.bounds, max_iter=5, rng=0, **way).history.tobytes() for way in ways}) == 1


@pytest.mark.parametrize("key", NOISELESS)
def test_shifts_move_the_function_and_add_up(key):
    f = PAPER[key]
    target = scatter(f, 1)[:, 0]
    offset = target - f.minimizer
    moved = f.shifted(offset / 4).shifted(3 * offset / 4)
    np.testing.assert_allclose(moved.minimizer, target)
    np.testing.assert_array_equal(moved.bounds, f.bounds)
    assert moved(target) == pytest.approx(moved.minimum, abs=1e-10)
    x = scatter(f, 20)
    np.testing.assert_allclose(moved(x), f(x - offset[:, None]), rtol=1e-9, atol=1e-10)


def test_a_shift_uncovers_no_deeper_valley_of_schwefels_function():
    f = PAPER["F8"].shifted(-400)
    assert f(np.tile(np.linspace(-500, 500, 1001), (30, 1))).min() == pytest.approx(f.minimum, rel=1e-5)


def test_shared_arrays_are_read_only():
    for array in PAPER["F1"].bounds, PAPER["F1"].minimizer:
        with pytest.raises(ValueError, match="read-only"):
            array += 1


@pytest.mark.parametrize("shape", [(), (3,), (5, 2), (2, 5, 1)])
def test_wrong_shape(shape):
    with pytest.raises(ValueError, match=r"x must have shape \(2,\), or \(2, N\)"):
        PAPER["F16"](np.zeros(shape))


@pytest.mark.parametrize(
    ("offset", "error", "message"),
    [
        ([1, 2, 3], ValueError, r"offset must be a number or have shape \(2,\)"),
        ([0, -4.5], ValueError, "from -5 to 5; got -5.5 for dimension 1"),
        (np.nan, ValueError, "offset must be finite"),
        ("1", TypeError, "offset must hold real numbers"),
    ],
)
def test_bad_offset(offset, error, message):
    with pytest.raises(error, match=message):
        PAPER["F18"].shifted(offset)
