"""Lists of user words, stop words and synonyms."""

from os import PathLike
from pathlib import Path

from .text_files import TextFile, UndecodableError


def read_word_list(path: str | PathLike[str]) -> list[str]:
    """The lines of a file that are not blank, without the white space around them."""
    try:
        with TextFile(Path(path), "utf-8") as file:
            return list(filter(None, map(str.strip, file.lines())))
    except UndecodableError as error:
        raise error.advising("save word lists as UTF-8") from None
