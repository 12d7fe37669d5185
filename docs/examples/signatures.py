"""Recognise a texture, turned and cut from another place, by how many neurons fire at each step."""

import numpy as np
from numpy.typing import NDArray
from skimage import data

import pcnn_fast as pf

net = pf.ICM()


def signature(patch: NDArray[np.uint8]) -> NDArray[np.float64]:
    return net.time_signature(patch, 40) / patch.size


textures = {"brick": data.brick(), "grass": data.grass(), "gravel": data.gravel()}
known = {name: signature(texture[:256, :256]) for name, texture in textures.items()}


def recognise(patch: NDArray[np.uint8]) -> str:
    unknown = signature(patch)
    return min(known, key=lambda name: np.abs(known[name] - unknown).sum())


guesses = {name: recognise(np.rot90(texture[300:500, 300:500])) for name, texture in textures.items()}
for name, guess in guesses.items():
    print(f"{name:7} looks like {guess}")
