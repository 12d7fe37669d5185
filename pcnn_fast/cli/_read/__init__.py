"""From a file to the pictures that a viewer would show: upright grey, RGB or RGBA arrays, at full depth."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pcnn_fast.cli._read.pages import Pages, Picture, Refusal
from pcnn_fast.cli._read.pillow import open_with_pillow
from pcnn_fast.cli._read.tiff import is_tiff, open_tiff

__all__ = ["SUFFIXES", "Pages", "Picture", "is_tiff", "open_pages"]

SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".btf", ".bmp", ".webp", ".gif"})


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    """Open a file by what it holds, whatever its extension says."""
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise Refusal("a pipe or a device cannot be read; save the picture as a file")
    if status.st_size == 0:
        raise Refusal("the file is empty")
    reader = open_tiff if is_tiff(path) else open_with_pillow
    with ExitStack() as stack:
        with _blaming_the_file():
            pages = stack.enter_context(reader(path))
        yield Pages(pages.length, _decoded(pages.pictures))


def _decoded(pictures: Iterator[Picture]) -> Iterator[Picture]:
    with _blaming_the_file():
        yield from pictures


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    """A decoder's own words can be as bare as "division by zero"."""
    try:
        yield
    except (MemoryError, Refusal):
        raise
    except Exception as error:
        raise Refusal(f"truncated, damaged or in an unsupported encoding: {error}") from error
