"""Lists of user words, stop words and synonyms."""

from os import PathLike
from pathlib import Path

from .text_files import TextFile


def read_word_list(path: str | PathLike[str], *, encoding: str = "utf-8") -> list[str]:
    """The lines of a file that are not blank, without the white space around them."""
    with TextFile(Path(path), encoding) as file:
        return list(filter(None, map(str.strip, file.lines())))
