"""Every format but TIFF."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from pcnn_fast.cli._read.pages import MAX_PIXELS, TOO_LARGE, Pages, Picture, Refusal, grey_or_colour, upright

_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF")
_PNG_DEPTH_BYTE = 24

Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns above this, and refuses above twice this
logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng remarks on colour profiles, which are not used


@contextmanager
def open_with_pillow(path: Path) -> Iterator[Pages]:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=_FORMATS) as image,
        ):
            # The further frames of a camera's JPEG are previews and depth maps.
            n_frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
            if image.format == "PNG" and n_frames > 1 and path.read_bytes()[_PNG_DEPTH_BYTE] == 16:
                raise Refusal("an animated PNG cannot be read at 16 bits; save it as a multi-page TIFF")
            yield Pages(n_frames, _frames(path, image, n_frames))
    except Image.DecompressionBombError as error:
        raise Refusal(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise Refusal("not a PNG, JPEG, TIFF, BMP, WebP or GIF picture, or its header is damaged") from error


def _frames(path: Path, image: Image.Image, n_frames: int) -> Iterator[Picture]:
    for index in range(n_frames):
        image.seek(index)
        picture = _decode_png(path) if image.format == "PNG" and n_frames == 1 else _decode(image)
        yield upright(picture, image.getexif().get(ExifTags.Base.Orientation))


def _decode(image: Image.Image) -> Picture:
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _decode_png(path: Path) -> Picture:
    """Pillow would cut 16-bit colour to 8 bits, miss some transparent colours, and fill missing rows with black."""
    return grey_or_colour(imagecodecs.png_decode(path.read_bytes()))
