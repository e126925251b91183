"""Reads a run file as programs write it, a block of lines at a time and not line by line."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .run import Block, Run

Array: TypeAlias = NDArray[Any]

_COLUMNS, _QUERY, _DOCUMENT, _SCORE = 6, 0, 2, 4
_WIDEST_CELL = 256
_SPACE, _LINE_FEED = b" \n"
_decode_numbers = msgspec.json.Decoder(list[float]).decode


class _IrregularError(Exception):
    """The file needs the reader that goes line by line, which can also say what is wrong."""


def read_regular_run(blocks: Iterable[bytes], delimiter: str) -> Run | None:
    """The run in blocks of lines `query Q0 id rank score tag`; None if any line is otherwise."""
    query_numbers: dict[str, int] = defaultdict(count().__next__)
    id_numbers: dict[str, int] = defaultdict(count().__next__)
    queries, rows, scores = array("i"), array("i"), array("d")
    try:
        for block in blocks:
            lines = _Lines(block, ord(delimiter))
            of_query = lines.cells(_QUERY)
            firsts = np.flatnonzero(np.r_[True, of_query[1:] != of_query[:-1]])
            numbers = _numbered(of_query[firsts], query_numbers)
            queries.frombytes(np.repeat(numbers, np.diff(firsts, append=len(of_query))).tobytes())
            rows.frombytes(_numbered(lines.cells(_DOCUMENT), id_numbers).tobytes())
            scores.fromlist(_decode_numbers(b"[%s]" % lines.cells(_SCORE, b",").tobytes()[:-1]))
            if len(scores) != len(rows):  # a decimal comma
                raise _IrregularError
        ends = _sort(np.asarray(queries), np.asarray(rows), np.asarray(scores))
    except (_IrregularError, UnicodeDecodeError, msgspec.DecodeError):
        return None
    return Run._packed(query_numbers, [Block(list(id_numbers), rows, scores, ends)], None, None)


class _Lines:
    """Whole lines, each of six cells with one delimiter between them."""

    def __init__(self, block: bytes, delimiter: int) -> None:
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n")
        if b'"' in block or not block.endswith(b"\n"):
            raise _IrregularError
        self._bytes = np.frombuffer(block + bytes(_WIDEST_CELL), np.uint8)
        breaks = np.flatnonzero(self._bytes[: len(block)] <= _SPACE)
        widths = np.diff(breaks, prepend=-1) - 1
        line = bytes([delimiter] * (_COLUMNS - 1) + [_LINE_FEED])
        if self._bytes[breaks].tobytes() != line * (len(breaks) // _COLUMNS):
            raise _IrregularError
        if widths.min() == 0 or widths.max() >= _WIDEST_CELL:
            raise _IrregularError
        self._ends, self._widths = breaks.reshape(-1, _COLUMNS), widths.reshape(-1, _COLUMNS)

    def cells(self, column: int, ending: bytes = b" ") -> Array:
        """A column's cells, padded with spaces to one width, each with `ending` as its last."""
        widths = self._widths[:, column]
        width = int(widths.max()) + 1
        table = sliding_window_view(self._bytes, width)[self._ends[:, column] - widths]
        is_padding = np.triu(np.ones((width, width), bool)).take(widths, axis=0)
        np.putmask(table, is_padding, _SPACE)
        table[:, -1] = ord(ending)
        cells: Array = table.view(f"S{width}")[:, 0]
        return cells


def _numbered(cells: Array, numbers: dict[str, int]) -> Array:
    text = cells.tobytes().decode()
    names = text.split()
    # Outside ASCII there are more spaces, and the byte-order marks of files that were joined.
    if not text.isascii() and ("\ufeff" in text or "".join(names) != text.replace(" ", "")):
        raise _IrregularError
    if len(names) != len(cells):
        raise _IrregularError
    return np.fromiter(map(numbers.__getitem__, names), np.int32, len(names))


def _sort(queries: Array, rows: Array, scores: Array) -> list[int]:
    """Puts `rows` and `scores` in order of query and then score, and gives each query's end."""
    pairs = queries.astype(np.int64) << 32 | rows
    pairs.sort()
    if not len(pairs) or (pairs[1:] == pairs[:-1]).any():
        raise _IrregularError
    steps = np.diff(queries)
    if (steps < 0).any() or ((steps == 0) & (scores[1:] > scores[:-1])).any():
        order = np.lexsort((-scores, queries))
        rows[:], scores[:] = rows[order], scores[order]
    ends: list[int] = np.bincount(queries).cumsum().tolist()
    return ends
