"""An analyzer as an index remembers it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..errors import InputError
from .analyzer import Analyzer, Tokenizer
from .preparer import Preparer


def to_stored(analyzer: Analyzer) -> dict[str, Any]:
    """JSON values, word lists included."""
    stored = {one.name: getattr(analyzer, one.name) for one in fields(analyzer) if one.repr}
    return stored | {"segmenter": analyzer.built_with or Preparer(analyzer).segmenter()}


def from_stored(stored: Mapping[str, Any], function: Tokenizer | None = None) -> Analyzer:
    """The inverse of `to_stored`. A function cannot be stored, so it must be given again."""
    options = dict(stored)
    name, built_with = options.pop("name"), options.pop("segmenter")
    if name == "custom" and function is None:
        raise InputError(
            "this index was built with a Python tokenizer: pass the same function again, as"
            " Index.open(path, tokenizer=...)"
        )
    analyzer = Analyzer(function if name == "custom" and function else name, **options)
    if name == "custom" and Preparer(analyzer).segmenter() != built_with:
        raise InputError("this tokenizer cuts text differently from the index's own")
    vars(analyzer)["built_with"] = built_with
    return analyzer
