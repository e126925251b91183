"""The text of PDF, Word and HTML files."""

from pathlib import Path

from ..documents import Document
from ..errors import InputError

EXTRACTED: tuple[str, ...] = ()


class NoTextError(InputError):
    """A file yields no text."""


def extract(path: Path, id: str, encoding: str) -> Document:
    raise NoTextError(f"{path} has no text")
