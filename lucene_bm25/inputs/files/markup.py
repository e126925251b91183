"""The little structure that extracted text keeps, from which passages get their citations.

A heading is a line that starts with "#" signs, as in Markdown. A form feed ends a page, a slide
or a sheet, as in pdftotext's output.
"""

import re

from ...errors import InputError

PAGE_BREAK = "\n\f"
# Noncharacters, which no text holds. Readers put them around raised text.
RAISED, LOWERED = "\ufdd0", "\ufdd1"

_RAISED_TEXT = re.compile(f"{RAISED}([^{RAISED}{LOWERED}]*){LOWERED}")
_ORDINAL = re.compile(r"\d(st|nd|rd|th|e|er|re|ème|o|a)$")
_UNIT = re.compile(r"(?<![^\W\d])([kcdm]?m|ft|in)[23]$")


class NoTextError(InputError):
    """A file was read, and has no text."""


def heading(level: int, text: str) -> str:
    """The line for a heading."""
    words = " ".join(text.split())
    return f"{'#' * min(max(level, 1), 6)} {words}" if words else ""


def body(text: str) -> str:
    """Text in which nothing passes for a heading or a page break."""
    text = text.replace("\f", "\n")
    return re.sub(r"(?m)^(?=#)", " ", text) if "#" in text else text


def with_raised_text_apart(text: str) -> str:
    """A footnote's number is no part of the word before it, though "1st" and "m2" are words."""
    text = text.replace(LOWERED + RAISED, "")

    def apart(raised: re.Match[str]) -> str:
        start, end = raised.span()
        before, after = text[max(start - 3, 0) : start], text[end : end + 1]
        is_word = _ORDINAL.search(before[-1:] + raised[1]) or _UNIT.search(before + raised[1])
        left = " " if before[-1:].strip() and not is_word else ""
        return left + raised[1] + " " * after.isalnum()

    return _RAISED_TEXT.sub(apart, text).replace(RAISED, "").replace(LOWERED, "")
