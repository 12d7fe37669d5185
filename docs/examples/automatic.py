"""Split a picture into bands of brightness with the automatic parameters of Chen and others (2011)."""

import numpy as np
from skimage import data

import pcnn_fast as pf

image = data.coins()
pulses = pf.SPCNN.from_image(image, rule="chen").pulses(image, 12)

# The threshold starts at 0, so everything fires at step 1. After that the brighter a region, the sooner it fires again.
later = pulses[1:]
segments = np.where(later.any(axis=0), later.argmax(axis=0) + 2, 0)
means = {int(step): image[segments == step].mean() for step in np.unique(segments) if step}
for step, mean in means.items():
    print(f"step {step}: {np.mean(segments == step):4.0%} of the pixels, mean grey {mean:.0f}")
