import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_identical, grey_pictures

import pcnn_fast as pf

OUTPUTS = ["firing_counts", "first_firing", "time_signature"]
NET = pf.SPCNN(1.1, 1.4, 1.2, 2.7)
few = settings(max_examples=settings.default.max_examples // 3)
pictures = grey_pictures(st.tuples(st.integers(1, 60), st.integers(1, 90)))


@st.composite
def chunked(draw, array):
    """Uneven chunks, some of them empty."""
    cuts = [sorted(draw(st.lists(st.integers(0, size), max_size=4))) for size in array.shape]
    return da.from_array(
        array, [tuple(np.diff([0, *at, size]).tolist()) for at, size in zip(cuts, array.shape, strict=True)]
    )


@few
@pytest.mark.parametrize("output", OUTPUTS)
@given(pictures, st.sampled_from([0, 1, 4, 9, 70]), st.data())
def test_any_chunks_give_the_result_in_memory(output, image, n_steps, data):
    networks = [
        NET,
        pf.ICM(inclusive=True),  # padding would fire
        pf.SCM(weights=np.arange(21).reshape(7, 3) / 50, g=0.6, border="reflect"),
        pf.PCNN(beta=image / 99, v_theta=3, feeding_weights=np.ones((1, 5))),
    ]
    net = data.draw(st.sampled_from(networks))
    lazy = getattr(pf.dask, output)(net, data.draw(chunked(image)), n_steps)
    expected = getattr(net, output)(image, n_steps)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_identical(lazy.compute(scheduler="sync"), expected)


@few
@given(pictures, st.sampled_from([0, 8]), st.integers(0, 6), st.booleans(), st.booleans(), st.data())
def test_apply_in_any_chunks(image, smoothing, step, inverted, colour, data):
    picture = np.dstack([image, image[::-1], ~image, image // 128 * 254 + 1]) * 1.0 if colour else image * 1.0
    result = pf.Segmenter(pf.Preprocess("regions", (10, 240), "float", smoothing), NET, step, inverted)
    assert_identical(
        pf.dask.apply(result, data.draw(chunked(picture))).compute(scheduler="sync"), result.apply(picture)
    )


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::UserWarning")
def test_on_a_cluster(photo):
    result = pf.segment(photo, max_iter=3)
    lazy = da.from_array(np.tile(photo, (3, 3)), chunks=100)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        image, mask, signature = client.gather(
            client.compute([lazy, pf.dask.apply(result, lazy), pf.dask.time_signature(NET, lazy, 12)])
        )
    assert_identical([mask, signature], [result.apply(image), NET.time_signature(image, 12)])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pf.dask.firing_counts(pf.SPCNN, da.ones((4, 4)), 1), TypeError, "net must be a network"),
        (lambda: pf.dask.firing_counts(NET, da.ones((4, 4, 3)), 1), ValueError, "image must be a 2-D"),
        (lambda: pf.dask.firing_counts(NET, da.ones((4, 4), dtype=int), 1), TypeError, "no natural scale"),
        (lambda: pf.dask.firing_counts(NET, da.ones((4, 4))[da.ones(4) > 0], 1), ValueError, "known shape"),
        (lambda: pf.dask.first_firing(pf.PCNN(beta=np.eye(2)), da.ones((4, 4)), 1), ValueError, "beta"),
        (lambda: pf.dask.time_signature(NET, da.ones((4, 4)), -1), ValueError, "n_steps"),
        (lambda: pf.dask.apply(NET, da.ones((4, 4))), TypeError, "result must be"),
        (lambda: pf.dask.apply(pf.segment(np.eye(4)), da.ones((4, 4), dtype="u1")), ValueError, "image must be float"),
    ],
)
def test_bad_input_is_refused_before_computing(call, error, message):
    with pytest.raises(error, match=message):
        call()
