"""A document with some of its keys changed."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from ..documents import Document, as_id
from ..errors import InputError
from ..inputs import read_corpus
from ..inputs.roles import DOCUMENT, simplified
from ..search.whole import documents_by_id
from ..storage.metadata import with_parents
from ..storage.settings import Settings
from .transaction import Transaction

_OPERATORS = ("$set", "$unset", "$inc", "$push", "$pull")  # MongoDB's, as our filters resemble its


def update(transaction: Transaction, id: str, changes: object, remove: object) -> Document:
    """Reads the document under the transaction's lock, and adds it again with the changes."""
    if not isinstance(changes, Mapping | None):
        raise InputError(f'changes are a dict such as {{"price": 99}}, not {changes!r:.80}')
    if isinstance(remove, Mapping) or not isinstance(remove, Iterable):
        raise InputError(f"remove takes a key or a list of keys, not {remove!r:.80}")
    state, settings = transaction.uncommitted(id), transaction.settings
    state.require_text("update")
    document = documents_by_id(state, [id]).get(id)
    if document is None or document.passage:
        raise InputError(f"the index has no document {id!r}" + ", only a passage" * bool(document))
    keys = [remove] if isinstance(remove, str) else list(remove)
    (batch,) = read_corpus([_changed(document, changes or {}, keys, settings)]).batches()
    transaction.add([batch._replace(locate=lambda _: f"document {id!r}")])
    return batch.documents[0]


def _changed(
    document: Document, changes: Mapping[str, Any], remove: Iterable[str], settings: Settings
) -> Document:
    """Changes the document's metadata in place. A dotted key reaches into nested metadata."""
    parts: dict[str, Any] = {}
    main = settings.mapping and settings.mapping.main
    if main and main.name != "text" and main.name in (*changes, *remove):
        parts["text"] = ""  # a copy's text only shows that key
    for key, value in changes.items():
        if key == "metadata" and isinstance(value, Mapping):
            for inner, inner_value in value.items():
                _set(document.metadata, inner, inner_value)
        elif part := _part_named(key, settings):
            parts[part] = value
        elif isinstance(value, Mapping) and any(inner in _OPERATORS for inner in value):
            raise InputError(f"update takes no operators: give the new value of {key!r} itself")
        else:
            _set(document.metadata, key, value)
    for key in remove:
        if part := _part_named(key, settings):
            raise InputError(f"only metadata can be removed, and {key!r} is the document's {part}")
        holder, last = _find(document.metadata, key)
        holder.pop(last, None)
    if as_id(parts.pop("id", document.id)) != document.id:
        raise InputError("update cannot change an id: add the document anew and delete the old one")
    if document.tokens is not None and "tokens" not in parts and parts.keys() & {"text", "title"}:
        raise InputError(
            f"{document.id!r} is indexed by its ready tokens, so give 'tokens' with the new text"
        )
    return msgspec.structs.replace(document, **parts)


def _part_named(key: object, settings: Settings) -> str | None:
    """The part of a document that a key stands for; None for metadata."""
    if not isinstance(key, str):
        raise InputError(f"a key is a string, not {key!r:.80}")
    name = simplified(key)
    for part, column in settings.columns.items():
        if name and isinstance(column, str) and name == simplified(column):
            return part
        joined = column.split("+") if isinstance(column, str) else column
        sources = {simplified(source) for one in joined for source in with_parents(one.strip())}
        if name and name != part and name in sources:
            raise InputError(
                f"the {part} was made from {key!r} and others; give the whole {part!r}"
            )
    if key in DOCUMENT:  # as in `add`, it is metadata if another column has its role
        return None if key in settings.columns and key in settings.metadata else key
    if key in settings.metadata or key in settings.fields:
        return None
    for part, names in DOCUMENT.items():
        if name in map(simplified, names):
            raise InputError(
                f"{key!r} could be the document's {part} or new metadata; write {{{part!r}: ...}}"
                f" or {{'metadata': {{{key!r}: ...}}}}"
            )
    return key if key in ("tokens", "vector") else None


def _set(metadata: dict[str, Any], key: object, value: object) -> None:
    if not isinstance(key, str):
        raise InputError(f"a key is a string, not {key!r:.80}")
    if key.startswith("$") and key not in metadata:
        raise InputError(
            f'update takes no operators such as {key!r}: give the keys, as in {{"price": 99}}, and'
            " remove= for those to take away"
        )
    holder, last = _find(metadata, key)
    holder[last] = value


def _find(metadata: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """The dict that holds a dotted key, or would, and the key there."""
    first, dot, rest = key.partition(".")
    if key in metadata or not dot:
        return metadata, key
    inner = metadata.get(first)
    if isinstance(inner, list) and inner:
        raise InputError(f"{first!r} is a list, so {key!r} names no one value; give the whole list")
    return _find(inner, rest) if isinstance(inner, dict) else (metadata, key)
