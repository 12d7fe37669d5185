import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeds

import pcnn_fast as pf


def iou(a, b):
    return (a & b).sum() / max((a | b).sum(), 1)


@given(seeds, st.integers(1, 6), st.integers(1, 6), st.integers(1, 9))
def test_scores_equal_their_definitions(seed, n_found, n_real, side):
    rng = np.random.default_rng(seed)
    labels, truth = rng.integers(0, n_found, (side, 4)) * 10**12, rng.integers(0, n_real, (side, 4), np.uint8) * 3
    real = [truth == k for k in np.unique(truth[truth > 0])]
    overlaps = []
    for region in (labels == k for k in np.unique(labels[labels > 0])):
        owner = real[np.argmax([(region & one).sum() for one in real])] if real else ~region
        overlaps.append(iou(region, owner))
    assert pf.metrics.overlap_score(labels, truth) == pytest.approx(np.mean(overlaps or [0]))
    assert pf.metrics.foreground_iou(labels, truth) == pytest.approx(iou(labels > 0, truth > 0))


def test_a_mask_is_one_object():
    assert pf.metrics.overlap_score([[True, False, True]], [[1, 0, 2]]) == 0.5


def test_count_rate_counts_distinct_labels():
    found = [[0, 9, 4]], [[1, 1, 1]], [[0, 0, 0]], [[1, 2, 3]]
    real = [[1, 2, 0]], [[0, 5, 0]], [[0, 0, 0]], [[1, 1, 0]]
    assert pf.metrics.object_count_rate(iter(found), iter(real)) == 0.75


@pytest.mark.parametrize(
    ("score", "arguments", "error", "message"),
    [
        (pf.metrics.overlap_score, ([[1]], [[1, 2]]), ValueError, "truth must have the shape of labels"),
        (pf.metrics.overlap_score, ([[0.5]], [[1]]), TypeError, "labels must hold integers"),
        (pf.metrics.foreground_iou, ([[1]], [[-1]]), ValueError, "truth must be 0 for the background"),
        (pf.metrics.object_count_rate, ([], []), ValueError, "at least one; got 0 and 0"),
        (pf.metrics.object_count_rate, ([[[1]]], []), ValueError, "got 1 and 0"),
        (pf.metrics.object_count_rate, ([[1]], [[1]]), ValueError, r"all_labels\[0\] must be a 2-D array"),
        (pf.metrics.object_count_rate, (3, []), TypeError, "all_labels must be an iterable"),
    ],
)
def test_bad_input(score, arguments, error, message):
    with pytest.raises(error, match=message):
        score(*arguments)
