"""Reads analyzers from a server's index settings, and writes them as such."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, UnsupportedError
from .definitions import Definition, Reader, Step

_KINDS = ("analyzer", "normalizer", "char_filter", "tokenizer", "filter")
# The analyzers that a server uses where a mapping names none are "default" with these endings.
SUFFIXES = {"analyzer": "", "search_analyzer": "_search", "search_quote_analyzer": "_search_quoted"}


class ServerSettings(Reader):
    """An index's settings or their "analysis" part, nested or with dotted keys."""

    def __init__(self, settings: Mapping[str, Any], files: str | os.PathLike[str] | None) -> None:
        if not isinstance(settings, Mapping):
            raise InputError(f"settings are a dict, not {settings!r:.80}")
        self._files = files
        only, *others = [*settings.values()] or [None]
        if not others and isinstance(only, Mapping) and "settings" in only:  # GET INDEX/_settings
            settings = only
        settings = _nested(settings.get("settings", settings))
        settings = settings | settings.get("index", {})
        self._analysis = settings.get("analysis", settings)
        self._similarities = settings.get("similarity", {})
        for kind in _KINDS:
            defined = self._analysis.get(kind, {})
            if not isinstance(defined, Mapping) or not all(
                isinstance(one, Mapping) for one in defined.values()
            ):
                raise InputError(f"the settings' {kind!r} must be a dict of definitions by name")

    def define(self, kind: str, name: str) -> Mapping[str, Any] | None:
        """The definition of a component that is not built in."""
        defined: Mapping[str, Any] | None = self._analysis.get(kind, {}).get(name)
        return defined

    def locate(self, path: str | os.PathLike[str]) -> Path:
        """Settings may come from anyone, so they can name no file outside the given folder."""
        if self._files is None:
            raise UnsupportedError(
                f"the analyzer reads {path} from the server's config folder; copy it to the same"
                " place in a folder here, and pass that folder as files="
            )
        folder = Path(self._files).resolve()
        if not (file := (folder / path).resolve()).is_relative_to(folder):
            raise InputError(f"the word list {path} is not inside {folder}")
        return file

    def named(self, name: str) -> Definition:
        """An analyzer of the settings, or a built-in one."""
        built_in = {"type": "standard" if name == "default" else name}
        return self.analyzer(self.define("analyzer", name) or built_in)

    def sides(
        self, name: str, search: str | None, quote: str | None
    ) -> tuple[Definition, Definition | None, Definition | None]:
        """The chains for documents, queries and phrases, as a field with this mapping gets them."""

        def side(given: str | None, key: str) -> Definition | None:
            if (
                given is None
                and name == "default"
                and self.define("analyzer", name + SUFFIXES[key])
            ):
                given = name + SUFFIXES[key]
            return None if given is None else self.named(given)

        return (
            self.named(name),
            side(search, "search_analyzer"),
            side(quote, "search_quote_analyzer"),
        )

    def normalizer(self, name: str) -> Definition:
        """A normalizer, as an analyzer that makes one token."""
        defined = self.define("normalizer", name)
        if defined is None and name != "lowercase":
            raise InputError(f"the settings have no normalizer {name!r}")
        steps = {"filter": ["lowercase"]} if defined is None else dict(defined)
        return self.analyzer(steps | {"type": "custom", "tokenizer": "keyword"})

    def discounts_overlaps(self, name: str) -> bool:
        """What the similarity of this name, or else the default one, says."""
        similarity = self._similarities.get(name, self._similarities.get("default", {}))
        return similarity.get("discount_overlaps") not in (False, "false")


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in settings.items():
        *parents, last = key.split(".")
        level = nested
        for parent in parents:
            level = level.setdefault(parent, {})
        if isinstance(value, Mapping):
            value = level.get(last, {}) | _nested(value)
        level[last] = value
    return nested


class SettingsWriter:
    """Gathers analyzers, naming each distinct component once."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.analysis: dict[str, dict[str, Any]] = {}
        # A server refuses n-grams and shingles of many sizes unless the index allows them.
        self.limits: dict[str, int] = {}

    def add(self, name: str, definition: Definition) -> None:
        """Defines an analyzer."""
        if definition["type"] == "custom":
            definition = definition | {
                "char_filter": [
                    self._name("char_filter", one) for one in definition["char_filter"]
                ],
                "tokenizer": self._name("tokenizer", definition["tokenizer"]),
                "filter": [self._name("filter", one) for one in definition["filter"]],
            }
        self.analysis.setdefault("analyzer", {})[name] = definition

    def _name(self, kind: str, step: Step) -> str:
        if isinstance(step, str):
            return step
        if step["type"] == "multiplexer":
            branches = [[self._name(kind, one) for one in branch] for branch in step["filters"]]
            step = step | {"filters": list(map(", ".join, branches))}
        elif "synonym_analyzer" in step:
            step = step | {"synonym_analyzer": step["synonym_analyzer"]["type"]}
        elif step["type"] == "ngram":
            spread = int(step.get("max_gram", 2)) - int(step.get("min_gram", 1))
            self._allow("max_ngram_diff", spread, 1)
        elif step["type"] == "shingle":
            spread = int(step.get("max_shingle_size", 2)) - int(step.get("min_shingle_size", 2))
            self._allow("max_shingle_diff", spread + 1, 3)
        defined = self.analysis.setdefault(kind, {})
        for name, other in defined.items():
            if other == step:
                return name
        defined[name := f"{self._prefix}_{step['type']}_{len(defined) + 1}"] = step
        return name

    def _allow(self, limit: str, needed: int, default: int) -> None:
        if needed > self.limits.get(limit, default):
            self.limits[limit] = needed
