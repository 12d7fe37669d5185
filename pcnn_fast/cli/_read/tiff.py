"""Which pages of a TIFF are pictures, and whether they are whole."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tifffile import PHOTOMETRIC, TiffFile, TiffFileError, TiffFrame, TiffPage

from pcnn_fast.cli._read.pages import MAX_PIXELS, TOO_LARGE, Pages, Picture, Refusal, upright
from pcnn_fast.cli._read.tiff_colour import holds_channels, to_picture

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SLIDE_FORMATS = {"bif", "ndpi", "philips", "qpi", "scn", "svs"}
_SLIDE_EXTRAS = {"Label", "Macro", "Map", "Overview", "Thumbnail"}


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


@contextmanager
def open_tiff(path: Path) -> Iterator[Pages]:
    # With their metadata on, tifffile would gather pages from the other files of an acquisition.
    with _refusing_damage(), TiffFile(path, is_ome=False, is_mmstack=False, is_ndtiff=False) as tiff:
        # Two passes, so that all is checked before any work, without holding every page's tags.
        length = sum(_count(_checked_header(page, tiff.filehandle.size)) for page in _full_size_pages(tiff))
        if length == 0:
            raise Refusal("the TIFF holds no full-size picture: it is truncated, or a raw file with only a preview")
        first = _header(next(_full_size_pages(tiff)))
        _warn_if_stack_or_colour(first)
        # MetaMorph, ImageJ above 4 GB, and tifffile on request describe one page and put the others straight after.
        may_continue = tiff.is_stk or tiff.is_imagej or '"truncated"' in first.description
        if len(tiff.pages) == 1 and may_continue and tiff.series[0].is_truncated:
            n_pages = tiff.series[0].size // first.size
            length *= n_pages
            decoded = ((first, _read_after(first, index)) for index in range(n_pages))
        else:
            decoded = ((_header(page), page.asarray()) for page in _full_size_pages(tiff))
        yield Pages(length, (picture for header, data in decoded for picture in _split(header, data)))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """tifffile logs damage and carries on, which would silently drop pages or fill strips with zeros."""

    def refuse(record: logging.LogRecord) -> bool:
        # Many instruments write a broken private tag beside sound pixels.
        if record.levelno >= logging.ERROR and "TiffTag" not in record.getMessage():
            raise TiffFileError(record.getMessage().split("> ", 1)[-1])
        return False

    logger = logging.getLogger("tifffile")
    logger.addFilter(refuse)
    try:
        yield
    finally:
        logger.removeFilter(refuse)


def _full_size_pages(tiff: TiffFile) -> Iterator[TiffPage | TiffFrame]:
    # Slide scanners do not flag their thumbnails and pyramid levels, but tifffile knows their layouts.
    if tiff.pages and tiff.flags & _SLIDE_FORMATS:
        return (page for series in tiff.series if series.name not in _SLIDE_EXTRAS for page in series if page)
    return (page for page in tiff.pages if not (_header(page).is_reduced or _header(page).is_mask))


def _header(page: TiffPage | TiffFrame) -> TiffPage:
    """In some formats tifffile reads the tags of one page only, and lets the like pages share them."""
    assert page.keyframe is not None
    return page.keyframe


def _checked_header(page: TiffPage | TiffFrame, file_size: int) -> TiffPage:
    header = _header(page)
    if header.dtype is None or header.size == 0:
        raise TiffFileError(f"it has a page of shape {header.shape} with {header.bitspersample}-bit samples")
    if header.dtype.kind == "c":
        raise Refusal("its pixels are complex numbers; save their magnitude")
    n_pixels = header.imagelength * header.imagewidth * _count(header)
    if max(n_pixels, header.tilelength * header.tilewidth * header.tiledepth) > MAX_PIXELS:
        raise Refusal(TOO_LARGE)
    if header.size > 8 * MAX_PIXELS:
        raise Refusal(f"its header declares {header.samplesperpixel:,} samples in each of {n_pixels:,} pixels")
    ends = [offset + length for offset, length in zip(page.dataoffsets, page.databytecounts, strict=False)]
    if len(ends) < math.prod(header.chunked) or max(ends) > file_size:
        raise TiffFileError("some of its pixels are missing")
    return header


def _warn_if_stack_or_colour(header: TiffPage) -> None:
    described = header.shaped_description
    if described and "axes" not in described and header.photometric == PHOTOMETRIC.RGB and header.shaped[0] > 1:
        warnings.warn(
            f"read as one colour picture, as it is tagged; if it is a stack of {header.shaped[0]} grey pages, "
            "save it with tifffile.imwrite(..., photometric='minisblack')",
            stacklevel=1,
        )


def _read_after(first: TiffPage, index: int) -> Picture:
    assert first.dtype is not None
    file = first.parent.filehandle
    file.seek(first.dataoffsets[0] + index * first.nbytes)
    return file.read_array(first.parent.byteorder + first.dtype.char, first.size)


def _count(header: TiffPage) -> int:
    return header.imagedepth * (header.samplesperpixel if holds_channels(header) else 1)


def _split(header: TiffPage, data: Picture) -> Iterator[Picture]:
    """The pictures of one page: more than one if it is a volume, or holds channels that are not colours."""
    for layer in data.reshape(header.shaped).transpose(1, 2, 3, 0, 4):
        samples = layer.reshape(header.imagelength, header.imagewidth, -1)
        for part in samples.transpose(2, 0, 1)[..., None] if holds_channels(header) else [samples]:
            yield upright(to_picture(header, part), header.tags.valueof("Orientation"))
