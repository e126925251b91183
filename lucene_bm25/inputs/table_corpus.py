"""CSV and TSV corpora, whose other columns become typed metadata."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..documents import Batch
from ..errors import InputError
from .columns import DOCUMENT
from .records import Converter
from .tables import text_table
from .text_files import TextFile

_Records = Iterable[tuple[int, dict[str, str]]]
_GAPS = {
    *("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "-"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
}
_WHOLE = r"-?(0|[1-9][0-9]{0,17})"  # no leading zero, and small enough for 64 bits


class _Kind(NamedTuple):
    pattern: re.Pattern[str]
    parse: Callable[[str], Any]


_KINDS = (
    _Kind(re.compile(rf"{_WHOLE}(\.0)?"), lambda cell: int(cell.removesuffix(".0"))),
    _Kind(re.compile(rf"{_WHOLE}(\.[0-9]+)?([eE][-+][0-9]{{1,2}})?"), float),
    _Kind(re.compile("true|false", re.IGNORECASE), lambda cell: cell.lower() == "true"),
)
# Three digits after a comma could as well be thousands, so they leave the column as text.
_DECIMAL_COMMA = _Kind(
    re.compile(rf"{_WHOLE}(,(?![0-9]{{3}}$)[0-9]+)?"), lambda cell: float(cell.replace(",", "."))
)


def table_batches(file: TextFile, converter: Converter) -> Iterator[Batch]:
    """The documents of a table."""
    table = text_table(file, DOCUMENT, converter.options)
    records: _Records = table.records(file)
    try:
        others = converter.layout(table.keys).others
    except InputError as error:
        raise file.error(max(table.start - 1, 1), error) from None
    kinds = [*_KINDS, _DECIMAL_COMMA] if table.delimiter == ";" else list(_KINDS)
    optional = [name for name in others if name not in converter.fields]
    candidates = dict.fromkeys(optional, kinds)
    if file.path.is_file():
        with TextFile(file.path, file.encoding) as again:
            typed = _column_kinds(table.records(again), candidates)
    else:
        records = list(records) if candidates else records  # a pipe cannot be read twice
        typed = _column_kinds(records, candidates)
    return converter.batches(_with_values(records, optional, typed), file.place)


def _column_kinds(records: _Records, candidates: dict[str, list[_Kind]]) -> dict[str, _Kind]:
    """The kind that fits every cell of a column, so that 90210 stays text beside 02134."""
    filled = set()
    for _, record in records if candidates else ():
        for name, kinds in list(candidates.items()):
            cell = record[name]
            if cell and cell not in _GAPS:
                filled.add(name)
                candidates[name] = [kind for kind in kinds if kind.pattern.fullmatch(cell)]
                if not candidates[name]:
                    del candidates[name]
        if not candidates:
            break
    return {name: kinds[0] for name, kinds in candidates.items() if name in filled}


def _with_values(
    records: Iterable[tuple[int, dict[str, Any]]], names: list[str], typed: dict[str, _Kind]
) -> Iterator[tuple[int, object]]:
    for line, record in records:
        for name in names:
            cell = record[name]
            if not cell or (name in typed and cell in _GAPS):
                del record[name]
            elif name in typed:
                record[name] = typed[name].parse(cell)
        yield line, record
