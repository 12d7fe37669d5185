"""From a file to the pictures that a viewer would show: upright grey, RGB or RGBA arrays, at full depth."""

import stat
from contextlib import AbstractContextManager
from pathlib import Path

from pcnn_fast.cli._read.pages import Pages, Picture
from pcnn_fast.cli._read.pillow import open_with_pillow
from pcnn_fast.cli._read.tiff import is_tiff, open_tiff

__all__ = ["SUFFIXES", "Pages", "Picture", "is_tiff", "open_pages"]

SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".btf", ".bmp", ".webp", ".gif"})


def open_pages(path: Path) -> AbstractContextManager[Pages]:
    """Open a file by what it holds, whatever its extension says."""
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise ValueError("a pipe or a device cannot be read; save the picture as a file")
    if status.st_size == 0:
        raise ValueError("the file is empty")
    return open_tiff(path) if is_tiff(path) else open_with_pillow(path)
