"""The fields that a query can name, and the term-level queries that each kind of field makes."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any, NamedTuple

from ..analysis import Analyzer
from ..errors import InputError
from ..mapping import Field, dates, values
from ..mapping.fields import EXISTS_FIELD, KEYWORD_ANALYZER
from ..mapping.values import boolean_term
from ..storage.metadata import LONGS
from . import tree
from .parameters import Fuzziness
from .tokens import normalized
from .tree import NOTHING, Node


class UnfitError(InputError):
    """A field cannot take this value or query. A lenient query passes over such a field."""


class Bounds(NamedTuple):
    """A range; None leaves an end open."""

    least: Any
    most: Any
    with_least: bool = True
    with_most: bool = True
    format: str | None = None
    zone: tzinfo = UTC


@dataclass
class Target:
    """A field as a query sees it. This base refuses whatever a kind of field cannot do."""

    name: str

    def _unfit(self, what: str) -> UnfitError:
        return UnfitError(f"the field {self.name!r} cannot answer {what}")

    def term(self, value: Any) -> Node:
        """The documents with this value, as it is indexed."""
        return self.terms([value])

    def terms(self, wanted: Sequence[Any]) -> Node:
        """Those with any of these values, with a score of 1."""
        raise self._unfit("a term")

    def range(self, bounds: Bounds) -> Node:
        """Those with a value in a range."""
        raise self._unfit("a range")

    def exists(self) -> Node:
        """Those with any value."""
        return tree.filtered(("in", EXISTS_FIELD, [self.name]))

    def pattern(self, kind: Any, pattern: str, ignore_case: bool = False) -> Node:
        """Those with a term that fits a prefix, wildcard or regexp."""
        raise self._unfit(f"a {kind} query")

    def fuzzy(self, term: str, fuzziness: Fuzziness) -> Node:
        """Those with a similar term."""
        raise self._unfit("a fuzzy query")

    def normalized(self, text: str) -> str:
        """A piece of a term in query syntax, in the case and form that the field holds."""
        return text


@dataclass
class Terms(Target):
    """A text or keyword field. `group` is the same for fields that share their search analyzer."""

    local: str
    analyzer: Analyzer | None
    group: object = KEYWORD_ANALYZER
    is_text: bool = False
    splits_at_blanks: bool = False
    has_positions: bool = False
    is_constant: bool = False  # every term scores 1
    is_mapped: bool = True
    boost: float = 1.0
    shingles: int = 1
    # Hidden fields that answer for this one: by size of shingle, and for prefixes of some lengths.
    shingled: dict[int, "Terms"] = field(default_factory=dict)
    prefixed: "Terms | None" = None
    prefix_lengths: tuple[int, int] = (0, 0)
    is_typed_ahead: bool = False
    # The field whose statistics score synonyms and fuzzy terms, if that is another.
    scored: str | None = None

    def _indexed(self, value: Any) -> str:
        text = values.as_text(value)
        return text if self.is_text else self.normalized(text)

    def normalized(self, text: str) -> str:
        return text if self.analyzer is None else normalized(self.analyzer, text)

    def term(self, value: Any) -> Node:
        term = tree.Term(self.local, self._indexed(value))
        return tree.boosted(tree.Constant(term) if self.is_constant else term, self.boost)

    def terms(self, wanted: Sequence[Any]) -> Node:
        return tree.filtered(("in", self.local, list(map(self._indexed, wanted))))

    def range(self, bounds: Bounds) -> Node:
        least, most = (end if end is None else self._indexed(end) for end in bounds[:2])
        return tree.Between(self.local, least, most, bounds.with_least, bounds.with_most)

    def exists(self) -> Node:
        return super().exists() if self.is_mapped else tree.Pattern(self.local, "prefix", "")

    def pattern(self, kind: Any, pattern: str, ignore_case: bool = False) -> Node:
        if kind == "wildcard" and not self.is_text:
            pattern = map_literals(pattern, self.normalized)
        elif kind == "prefix":
            pattern = self._indexed(pattern)
            if self.prefixed and self.has_prefix(pattern):
                if ignore_case:
                    return tree.Pattern(self.prefixed.local, "wildcard", literal(pattern), True)
                term = tree.Term(self.prefixed.local, pattern)
                return term if self.prefixed is self else tree.Constant(term)
        return tree.Pattern(self.local, kind, pattern, ignore_case)

    def has_prefix(self, prefix: str) -> bool:
        """Whether the hidden field of prefixes holds those of this length."""
        return self.prefix_lengths[0] <= len(prefix) <= self.prefix_lengths[1]

    def fuzzy(self, term: str, fuzziness: Fuzziness) -> Node:
        return tree.Fuzzy(
            self.scored or self.local, self._indexed(term), fuzziness.edits(term), *fuzziness[1:]
        )


@dataclass
class Typed(Target):
    """A copy's number, date or boolean."""

    mapped: Field
    is_elasticsearch: bool

    def term(self, value: Any) -> Node:
        if self.mapped.kind != "boolean":
            return self.terms([value])
        return tree.Term(self.mapped.local, self._read(boolean_term, value))

    def terms(self, wanted: Sequence[Any]) -> Node:
        if self.mapped.kind == "boolean":
            terms = [self._read(boolean_term, value) for value in wanted]
            return tree.filtered(("in", self.mapped.local, terms))
        ranges = [self._ends(Bounds(value, value)) for value in wanted]
        exact = [least for least, most in ranges if least == most]
        parts = [("range", self.mapped.local, ends) for ends in ranges if ends[0] < ends[1]]
        return tree.filtered(("or", [*parts, ("in", self.mapped.local, exact)] if exact else parts))

    def range(self, bounds: Bounds) -> Node:
        if self.mapped.kind == "boolean":
            least, most = (
                end if end is None else self._read(boolean_term, end) for end in bounds[:2]
            )
            return tree.Between(self.mapped.local, least, most, *bounds[2:4])
        ends = self._ends(bounds)
        return tree.filtered(("range", self.mapped.local, ends)) if ends[0] <= ends[1] else NOTHING

    def _read(self, parse: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return parse(*arguments)
        except (ValueError, OverflowError) as error:
            raise UnfitError(f"{self.name!r} is a {self.mapped.type} field: {error}") from None

    def _ends(self, bounds: Bounds) -> list[Any]:
        """Both included."""
        return [
            self._end(bounds.least, bounds.with_least, 1, bounds),
            self._end(bounds.most, bounds.with_most, -1, bounds),
        ]

    def _end(self, value: Any, is_included: bool, inward: int, bounds: Bounds) -> float:
        is_float = self.mapped.kind == "float"
        if value is None:
            return -inward * math.inf if is_float else LONGS[0 if inward > 0 else -1]
        if self.mapped.kind == "date":
            # To Elasticsearch a bare number is milliseconds, whatever the field's format.
            is_bare = self.is_elasticsearch and isinstance(value, int) and bounds.format is None
            format = "epoch_millis" if is_bare else bounds.format or self.mapped.date_format
            up = is_included != (inward > 0)
            moment: int = self._read(dates.with_math, value, format, bounds.zone, up)
            return moment + inward * (not is_included)
        number = self._read(values.as_number, value)
        if is_float:
            return self._float_end(float(number), is_included, inward)
        whole = math.ceil(number) if inward > 0 else math.floor(number)
        whole += inward * (whole == number and not is_included)
        return int(max(LONGS[0], min(LONGS[-1], whole)))

    def _float_end(self, number: float, is_included: bool, inward: int) -> float:
        if self.mapped.type != "scaled_float":
            number = values.rounded(self.mapped, number)
            return number if is_included else math.nextafter(number, inward * math.inf)
        factor = float(self.mapped.options["scaling_factor"])
        scaled = values.as_number(number) * values.as_number(factor)
        steps = math.ceil(scaled) if inward > 0 else math.floor(scaled)
        return (steps + inward * (steps == scaled and not is_included)) * (1 / factor)


@dataclass
class Metadata(Target):
    """A metadata key of an index that is no copy. It is matched as by `where`, and scores 1."""

    kinds: Sequence[str]
    where: Callable[[Mapping[str, Any]], Any]

    def _filter(self, condition: Any) -> Node:
        try:
            return tree.filtered(self.where({self.name: condition}))
        except InputError as error:
            raise UnfitError(str(error)) from None

    def terms(self, wanted: Sequence[Any]) -> Node:
        return self._filter({"$in": [self._as_held(value) for value in wanted]})

    def _as_held(self, value: Any) -> Any:
        """Servers take "7" for 7, and the other way round."""
        if "text" in self.kinds:
            return value if len(self.kinds) > 1 else values.as_text(value)
        try:
            if "boolean" in self.kinds:
                return values.as_boolean(value)
            number = values.as_number(value)
        except ValueError:
            return value
        return int(number) if number == int(number) else float(number)

    def range(self, bounds: Bounds) -> Node:
        condition = {}
        for name, value, is_included in (("$gt", *bounds[0:3:2]), ("$lt", *bounds[1:4:2])):
            if value is not None and "date" in self.kinds:
                format, up = bounds.format or dates.DEFAULT_FORMAT, is_included == (name == "$lt")
                try:
                    value = dates.as_datetime(dates.with_math(value, format, bounds.zone, up))
                except (ValueError, OverflowError) as error:
                    raise UnfitError(f"{self.name!r} holds dates: {error}") from None
            elif value is not None:
                value = self._as_held(value)
            if value is not None:
                condition[name + "e" * is_included] = value
        return self._filter(condition or {"$exists": True})

    def exists(self) -> Node:
        return self._filter({"$exists": True})

    def pattern(self, kind: Any, pattern: str, ignore_case: bool = False) -> Node:
        return tree.Pattern(f"meta.text.{self.name}", kind, pattern, ignore_case)

    def fuzzy(self, term: str, fuzziness: Fuzziness) -> Node:
        return tree.Fuzzy(f"meta.text.{self.name}", term, fuzziness.edits(term), *fuzziness[1:])


@dataclass
class Ids(Target):
    """The field `_id`."""

    where: Callable[[Mapping[str, Any]], Any]

    def terms(self, wanted: Sequence[Any]) -> Node:
        return tree.filtered(self.where({"$id": [values.as_text(id) for id in wanted if id != ""]}))

    def exists(self) -> Node:
        return tree.EVERYTHING


def literal(text: str) -> str:
    """The wildcard pattern that only this text fits."""
    return re.sub(r"[\\*?]", r"\\\g<0>", text)


def map_literals(pattern: str, change: Callable[[str], str]) -> str:
    """A wildcard pattern with the text between its signs changed."""
    pieces = re.split(r"(\\.|[?*]+)", pattern)
    return "".join(
        piece if at % 2 or not piece else change(piece) for at, piece in enumerate(pieces)
    )
