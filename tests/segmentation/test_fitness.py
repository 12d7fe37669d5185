import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import assert_same_everywhere, grey_pictures, layouts, seeds, shapes

import pcnn_fast as pf


@given(shapes, seeds, st.sampled_from([0, 0.1, 0.5, 0.9, 1]), layouts, st.sampled_from([True, np.uint8(255), 1.0]))
def test_noise_count_equals_twin_and_definition(shape, seed, share, layout, true):
    mask = np.random.default_rng(seed).random(shape) < share
    counts = assert_same_everywhere(lambda n_threads: pf.noise_count(layout(mask * true), n_threads=n_threads))
    v = ndimage.correlate(mask.astype(int), np.ones((3, 3)), mode="constant")
    assert counts == ((mask & (v == 1)).sum(), (~mask & (v == 8)).sum())


@given(grey_pictures(), seeds, st.integers(-1, 255), st.sampled_from([0, 0.02, 0.5, 0.98, 1]), layouts)
def test_fitness_equals_twin(image, seed, threshold, flipped, layout):
    mask = (image > threshold) ^ (np.random.default_rng(seed).random(image.shape) < flipped)
    assert_same_everywhere(lambda n_threads: pf.fitness(layout(image), layout(mask)))


@pytest.mark.usefixtures("backend")
def test_fitness_worked_by_hand():
    image = np.uint8([[0] + [40] * 5 + [200] * 6] * 3)
    mask = image > 100
    mask[1, 2] = True
    # The image's only edge is column 5, and so is the mask's; (1, 2) is salt. Black counts only in its class's mean.
    dark, bright = 14 * 40 / 17, (18 * 200 + 40) / 19
    terms = [(14, 40, dark), (1, 40, bright), (18, 200, bright)]
    cep = 1 - sum(n * (f - u) * np.log(f / u) for n, f, u in terms) / 36 / 100
    nc = 1 - 1 / (0.03 * 36)
    assert pf.fitness(image, mask) == pytest.approx(((cep + 1 + nc) / 3, cep, 1, nc), abs=1e-14)


@pytest.mark.usefixtures("backend")
def test_edge_matching_against_scipy(photo):
    def edges(array):
        gx, gy = (abs(ndimage.sobel(array * 1.0, axis, mode="nearest")) for axis in (1, 0))
        b = gx**2 + gy**2
        around = np.pad(b, 1)
        across = (gx >= gy) & (around[1:-1, :-2] <= b) & (b > around[1:-1, 2:])
        return (b > 4 * b.mean()) & (across | (gy >= gx) & (around[:-2, 1:-1] <= b) & (b > around[2:, 1:-1]))

    for threshold in 20, 120, 200:
        mask = photo > threshold
        assert pf.fitness(photo, mask).em == (edges(mask) & edges(photo)).sum() / edges(photo).sum()


@pytest.mark.usefixtures("backend")
def test_any_byte_counts_as_true():
    assert pf.noise_count(np.uint8([[0, 0, 0], [0, 2, 0], [0, 0, 0]]).view(bool)) == (1, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pf.noise_count(np.zeros(3, bool)), ValueError, "mask must be a 2-D"),
        (lambda: pf.noise_count([[0, 1, 2]]), ValueError, "mask must be bool, or hold 0 and one other"),
        (lambda: pf.noise_count([[0, np.nan]]), ValueError, "mask must be bool"),
        (lambda: pf.noise_count([["a"]]), TypeError, "mask must hold real"),
        (lambda: pf.fitness(np.eye(3), np.eye(4)), ValueError, r"mask must have the image's shape \(3, 3\)"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
