"""Our fields and a server's, name by name, and which of them a query searches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis import Analyzer
from ..dsl import Dsl
from ..errors import InputError, UnsupportedError
from ..mapping import Field
from ..mapping.fields import AS_ON_THE_SERVER
from ..search.commit import Commit
from ..search.options import SearchOptions
from ..search.queries import Query
from ..servers.description import Described
from ..servers.layout import joined
from ..storage.settings import CONTENTS

_FIELD_IN_SYNTAX = re.compile(r"([\w.]+):")
_EXPANDING = ("prefix", "wildcard", "fuzz", "query_string")


class Asked(NamedTuple):
    """What a query searches: its texts by text field, and the other fields that it names.

    `expands` says that it may reach other terms than those of its texts.
    """

    texts: dict[str, Any]
    keys: list[str]
    expands: bool = False


class Pairing:
    """`commit` is a local index, or an empty one that has a server's text fields."""

    def __init__(
        self, commit: Commit, server: Described, named: Mapping[str, str], options: SearchOptions
    ) -> None:
        self.server, self._settings = server, commit.settings
        self._options = checked = commit.options(options)[0]
        if not checked.scoring.is_lucene or checked.scoring.k3 is not None:
            raise UnsupportedError(
                "servers have only Lucene's BM25, without k3; cross-check with scoring 'lucene' or"
                " 'elasticsearch'"
            )
        for name in named:
            self._settings.field_named(name)
        self._names = {
            name: named.get(name) or self._counterpart(name) for name in commit.settings.fields
        }
        layout = server.layout
        cut = {layout.field(name): name for name in layout.pretokenized} if layout else {}
        # For each field that the server holds as our tokens, the analyzer that made them.
        self._cut = {
            name: layout.settings.fields[cut[field]]
            for name, field in self._names.items()
            if layout and field in cut
        }

    def _counterpart(self, name: str) -> str:
        layout, fields = self.server.layout, self.server.definition.text_fields
        if layout and name in layout.settings.fields:
            return layout.field(name)
        if name == CONTENTS and name not in fields:
            filled = [own for own in fields if self.server.count({"exists": {"field": own}})]
            return (filled or [*fields])[0] if len(filled or fields) == 1 else name
        return next((field.name for field in fields.values() if field.local == name), name)

    def server_name(self, name: str) -> str:
        """The server's name for one of our text fields."""
        field, fields = self._names[name], self.server.definition.text_fields
        if field not in fields:
            raise InputError(
                f"{self.server.name!r} has no text field {field!r}, only {list(fields)}; say which"
                f" one is {name!r} with server_fields (--server-fields {name}=NAME), or build the"
                " local index with the server's fields (--fields)"
            )
        return field

    def _field(self, name: str) -> Field | None:
        definition = self.server.definition
        name = name.removesuffix(AS_ON_THE_SERVER)
        return definition.fields.get(self._names.get(name, name)) or definition.by_local_name.get(
            name
        )

    def has(self, name: str) -> bool:
        """Whether the server has one of our fields."""
        return self._field(name) is not None

    def field(self, name: str) -> Field:
        """The server's field for one of ours."""
        return self._field(name) or self.server.definition.fields[self.server_name(name)]

    def cut_by(self, name: str) -> Analyzer | None:
        """The analyzer whose tokens the server was sent in place of a field's text, if any."""
        return self._cut.get(name)

    def spelled(self, name: str, token: str) -> str:
        """One of our tokens as the server holds it."""
        return joined([token]) if name in self._cut else token

    def asked(self, query: Query) -> Asked:
        """What a query searches, by our names."""
        options = self._options
        if isinstance(query, Dsl):
            return self._in_clause(query.clause)
        expands = bool(options.syntax) or bool({"prefix", "fuzzy"} & set(options.asked))
        names = list(options.weights)
        if isinstance(query, str) and options.syntax:
            names += [name for name in _FIELD_IN_SYNTAX.findall(query) if name in self._names]
        text = [query] if isinstance(query, str) else tuple(query or ())
        return Asked(dict.fromkeys(names, text), [], expands)

    def _in_clause(self, clause: Any) -> Asked:
        texts: dict[str, list[str]] = {}
        keys: dict[str, None] = {}
        mapping = self._settings.mapping
        for pattern, text in _mentions(clause, ["*"]):
            fits = re.compile(".*".join(map(re.escape, pattern.partition("^")[0].split("*"))))
            for field in self.server.definition.fields.values():
                root = self.server.definition.root(field)
                ours = next((own for own, name in self._names.items() if name == root.name), None)
                if not fits.fullmatch(field.name):
                    continue
                if ours:
                    texts.setdefault(ours, []).extend([] if text is None else [text])
                elif "*" not in pattern and (not mapping or field.local in mapping.by_local_name):
                    keys[field.local] = None
        expands = any(word in str(clause) for word in _EXPANDING) or not all(texts.values())
        return Asked(texts, [] if self.server.layout else list(keys), expands)


def _mentions(value: Any, default: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """The names or patterns that may be fields of a clause, each with any text for it.

    It reads any clause, as two servers may be compared on those that we cannot run.
    """
    if isinstance(value, list):
        for item in value:
            yield from _mentions(item, default)
    if not isinstance(value, dict):
        return
    for key, inner in value.items():
        if not isinstance(inner, dict):
            yield from [(inner, None)] if key == "field" and isinstance(inner, str) else []
            yield key, None
        elif key in ("multi_match", "combined_fields", "query_string", "simple_query_string"):
            text = str(inner.get("query", ""))
            names = inner.get("fields") or inner.get("default_field") or default
            names = [names] if isinstance(names, str) else list(names)
            names += _FIELD_IN_SYNTAX.findall(text) if key == "query_string" else []
            yield from ((name, text) for name in names)
        elif key.startswith("match"):
            for name, own in inner.items():
                yield name, str(own.get("query", "") if isinstance(own, dict) else own)
        else:
            yield key, None
        yield from _mentions(inner, default)
