"""Tokens that Python cut, with their places in the text, as the engine takes them."""

from collections.abc import Iterable
from typing import TypedDict

from ..errors import InputError


class Located(TypedDict):
    """Parallel columns. A stacked token shares the position of the next one that is not."""

    terms: list[str]
    starts: list[int]
    ends: list[int]
    stacked: list[bool]


def as_tokens(tokens: object) -> list[str]:
    """A list of strings from any iterable of them."""
    if isinstance(tokens, Iterable) and not isinstance(tokens, str | bytes):
        terms = list(tokens)
        if all(isinstance(term, str) for term in terms):
            return list(map(str, terms))
    raise InputError(f"tokens must be a list of strings, not {tokens!r:.80}")


def locate(terms: list[str], text: str) -> Located:
    """Looks for each token from where the last one ended. One that is not there gets no span."""
    lower = text.lower()
    lower = lower if len(lower) == len(text) else text
    located = Located(terms=terms, starts=[], ends=[], stacked=[False] * len(terms))
    end = 0
    for term in terms:
        # Looking only nearby keeps the time linear, and a stem from matching a far later word.
        start = lower.find(term.lower(), end, end + len(term) + 100)
        start, end = (end, end) if start < 0 else (start, start + len(term))
        located["starts"].append(start)
        located["ends"].append(end)
    return located
