"""The numbers, booleans and dates in a table's metadata columns."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

Records = Iterable[tuple[int, dict[str, Any]]]


class Kind(NamedTuple):
    """A way to read every cell of a column."""

    pattern: re.Pattern[str]
    parse: Callable[[str], Any] | None  # None where the cells could mean two things


_GAPS = {
    *("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "-"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
}
_WHOLE = r"-?(0|[1-9][0-9]{0,17})"  # no leading zero, and small enough for 64 bits
_EXACT = r"-?(0|[1-9][0-9]{0,14})"  # small enough for a float to keep every digit
_LEADING = "-?[1-9][0-9]{0,2}"  # the digits before the first thousands separator

_INTEGER = Kind(re.compile(rf"{_WHOLE}(\.0)?"), lambda cell: int(cell.removesuffix(".0")))
_BOOLEAN = Kind(re.compile("true|false", re.IGNORECASE), lambda cell: cell.lower() == "true")
# A lone separator before three digits could mark thousands or decimals, so neither kind takes it.
_DECIMAL_POINT = Kind(
    re.compile(rf"{_EXACT}(\.[0-9]+)?([eE][-+][0-9]{{1,2}})?|{_LEADING}(,[0-9]{{3}}){{1,5}}\.\d+"),
    lambda cell: float(cell.replace(",", "")),
)
_DECIMAL_COMMA = Kind(
    re.compile(rf"{_EXACT}(,(?![0-9]{{3}}$)[0-9]+)?|{_LEADING}([.\s][0-9]{{3}}){{1,5}},\d+"),
    lambda cell: float(re.sub(r"[.\s]", "", cell).replace(",", ".")),
)
_MAYBE_THOUSANDS = Kind(re.compile(rf"0|{_LEADING}(\.[0-9]{{3}})?"), None)

_DECIMALS = re.compile(r"[.,]([0-9]+)$")
_VERSION = re.compile(r"[0-9]{1,4}\.[1-9][0-9]")
_NAMES_VERSIONS = re.compile(
    r"(?:^|[^a-z])(?i:ver|version|release|revision|section|chapter|clause)s?$|Version$|版本|章节"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/年](\d\d?)[-/月](\d\d?)日?(?: (\d\d?):(\d\d)(?::(\d\d))?)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d( \d\d:.*)?")
# With a year of two digits. The index itself reads or reports those with four.
_UNREAD_DATE = re.compile(r"\d\d?(/\d\d?/|[ -][A-Z][a-z]{2,8}[ -])\d\d( \d\d?:.*)?")
_UNREAD_NUMBER = re.compile(
    rf"[$€£¥￥] ?\d[\d.,]*|\d[\d.,]*\s?[€元]|{_LEADING}([,.\s]\d{{3}})+([.,]\d\d?)?"
)


def column_kinds(records: Records, names: list[str], delimiter: str) -> dict[str, Kind]:
    """The kind that fits every cell of a column, so that 90210 stays text beside 02134."""
    kinds = [_INTEGER, _DECIMAL_POINT, _BOOLEAN]
    if delimiter == ";":  # as spreadsheets write where the comma is the decimal mark
        kinds = [_INTEGER, _MAYBE_THOUSANDS, _DECIMAL_POINT, _DECIMAL_COMMA, _BOOLEAN]
    candidates = dict.fromkeys(names, kinds)
    filled = set()
    decimals = {name: _Decimals() for name in names}
    for _, record in records if candidates else ():
        for name, kinds in list(candidates.items()):
            cell = record[name]
            if cell and cell not in _GAPS:
                filled.add(name)
                candidates[name] = [kind for kind in kinds if kind.pattern.fullmatch(cell)]
                if not candidates[name]:
                    del candidates[name]
                else:
                    decimals[name].note(cell)
        if not candidates:
            break
    return {
        name: kinds[0]
        for name, kinds in candidates.items()
        if name in filled and not decimals[name].are_labels(name)
    }


class _Decimals:
    """Tells a column where 3.10 is a version or a label from one where it is a padded 3.1.

    Text is the safer mistake: it keeps its digits, and still filters and sorts as a number.
    """

    def __init__(self) -> None:
        self._shapes: set[tuple[int, bool]] = set()  # how many places, and whether the last is 0
        self._hundredths: set[int] | None = set()  # None after a cell such as 12, 3.05 or -3.10

    def note(self, cell: str) -> None:
        if places := _DECIMALS.search(cell):
            self._shapes.add((len(places[1]), places[1].endswith("0")))
        if self._hundredths is not None and _VERSION.fullmatch(cell):
            self._hundredths.add(int(cell.replace(".", "")))
        else:
            self._hundredths = None

    def are_labels(self, name: str) -> bool:
        """By the column's name, by 3.9 or 3.11 beside 3.10, or by having only 3.1x and the like."""
        padded = [places for places, ends_in_zero in self._shapes if ends_in_zero]
        if not padded:
            return False
        seen = self._hundredths or set()
        return (
            bool(_NAMES_VERSIONS.search(name))
            or max(padded) > min(self._shapes)[0]
            or any(each % 10 == 0 and {each - 1, each + 1} & seen for each in seen)
            or max((each % 100 for each in seen), default=99) < 20
        )


def with_values(
    records: Records, names: list[str], kinds: dict[str, Kind], place: Callable[[int], str]
) -> Iterator[tuple[int, object]]:
    """The records without their gaps, and with one warning for each column that may mislead."""
    parsers = {name: kind.parse for name, kind in kinds.items() if kind.parse}
    unreported = set(names)
    for line, record in records:
        for name in names:
            cell = record[name]
            if not cell or (name in parsers and cell in _GAPS):
                del record[name]
            elif name in parsers:
                record[name] = parsers[name](cell)
            else:
                record[name] = cell = _with_iso_date(cell)
                if name in unreported and (advice := _advice(cell)):
                    unreported.remove(name)
                    warnings.warn(
                        f"{place(line)}: {cell!r} under {name!r} is kept as text, which no range "
                        f"filter matches; {advice}",
                        stacklevel=1,
                    )
        yield line, record


def _with_iso_date(cell: str) -> str:
    """Chinese and Japanese spreadsheets save 2024-01-31 as 2024/1/31, which means nothing else."""
    if (match := _YEAR_FIRST.fullmatch(cell)) and not _ISO.fullmatch(cell):
        year, month, day, hour, minute, second = map(int, match.groups("0"))
        with suppress(ValueError):
            moment = datetime(year, month, day, hour, minute, second)
            return str(moment if match[4] else moment.date())
    return cell


def _advice(cell: str) -> str | None:
    if _UNREAD_DATE.fullmatch(cell):
        return "write dates as 2024-01-31"
    if _UNREAD_NUMBER.fullmatch(cell):
        return "write every cell of the column as a plain number, such as 1234.5"
    return None
