"""Writing files whole or not at all, and the stamp by which a later run knows them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import tifffile
from PIL import Image, PngImagePlugin

from pcnn_fast.cli._read import Picture, is_tiff

Row = dict[str, Any]

SUFFIXES = (".png", ".tif", ".tiff")
_STAMP_KEY = "pcnn-fast"


@dataclass
class Stamp:
    """Kept inside each output, so that it cannot part from the pixels that it describes."""

    fingerprint: str  # of the input's bytes, the options and the release
    source: str  # the input, from the output's folder
    pages: list[Row] = field(default_factory=list)  # what the report says of each page


def temporary_path(path: Path, pid: int) -> Path:
    """Where a process writes `path` until it is complete. The parent of a dead worker can work it out too."""
    return path.parent / f".pcnn-fast-{pid}-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.part"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A temporary file to write, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_path(path, os.getpid())
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def page_writer(path: Path, stamp: Stamp, *, bigtiff: bool) -> Iterator[Callable[[Picture], object]]:
    """A function that writes one page. `stamp` is stored as it stands after the last."""
    with atomically(path) as temporary:
        if path.suffix.lower() == ".png":
            pages: list[Picture] = []
            yield pages.append
            text = PngImagePlugin.PngInfo()
            text.add_text(_STAMP_KEY, json.dumps(asdict(stamp)))
            Image.fromarray(pages[0]).save(temporary, "PNG", pnginfo=text, compress_level=3)
        else:
            with tifffile.TiffWriter(temporary, bigtiff=bigtiff) as tiff:
                yield lambda page: tiff.write(
                    page,
                    photometric="minisblack" if page.ndim == 2 else "rgb",
                    compression="zlib",
                    metadata=None,
                    description=_STAMP_KEY,
                    software=_STAMP_KEY,
                )
            tifffile.tiffcomment(temporary, json.dumps(asdict(stamp)))


def read_stamp(path: Path) -> Stamp | None:
    """The stamp of a file that `page_writer` wrote, or None for any other."""
    try:
        if is_tiff(path):
            return Stamp(**json.loads(tifffile.tiffcomment(path) or ""))
        with PngImagePlugin.PngImageFile(path) as image:
            image.verify()
            return Stamp(**json.loads(image.info[_STAMP_KEY]))
    except Exception:  # the file could be anything, and decoders raise all kinds
        return None
