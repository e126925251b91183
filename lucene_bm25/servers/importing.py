"""A server's index as the input of `Index.build`."""

import warnings
from collections.abc import Iterator
from typing import Any

import msgspec

from ..analysis import Analyzer
from ..documents import Document
from ..errors import InputError, ServerError, UnsupportedError
from ..scoring import Scoring
from ..storage.settings import CONTENTS
from .client import native_scoring
from .description import Described

Source = tuple[Iterator[Document], dict[str, Any]]

# Names that mean something else in a local index.
_RESERVED = (CONTENTS, "id", "raw", "parent")
# The field that a hit shows as its text; failing these, the longest.
_MAIN_TEXT = (CONTENTS, "text", "body", "content")


def exported_document(id: str, source: dict[str, Any]) -> Document:
    """A document from the `_source` of an index that we exported."""
    given = {key: value for key, value in source.items() if value is not None}
    try:
        return msgspec.convert(given | {"id": id}, Document)
    except msgspec.ValidationError as error:
        raise ServerError(f"document {id!r} on the server is not in our form: {error}") from None


def as_source(index: Described) -> Source:
    """The documents, and the options of `Index.build` that give the server's scores."""
    stored = index.mapping.get("_source", {})
    if not stored.get("enabled", True):
        raise UnsupportedError(f"{index.name!r} keeps no _source, so its text cannot be read")
    if stored.get("includes") or stored.get("excludes"):
        _warn(f"{index.name!r} keeps only a part of each _source, so text may be missing")
    if layout := index.layout:
        if layout.settings.passages:
            _warn(f"{index.name!r} holds passages; in the copy each is a document of its own")
        options: dict[str, Any] = {
            "fields": dict(layout.settings.fields),
            "scoring": _scoring(index, [layout.field(name) for name in layout.settings.fields]),
        }
        documents = (exported_document(*found) for found in index.sources())
    else:
        names = _local_names(index)
        options = {
            "fields": {name: _analyzer(index, field) for field, name in names.items()},
            "scoring": _scoring(index, list(names)),
        }
        documents = (_document(index, names, *found) for found in index.sources())
    if list(options["fields"]) == [CONTENTS]:
        options["analyzer"] = options.pop("fields")[CONTENTS]
    return documents, options


def _local_names(index: Described) -> dict[str, str]:
    """Our name for each of the server's text fields that holds any text."""
    fields = index.filled_text_fields()
    if not index.text_fields:
        raise UnsupportedError(f"{index.name!r} has no text field")
    if len(fields) <= 1:
        return {(fields or list(index.text_fields))[0]: CONTENTS}
    return {field: local_name(field) for field in fields}


def local_name(field: str) -> str:
    """Our name for one of a server's several text fields."""
    is_reserved = field in _RESERVED or field.startswith(("meta.", "length."))
    return f"server_{field}" if is_reserved else field


def _document(index: Described, names: dict[str, str], id: str, source: dict[str, Any]) -> Document:
    texts = {name: "\n".join(index.texts(source, field)) for field, name in names.items()}
    metadata = dict(source)
    for field, name in names.items():
        paths = index.text_fields[field].sources
        if name in (CONTENTS, "title", "text"):
            metadata = {key: value for key, value in metadata.items() if key not in paths}
        elif paths != [name] or (texts[name] and name not in source):
            metadata[name] = texts[name]
    title = texts.pop("title", "")
    main = next((texts[name] for name in _MAIN_TEXT if name in texts), None)
    return Document(id, max(texts.values(), key=len) if main is None else main, title, metadata)


def _analyzer(index: Described, field: str) -> Analyzer:
    name, searching = index.text_fields[field].analyzer, index.text_fields[field].search_analyzer
    if searching != name:
        _warn(f"the server cuts queries on {field!r} with {searching!r}; we cut them like the text")
    definition = index.analyzers.get(name, {"type": name})
    try:
        analyzer = Analyzer(definition["type"]) if list(definition) == ["type"] else None
    except (InputError, UnsupportedError):
        analyzer = None
    if analyzer and analyzer.server_name == definition["type"]:
        return analyzer
    _warn(
        f"the server's analyzer {name!r} of {field!r} has no equal here, so scores will differ;"
        " 'standard' is used unless you name another"
    )
    return Analyzer("standard")


def _scoring(index: Described, fields: list[str]) -> Scoring:
    first, *others = map(index.scoring, fields)
    if first is None:
        kind = index.similarity(fields[0])["type"]
        _warn(f"the server's {kind} similarity has no equal here; BM25 is used")
    elif any(other != first for other in others):
        _warn(f"the server's fields differ in similarity; all get that of {fields[0]!r}")
    return first or Scoring(native_scoring(index.settings))


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
