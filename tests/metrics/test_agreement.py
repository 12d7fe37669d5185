"""The benchmark's measures of agreement with people."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import io

COLUMNS = np.indices((6, 20))[1]


@pytest.fixture(scope="module")
def bench():
    path = Path(__file__).parents[2] / "bench" / "agreement.py"
    if not path.exists():
        pytest.skip("the source distribution has no benchmarks")
    return SimpleNamespace(**runpy.run_path(str(path)))


@pytest.fixture
def halves(bench, tmp_path):
    """One person's drawing of a left and a right half, read from a file in BSDS500's format."""
    person = {"Segmentation": np.uint16(1 + (COLUMNS >= 10)), "Boundaries": np.uint8(COLUMNS == 9)}
    io.savemat(tmp_path / "1.mat", {"groundTruth": np.array([person], object)})
    return bench.read_drawings(tmp_path / "1.mat")


def test_the_same_halves_agree_fully(bench, halves):
    assert bench.agreement(COLUMNS < 10, halves) == pytest.approx((1, 1, 0))


def test_a_blank_mask_misses_one_bit(bench, halves):
    assert bench.agreement(COLUMNS < 0, halves) == pytest.approx((0, 0.5, 1))


def test_parts_of_one_class_are_separate_regions(bench, halves):
    # The right half is cut in two: half the outline is false, and half the pixels carry one bit too many.
    assert bench.agreement((COLUMNS >= 10) & (COLUMNS < 15), halves) == pytest.approx((2 / 3, 0.75, 0.5))


@pytest.mark.parametrize(("shift", "expected"), [(-3, 0), (-2, 1), (2, 1), (3, 0)])
def test_boundaries_match_within_two_pixels(bench, halves, shift, expected):
    assert bench.agreement(COLUMNS - shift < 10, halves).boundary_f == expected
