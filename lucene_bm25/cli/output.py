"""What commands print."""

import sys

import msgspec
import typer

from ..display import harmless
from ..results.hits import Highlight

_MATCH_COLOUR, _PLAIN = "\x1b[1;31m", "\x1b[0m"


def print_json(value: object) -> None:
    """One line of JSON, with the control characters that JSON allows escaped too."""
    text = msgspec.json.encode(value).decode()
    safe = harmless(text)
    if safe != text:
        text = "".join(a if a == b else f"\\u{ord(a):04x}" for a, b in zip(text, safe, strict=True))
    typer.echo(text.encode())  # JSON is UTF-8, whatever the locale


def coloured(highlight: Highlight) -> str:
    """The text, made harmless, with its matches in colour on a terminal."""
    safe = Highlight(harmless(highlight.text), highlight.spans)
    return safe.marked(_MATCH_COLOUR, _PLAIN) if sys.stdout.isatty() else safe.text


def counted(number: int, noun: str) -> str:
    """Such as "1 document" or "5,183 documents"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
