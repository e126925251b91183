"""Text for a terminal or a notebook, in which users' text cannot act."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, and those that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """On one line and of the same length, so that offsets into it still hold."""
    return _ACTIVE.sub(lambda match: " " if match[0] in "\n\r\t" else "\ufffd", text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    )


def html_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Of cells that are HTML already. The classes keep a notebook from reading $...$ as math."""
    head = "".join(f"<th>{name}</th>" for name in header)
    body = "".join(
        "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in row) + "</tr>"
        for row in rows
    )
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'


def _cell(value: object) -> str:
    return (
        f"{value:.7g}"
        if isinstance(value, float)
        else "-"
        if value is None
        else harmless(str(value))
    )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
