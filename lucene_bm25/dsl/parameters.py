"""The parameters of one clause. Whatever the clause does not ask for is refused by name."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Self

from ..errors import InputError, UnsupportedError
from ..mapping.values import as_text
from .tree import Minimum

_REQUIRED: Any = object()
_MINIMUM = re.compile(r"(?:(\d{1,9})<)?(-?\d{1,9})(%?)")
_FUZZINESS = re.compile(r"auto(?::(\d+),(\d+))?|([012])(?:\.0)?")


class Fuzziness(NamedTuple):
    """A term may have one edit from the first length on, and two from the second."""

    lengths: tuple[float, float]
    prefix_length: int
    expansions: int
    transpositions: bool

    def edits(self, term: str) -> int:
        """How many this term may have."""
        return sum(len(term) >= length for length in self.lengths)

    def exactly(self, edits: int) -> "Fuzziness":
        """The same for terms of any length."""
        return self._replace(lengths=(0 if edits > 0 else math.inf, 0 if edits > 1 else math.inf))


class Parameters:
    """Each is taken once; `finish` refuses the rest."""

    def __init__(self, clause: str, given: object) -> None:
        if not isinstance(given, Mapping):
            raise InputError(f"{clause} takes an object, not {given!r:.80}")
        self.clause, self._rest = clause, dict(given)
        self._rest.pop("_name", None)  # only labels the hits

    @classmethod
    def of_field(cls, clause: str, given: object, main: str) -> tuple[str, Self]:
        """For {field: {...}}, and its short form {field: value of `main`}."""
        if not isinstance(given, Mapping) or len(given) != 1:
            raise InputError(f"{clause} takes an object with one field, not {given!r:.80}")
        ((field, inner),) = given.items()
        return field, cls(clause, inner if isinstance(inner, Mapping) else {main: inner})

    def __contains__(self, name: str) -> bool:
        return name in self._rest

    def names(self) -> list[str]:
        """Those not taken yet."""
        return list(self._rest)

    def finish(self) -> None:
        """Refuse what was not taken."""
        if self._rest:
            raise UnsupportedError(
                f"the parameter {next(iter(self._rest))!r} of {self.clause} is not supported"
            )

    def take(self, name: str, default: Any = _REQUIRED) -> Any:
        """A parameter of any type."""
        value = self._rest.pop(name, None)
        if value is None and default is _REQUIRED:
            raise InputError(f"{self.clause} needs the parameter {name!r}")
        return default if value is None else value

    def wrong(self, name: str, wanted: str, value: object) -> InputError:
        """The error for a parameter's value."""
        return InputError(f"{name!r} of {self.clause} must be {wanted}, not {value!r:.80}")

    def text(self, name: str, default: Any = _REQUIRED) -> Any:
        """A string, number or boolean, as text."""
        value = self.take(name, default)
        if isinstance(value, list | dict):
            raise self.wrong(name, "text or a number", value)
        return value if value is None else as_text(value)

    def number(
        self, name: str, default: Any = _REQUIRED, least: float = 0, most: float = 3.5e38
    ) -> Any:
        """A number, which may be written as a string."""
        value = self.take(name, default)
        if value is None:
            return None
        try:
            number = float(as_text(value))
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise self.wrong(name, f"a number from {least:g} to {most:g}", value)
        return number

    def count(self, name: str, default: int, least: int = 0) -> int:
        """A whole number."""
        return int(self.number(name, default, least, 2**31 - 1))

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        """One of some words, in any case."""
        value: str = self.text(name, default).lower()
        if value not in choices:
            raise self.wrong(name, f"one of {', '.join(choices)}", value)
        return value

    def flag(self, name: str, default: bool) -> bool:
        """True or false."""
        return self.choice(name, ("true", "false"), as_text(default)) == "true"

    def items(self, name: str) -> list[Any]:
        """A list, or one item by itself."""
        value = self.take(name, [])
        return value if isinstance(value, list) else [value]

    def minimum(self) -> list[Minimum]:
        """The rules of `minimum_should_match`."""
        text = self.text("minimum_should_match", None)
        if text is None:
            return []
        rules = [_MINIMUM.fullmatch(rule) for rule in re.sub(r"\s*<\s*", "<", text).split()]
        if not rules or not all(rules):
            raise self.wrong("minimum_should_match", 'like 2, -1, "75%" or "2<75%"', text)
        return [Minimum(int(r[1] or -1), int(r[2]), bool(r[3])) for r in rules if r]

    def fuzziness(
        self, default: str | None, prefix_length: str, expansions: str, transpositions: str
    ) -> Fuzziness | None:
        """The parameter `fuzziness`, with the others that belong to it under these names."""
        text = self.text("fuzziness", default)
        rest = Fuzziness(
            (3, 6),
            self.count(prefix_length, 0),
            self.count(expansions, 50, least=1),
            self.flag(transpositions, True),
        )
        if text is None:
            return None
        if not (found := _FUZZINESS.fullmatch(text.lower())):
            raise self.wrong("fuzziness", "0, 1, 2, AUTO or AUTO:LOW,HIGH", text)
        if found[3]:
            return rest.exactly(int(found[3]))
        return rest._replace(lengths=(int(found[1]), int(found[2]))) if found[1] else rest
