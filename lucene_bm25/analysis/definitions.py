"""A server's definition of an analyzer, with every component written in place of its name."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import InputError
from ..inputs import read_word_list

Step: TypeAlias = str | dict[str, Any]
Definition: TypeAlias = dict[str, Any]
StepLike: TypeAlias = str | Mapping[str, Any]

# The options that a server can also read from a file, by the same name with "_path".
_WORD_LISTS = """articles common_words keep_words keywords mappings protected_words rules stopwords
    stoptags synonyms type_table word_list"""
_DEEPEST = 10


class Reader:
    """Makes plain JSON of what a user gave, and reads the word lists that it names."""

    def define(self, kind: str, name: str) -> Mapping[str, Any] | None:
        """The definition of a component that is not built in."""
        return None

    def locate(self, path: str | os.PathLike[str]) -> Path:
        """Where a word list is."""
        return Path(path)

    def analyzer(self, given: Mapping[str, Any], depth: int = 0) -> Definition:
        """An analyzer, custom or built in."""
        options = self._options({"type": "custom"} | dict(given))
        if options["type"] != "custom":
            return options
        if "tokenizer" not in options:
            raise InputError("a custom analyzer needs a tokenizer")
        return options | {
            "char_filter": self._steps("char_filter", options.get("char_filter", ()), depth),
            "tokenizer": self._step("tokenizer", options["tokenizer"], depth),
            "filter": self._steps("filter", options.get("filter", ()), depth),
        }

    def _steps(self, kind: str, given: Any, depth: int) -> list[Step]:
        if isinstance(given, str):
            given = filter(None, map(str.strip, given.split(",")))
        elif isinstance(given, Mapping):
            given = [given]
        elif not isinstance(given, Iterable):
            raise InputError(f"an analyzer's {kind}s are a list, not {given!r:.80}")
        return [self._step(kind, step, depth) for step in given]

    def _step(self, kind: str, given: Any, depth: int) -> Step:
        if depth > _DEEPEST:
            raise InputError(f"the filter {given!r:.80} refers to itself, or nests too deep")
        if isinstance(given, str):
            if (defined := self.define(kind, given)) is None:
                return given
            given = defined
        if not isinstance(given, Mapping) or not isinstance(given.get("type"), str):
            raise InputError(f"a {kind} is a name or a dict with a 'type', not {given!r:.80}")
        step = self._options(given)
        if step["type"] == "multiplexer":
            branches = step.get("filters", [])
            branches = branches.split(",") if isinstance(branches, str) else branches
            step["filters"] = [self._steps(kind, branch, depth + 1) for branch in branches]
        if isinstance(named := step.get("synonym_analyzer"), str):
            step["synonym_analyzer"] = {"type": named}  # a server too takes only a built-in one
        return step

    def _options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        options = dict(given)
        paths = {name: f"{name}_path" for name in _WORD_LISTS.split()}
        for name, key in (paths | {"user_dictionary_rules": "user_dictionary"}).items():
            if (path := options.pop(key, None)) is not None:
                lines = read_word_list(self.locate(path))
                options[name] = [line for line in lines if not line.startswith("#")]
        plain: dict[str, Any] = _plain(options, lambda value: value)
        return plain


def _plain(value: Any, scalar: Callable[[Any], Any]) -> Any:
    if isinstance(value, str | int | float):
        return scalar(value)
    if isinstance(value, Mapping):
        items = sorted((str(key), item) for key, item in value.items() if item is not None)
        return {key: _plain(item, scalar) for key, item in items}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        ordered = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_plain(item, scalar) for item in ordered]
    raise InputError(f"an analyzer's option is text, a number, a flag or a list, not {value!r:.80}")


def canonical(definition: Definition) -> Any:
    """For comparing definitions: a server gives every number and flag back as text."""
    return _plain(definition, lambda one: str(one).lower() if isinstance(one, bool) else str(one))
