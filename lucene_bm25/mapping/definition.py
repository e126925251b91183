"""What a copy remembers of a server's index, and how its documents stand for `_source`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from ..analysis import Analyzer
from ..documents import Document
from ..errors import InputError, UnsupportedError
from ..scoring import Scoring
from . import dates, values
from .fields import KEYWORD_ANALYZER, Field, read_fields
from .similarities import Similarity, read_similarity

# The field that a hit shows as its text; failing these, the first.
_MAIN_TEXT = ("text", "contents", "content", "body")
# Large values that nobody filters by.
_UNFILTERED = ("knn_vector", "dense_vector", "sparse_vector", "rank_features", "binary", "object")


class ServerMapping(msgspec.Struct, frozen=True, dict=True):
    """A server's `settings` (analysis, similarity, query) and `mappings`, as it gives them.

    `scoring` is our name for what that server calls BM25. `left_out` names the fields that the
    copy does not index, though it keeps their values.
    """

    settings: dict[str, Any]
    mappings: dict[str, Any]
    scoring: str
    is_elasticsearch: bool
    left_out: list[str] = []

    @cached_property
    def fields(self) -> dict[str, Field]:
        """All fields by the names that queries use."""
        return read_fields(self.mappings, self.settings.get("analysis", {}).get("analyzer", {}))

    @cached_property
    def indexed(self) -> list[Field]:
        """The fields that a copy indexes, each once."""
        own = (field for name, field in self.fields.items() if name == field.name)
        return [field for field in own if not self.obstacle(field)]

    @cached_property
    def text_fields(self) -> dict[str, Field]:
        """The text fields by their own names, whether or not a copy can hold them."""
        return {name: f for name, f in self.fields.items() if f.is_text and name == f.name}

    @cached_property
    def by_local_name(self) -> dict[str, Field]:
        """The fields by their names in a copy."""
        return {field.local: field for field in self.fields.values()}

    def root(self, field: Field) -> Field:
        """The field that a hidden one is made from, or else the field itself."""
        return self.fields[field.parent] if field.parent else field

    def obstacle(self, field: Field) -> str:
        """Why the copy cannot search a field, or nothing."""
        is_left_out = self.root(field).name in self.left_out
        return field.obstacle or ("it was left out of the copy" if is_left_out else "")

    @cached_property
    def _analyzers(self) -> dict[tuple[object, ...], Analyzer]:
        return {}

    def analyzer(self, field: Field) -> Analyzer | None:
        """A field's analyzer or normalizer, or None if it takes values whole."""
        names = field.analyzer, field.search_analyzer, field.quote_analyzer
        discounts = str(self._similarity(field).get("discount_overlaps", True)).lower() == "true"
        key = field.kind, *names, discounts
        if field.analyzer == KEYWORD_ANALYZER:
            return None
        if key not in self._analyzers:
            self._analyzers[key] = (
                Analyzer.from_normalizer(self.settings, field.analyzer)
                if field.kind == "keyword"
                else Analyzer.from_settings(
                    self.settings,
                    field.analyzer,
                    search=field.search_analyzer,
                    quote=field.quote_analyzer,
                    discount_overlaps=discounts,
                )
            )
        return self._analyzers[key]

    def _similarity(self, field: Field) -> Mapping[str, Any]:
        name = field.options.get("similarity") or "default"
        built_in = {"type": "BM25" if name == "default" else name}
        definition: Mapping[str, Any] = self.settings.get("similarity", {}).get(name, built_in)
        return definition

    def similarity(self, field: Field) -> Similarity:
        """How a field is scored, or an `UnsupportedError`."""
        return read_similarity(self._similarity(field), self.scoring)

    @cached_property
    def default_scoring(self) -> Scoring:
        """That of a copy: the BM25 of its main text, or else the server's default."""
        for field in [self.main, *self.indexed]:
            if field and field.is_text and (similarity := self.similarity(field)).is_bm25:
                return Scoring(similarity.name, *similarity.parameters)
        return Scoring(self.scoring)

    def similarities(self, usual: Similarity) -> dict[str, Similarity]:
        """By a copy's field, with the index's default under ""; nothing if all are the `usual`."""
        found = {
            field.local: Similarity("boolean")
            if field.is_text and self.has_constant_terms(field)
            else self.similarity(field)
            for field in self.indexed
            if field.kind in ("text", "keyword", "boolean")
        }
        with suppress(UnsupportedError):
            found[""] = self.similarity(Field("", "text", "text", (), {}))
        return found if set(found.values()) != {usual} else {}

    def has_constant_terms(self, field: Field) -> bool:
        """Whether a term scores 1 wherever it is found."""
        if field.type == "keyword" and self.scoring == "lucene":  # which is OpenSearch 3
            return not field.options.get("use_similarity")
        return field.type in ("match_only_text", "constant_keyword") and not field.parent

    @cached_property
    def main(self) -> Field | None:
        """The field that a hit shows as its text."""
        fields = {f.name: f for f in self.indexed if f.is_text and f.name == f.sources[0]}
        order = (*_MAIN_TEXT, *sorted(fields, key=lambda name: name == "title"))
        return next((fields[name] for name in order if name in fields), None)

    @cached_property
    def keys(self) -> list[str]:
        """The keys of a record that keep their names, and are not taken for its id or text."""
        return [key for key in self.mappings.get("properties", ()) if key != "id"]

    def document(self, id: str | None, source: Mapping[str, Any]) -> Document:
        """The title and the main text where they are plain strings, and the rest as metadata."""
        rest, main, title = dict(source), self.main, ""
        if not (main and main.name == "title") and isinstance(rest.get("title"), str):
            title = rest["title"] and rest.pop("title")
        text = self._shown_text(source)
        if main and text and len(main.sources) == 1 and isinstance(rest.get(main.name), str):
            del rest[main.name]
        return Document(id, text, title, rest)

    def source(self, document: Document) -> dict[str, Any]:
        """The `_source` that a document stands for."""
        parts = {"title": document.title} if document.title else {}
        if document.text and document.text != self._shown_text(parts | document.metadata):
            name = self.main.name if self.main else "text"
            parts["text" if name in document.metadata else name] = document.text
        return parts | document.metadata

    def _shown_text(self, source: Mapping[str, Any]) -> str:
        return "\n".join(self.texts(source, self.main)) if self.main else ""

    def texts(self, source: Mapping[str, Any], field: Field) -> list[str]:
        """The values of one text field."""
        if len(field.sources) == 1 and type(text := source.get(field.sources[0])) is str:
            return [text]
        found = values.leaves(source)
        return [values.as_text(v) for path, v in found if path in field.sources and v is not None]

    @cached_property
    def _fields_by_source(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for field in self.indexed:
            for path in field.sources:
                found.setdefault(path, []).append(field)
        return found

    @cached_property
    def _unfiltered(self) -> tuple[str, ...]:
        return tuple(f"{f.name}." for f in self.fields.values() if f.type in _UNFILTERED)

    def typed(self, source: Mapping[str, Any]) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
        """A document's values by indexed field, and by dotted key those for filters and sorting."""
        indexed: dict[str, list[Any]] = {}
        filtered: dict[str, list[Any]] = {}
        for path, value in values.leaves(source):
            fields = self._fields_by_source.get(path, ())
            for field in fields:
                try:
                    own = values.typed(field, value)
                except ValueError as error:
                    raise InputError(f"{field.name!r} is a {field.type} field: {error}") from None
                if own is not None:
                    indexed.setdefault(field.name, []).append(own)
                if field.kind == "date" and isinstance(own, int):
                    own = dates.as_datetime(own)  # type: ignore[assignment]
                if field.kind != "text":
                    filtered.setdefault(field.name, []).append(own)
            is_typed = any(field.name == path and field.kind != "text" for field in fields)
            if not is_typed and not f"{path}.".startswith(self._unfiltered):
                filtered.setdefault(path, []).append(value)
        return indexed, filtered

    def without(self, names: Iterable[str]) -> "ServerMapping":
        """The same, with these fields left out too."""
        return msgspec.structs.replace(self, left_out=sorted({*self.left_out, *names}))
