"""Fuse two pictures that are in focus in different places, with the PA-PCNN of Yin and others (2019)."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage import data

import pcnn_fast as pf

Array = NDArray[np.float64]


def split(image: Array, n_bands: int = 4) -> tuple[list[Array], Array]:
    """Differences of Gaussians and what remains, which add up to the image. Any transform would do."""
    blurred = [image] + [ndimage.gaussian_filter(image, 2**band) for band in range(n_bands)]
    return [blurred[band] - blurred[band + 1] for band in range(n_bands)], blurred[-1]


def activity(band: Array) -> NDArray[np.int32]:
    magnitude = np.abs(band)
    return pf.SPCNN.from_image(magnitude, rule="yin").firing_counts(magnitude, 110)


def fuse(first: Array, second: Array) -> Array:
    """Keep each coefficient whose neuron fired more."""
    (bands_1, rest_1), (bands_2, rest_2) = split(first), split(second)
    kept = [np.where(activity(a) >= activity(b), a, b) for a, b in zip(bands_1, bands_2, strict=True)]
    return sum(kept, (rest_1 + rest_2) / 2)


sharp = data.camera() / 255
blurred, left = ndimage.gaussian_filter(sharp, 3), np.arange(512) < 256
near, far = np.where(left, sharp, blurred), np.where(left, blurred, sharp)
pictures = {"near": near, "far": far, "average": (near + far) / 2, "fused": fuse(near, far)}
errors = {name: np.sqrt(np.mean((picture - sharp) ** 2)) for name, picture in pictures.items()}
for name, error in errors.items():
    print(f"{name:8} RMS error {error:.4f}")
