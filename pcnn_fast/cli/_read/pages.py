"""What the readers share."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

Picture = NDArray[Any]

MAX_PIXELS = 1_000_000_000  # of one page
TOO_LARGE = f"its header declares over {MAX_PIXELS:,} pixels, the limit for a page; for larger ones, see pcnn_fast.dask"


class Refusal(ValueError):
    """Why a file is not read, in words that need nothing added."""


class Pages(NamedTuple):
    """The pictures of an open file. Each is decoded when it is asked for, so a stack need not fit in memory."""

    length: int
    pictures: Iterator[Picture]


def upright(picture: Picture, orientation: object) -> Picture:
    """Turn a picture as its EXIF or TIFF orientation says."""
    if orientation in (5, 6, 7, 8):
        picture = picture.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        picture = picture[::-1]
    if orientation in (2, 3, 6, 7):
        picture = picture[:, ::-1]
    return picture


def grey_or_colour(samples: Picture) -> Picture:
    """The library's shapes: it takes grey without a channel axis, and alpha only beside three colours."""
    if samples.shape[2:] == (1,):
        return samples[..., 0]
    return samples[..., [0, 0, 0, 1]] if samples.shape[2:] == (2,) else samples
