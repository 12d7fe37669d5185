"""From the samples that a TIFF stores, which tifffile returns as they are, to grey, RGB or RGBA."""

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffFileError, TiffPage

from pcnn_fast.cli._read.pages import Picture, Refusal, grey_or_colour

_N_COLOURS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_GREYS = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK)
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_JPEGS = (COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)


def holds_channels(header: TiffPage) -> bool:
    """Whether a pixel's samples are separate grey pictures, such as a microscope's channels."""
    return header.photometric in _GREYS and not (header.samplesperpixel == 2 and _has_alpha(header))


def to_picture(header: TiffPage, samples: Picture) -> Picture:
    """The picture that (H, W, samples) of a page stand for."""
    n_colours = _N_COLOURS.get(header.photometric)
    if n_colours is None or n_colours > samples.shape[2]:
        space = getattr(header.photometric, "name", header.photometric)
        raise Refusal(f"cannot read the colour space {space} with {samples.shape[2]} samples; save as grey or RGB")
    colour, alpha = samples[..., :n_colours], None
    if samples.shape[2] > n_colours and _has_alpha(header):
        alpha = samples[..., n_colours : n_colours + 1]
        if header.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA:
            colour = _scale(colour, _white(header, alpha) / np.where(alpha > 0, alpha, np.inf), _white(header, alpha))

    if header.photometric == PHOTOMETRIC.PALETTE:
        colour = _palette(header).take(colour[..., 0], axis=0)
    else:
        colour = _fill_byte(header, _to_light(header, colour))
    if alpha is not None:
        opacity = alpha / np.float32(_white(header, alpha))
        full = 1 if colour.dtype.kind in "bf" else np.iinfo(colour.dtype).max
        colour = np.concatenate([colour, _scale(np.full_like(alpha, full, colour.dtype), opacity, full)], axis=2)
    return grey_or_colour(colour)


def _has_alpha(header: TiffPage) -> bool:
    return bool(header.extrasamples) and header.extrasamples[0] in _ALPHAS


def _white(header: TiffPage, samples: Picture) -> float:
    if samples.dtype.kind in "bf":
        return 1
    return int(np.iinfo(samples.dtype).max) >> (8 * samples.itemsize - _bits(header))


def _bits(header: TiffPage) -> int:
    # tifffile widens samples of unequal depths, such as 5-6-5 colour, to whole bytes.
    return header.bitspersample if isinstance(header.bitspersample, int) else 8


def _scale(samples: Picture, factor: Picture, white: float) -> Picture:
    scaled = samples * factor
    return (scaled if samples.dtype.kind == "f" else np.minimum(scaled.round(), white)).astype(samples.dtype)


def _to_light(header: TiffPage, colour: Picture) -> Picture:
    """Grey or RGB, where more is brighter."""
    white = _white(header, colour)
    if header.photometric == PHOTOMETRIC.MINISWHITE:
        return ~colour if colour.dtype.kind in "bi" else white - colour
    if header.photometric == PHOTOMETRIC.SEPARATED:
        return _scale(white - colour[..., :3], 1 - colour[..., 3:] / np.float32(white), white)
    decoded_to_rgb = header.compression in _JPEGS and header.planarconfig == PLANARCONFIG.CONTIG
    if header.photometric == PHOTOMETRIC.YCBCR and not decoded_to_rgb:
        if colour.dtype != np.uint8:
            raise Refusal(f"cannot read YCbCr of dtype {colour.dtype}; save as grey or RGB")
        return np.asarray(Image.frombytes("YCbCr", colour.shape[1::-1], colour.tobytes()).convert("RGB"))
    return colour


def _fill_byte(header: TiffPage, colour: Picture) -> Picture:
    """Samples of 2 or 4 bits become 0..255, as in a PNG. Deeper ones are measurements, and keep their values."""
    return colour * (255 // int(_white(header, colour))) if colour.dtype == np.uint8 and _bits(header) < 8 else colour


def _palette(header: TiffPage) -> Picture:
    """The table of colours. The format has 16 bits for each, and writers put 8 into the high byte, the low, or both."""
    if header.colormap is None:
        raise TiffFileError("its palette is missing")
    table = header.colormap.T
    high, low = np.divmod(table, 256)
    if not high.any():
        return low.astype(np.uint8)
    return high.astype(np.uint8) if not low.any() or (low == high).all() else table
