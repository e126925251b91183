"""An analyzer as an index remembers it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..errors import InputError
from .analyzer import Analyzer
from .description import Tokenizer
from .preparer import Preparer

# Always stored. Any other field is left out while it has its default, which is how format 1 reads.
_OF_FORMAT_1 = ("name", "user_words", "stopwords", "synonyms", "codes", "ngrams", "mode", "hmm")


def to_stored(analyzer: Analyzer) -> dict[str, Any]:
    """JSON values, word lists included."""
    stored: dict[str, Any] = {"segmenter": analyzer.built_with or Preparer(analyzer).segmenter()}
    for one in fields(analyzer):
        value = getattr(analyzer, one.name)
        is_wanted = one.name in _OF_FORMAT_1 or value != one.default
        if is_wanted and one.name not in ("function", "built_with"):
            stored[one.name] = to_stored(value) if isinstance(value, Analyzer) else value
    return stored


def from_stored(stored: Mapping[str, Any], function: Tokenizer | None = None) -> Analyzer:
    """The inverse of `to_stored`. A function cannot be stored, so it must be given again."""
    values = dict(stored)
    stopwords, built_with = values["stopwords"], values.pop("segmenter")
    analyzer = object.__new__(Analyzer)
    vars(analyzer).update(
        values,
        user_words=tuple(values["user_words"]),
        stopwords=None if stopwords is None else tuple(stopwords),
        synonyms=tuple(map(tuple, values["synonyms"])),
        built_with=built_with,
        function=function if values["name"] == "custom" else None,
        **{side: from_stored(values[side]) for side in ("search", "quote") if side in values},
    )
    if analyzer.name == "custom" and function is None:
        raise InputError(
            "this index was built with a Python tokenizer: pass the same function again, as"
            " Index.open(path, tokenizer=...)"
        )
    if analyzer.name == "custom" and Preparer(analyzer).segmenter() != built_with:
        raise InputError("this tokenizer cuts text differently from the index's own")
    return analyzer
