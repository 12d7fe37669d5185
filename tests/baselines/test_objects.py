import numpy as np
import pytest
from skimage.filters import threshold_otsu
from support import assert_same_everywhere

import pcnn_fast as pf

both_rivals = pytest.mark.parametrize("rival", [pf.baselines.gbvs_pcnn, pf.baselines.adaptive_pcnn])


@both_rivals
def test_same_mask_everywhere(rival, photo):
    mask = assert_same_everywhere(lambda n_threads: rival(photo, n_threads=n_threads))
    assert (mask.shape, mask.dtype) == (photo.shape, bool)


@both_rivals
@pytest.mark.parametrize("level", [0, 90, 255])
@pytest.mark.parametrize("shape", [(1, 1), (20, 30, 3)])
def test_nothing_fires_in_a_blank_picture(rival, level, shape):
    assert not rival(np.full(shape, level, np.uint8)).any()


def test_gbvs_pcnn_stops_near_the_otsu_level(photo):
    saliency, mask = pf.saliency.gbvs(photo), pf.baselines.gbvs_pcnn(photo)
    level = threshold_otsu(saliency)
    assert mask[saliency > level + 0.01].all()
    assert not mask[saliency < level / 1.1].any()


@pytest.mark.parametrize("brightness", [0.2, 1])
def test_adaptive_pcnn_takes_about_the_brighter_half(brightness):
    ramp = np.tile(np.linspace(0, brightness, 100), (20, 1))
    mask = pf.baselines.adaptive_pcnn(ramp)
    assert mask[:, 65:].all()
    assert not mask[:, :35].any()
