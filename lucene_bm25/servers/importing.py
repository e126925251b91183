"""A server's index as the input of `Index.build`."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from ..analysis import AnalyzerLike
from ..documents import Document
from ..errors import InputError, ServerError, UnsupportedError
from ..mapping import Field, ServerMapping
from ..scoring import Scoring
from ..storage.settings import CONTENTS, Fields
from .description import Described


class Copy(NamedTuple):
    """The documents, and the arguments of `Index.build` that give them the server's scores."""

    documents: Iterator[Document]
    fields: dict[str, AnalyzerLike]
    scoring: Scoring
    mapping: ServerMapping | None


def exported_document(id: str, source: dict[str, Any]) -> Document:
    """A document from the `_source` of an index that we exported."""
    given = {key: value for key, value in source.items() if value is not None}
    try:
        return msgspec.convert(given | {"id": id}, Document)
    except msgspec.ValidationError as error:
        raise ServerError(f"document {id!r} on the server is not in our form: {error}") from None


def copy_of(
    index: Described,
    analyzer: AnalyzerLike | None,
    fields: Fields | None,
    ids: Iterable[str] | None = None,
) -> Copy:
    """`analyzer` stands in for the server's, and `fields` are the text fields to index.

    With `ids`, the copy has only those documents.
    """
    if not index.mapping.get("_source", {}).get("enabled", True):
        raise UnsupportedError(f"{index.name!r} keeps no _source, so its text cannot be read")
    names = [fields] if isinstance(fields, str) else fields
    chosen = names if names is None or isinstance(names, Mapping) else dict.fromkeys(names)
    if index.layout is None:
        mapping, analyzers = reproduced(index, analyzer, chosen)
        documents = _without_repeats(index, mapping, ids)
        return Copy(documents, analyzers, mapping.default_scoring, mapping)
    settings = index.layout.settings
    if settings.passages:
        warnings.warn(
            f"{index.name!r} holds passages; in the copy each is a document of its own",
            stacklevel=2,
        )
    main = settings.field_named(None)
    scoring = index.scoring(index.layout.field(main))
    if scoring is None:
        raise UnsupportedError(f"the similarity of {index.name!r} is no longer BM25")
    analyzers = {
        name: own or analyzer or settings.fields.get(name, settings.fields[main])
        for name, own in (dict.fromkeys(settings.fields) if chosen is None else chosen).items()
    }
    return Copy(
        (exported_document(*found) for found in index.sources_of(ids)), analyzers, scoring, None
    )


def reproduced(
    index: Described,
    analyzer: AnalyzerLike | None = None,
    chosen: Mapping[str, AnalyzerLike | None] | None = None,
) -> tuple[ServerMapping, dict[str, AnalyzerLike]]:
    """The mapping of a copy, and the analyzer of each of its text fields.

    A field that cannot be reproduced is refused, unless it is not among the `chosen` ones.
    """
    mapping = index.definition
    if not mapping.text_fields:
        raise UnsupportedError(f"{index.name!r} has no text field")
    wanted = dict.fromkeys(mapping.text_fields) if chosen is None else _named(index, chosen)
    analyzers: dict[str, AnalyzerLike] = {}
    left_out, refused = [], {}
    for name, field in mapping.fields.items():
        if name != field.name or field.parent or (field.obstacle and not field.is_text):
            continue
        own = wanted.get(name) or analyzer if field.is_text else None
        if field.is_text and name not in wanted:
            left_out.append(name)
        elif reason := _obstacle(index, field, has_analyzer=own is not None):
            left_out.append(name)
            if field.is_text or chosen is None:
                refused[name] = reason
        elif field.is_text:
            analyzers[field.local] = own or mapping.analyzer(field)  # type: ignore[assignment]
    if refused:
        reasons = "; ".join(f"the field {name!r}, as {why}" for name, why in refused.items())
        rest = [name for name in wanted if name not in refused]
        way_out = f". To copy it without, pass fields={rest}" if rest else ""
        raise UnsupportedError(f"a copy of {index.name!r} cannot reproduce {reasons}{way_out}")
    if not analyzers:
        raise InputError("fields must name at least one field")
    return mapping.without(left_out), analyzers


def _named(
    index: Described, chosen: Mapping[str, AnalyzerLike | None]
) -> dict[str, AnalyzerLike | None]:
    fields = index.definition.text_fields
    names = {field.local: name for name, field in fields.items()} | {name: name for name in fields}
    if len(fields) == 1:
        names.setdefault(CONTENTS, *fields)
    if unknown := [name for name in chosen if name not in names]:
        raise InputError(f"{index.name!r} has no text field {unknown[0]!r}, only {list(fields)}")
    return {names[name]: own for name, own in chosen.items()}


def _obstacle(index: Described, field: Field, has_analyzer: bool) -> str:
    def traits(mapping: ServerMapping) -> object:
        own = mapping.fields[field.name]
        options = {key: value for key, value in own.options.items() if key != "fields"}
        analyzer = None if has_analyzer else mapping.analyzer(own)
        similarity = mapping.similarity(own) if own.kind in ("text", "keyword") else None
        return options, own.sources, analyzer, similarity

    if field.obstacle:
        return field.obstacle
    if field.analyzer != field.search_analyzer == "_whitespace" and "normalizer" in field.options:
        return "it has both a normalizer and split_queries_on_whitespace"
    try:
        joined = traits(index.definition)
        for part in index.parts[1:]:
            if field.name in part.definition.fields and traits(part.definition) != joined:
                return f"{part.name!r} maps it differently from the other indexes"
    except (UnsupportedError, InputError) as error:
        return str(error)
    return ""


def _without_repeats(
    index: Described, mapping: ServerMapping, ids: Iterable[str] | None
) -> Iterator[Document]:
    seen: set[str] = set()
    for id, source in index.sources_of(ids):
        if len(index.parts) > 1:
            if id in seen:
                raise UnsupportedError(
                    f"several indexes of {index.name!r} hold the id {id!r}, and a copy holds an id"
                    " once; copy them one by one"
                )
            seen.add(id)
        yield mapping.document(id, source)
