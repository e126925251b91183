"""A local index's documents, page by page, as a server stores and indexes them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ..documents import Document
from ..errors import UnsupportedError
from ..progress import progress
from ..search.commit import Commit
from ..servers.layout import Layout, joined
from ..storage.settings import field_text

_ID_BYTES = 512  # the servers' limit
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Document).decode


class ReadyTokensError(Exception):
    """A document was given as tokens, which no analyzer of a server can make from its text."""


class Page(NamedTuple):
    """Columns of consecutive documents."""

    ids: list[str]
    sources: list[str]  # each one line of JSON
    tokens: dict[str, list[str]]  # by the server's field
    values: list[list[Any]] | None  # of metadata, as [field, value, field, value, ...]
    texts: object = None  # the fields of `Columns.pack`, where no index has their postings


def stored_pages(commit: Commit) -> Iterator[tuple[list[str], list[str]]]:
    """Ids, and documents as JSON, in Lucene's order."""
    start = 0
    while start is not None:
        if commit.is_ours:
            (ids, raws), start = commit.call("shards.scan", start=start)
        else:
            (ids, stored), start = commit.call("scan", start=start, load=True)
            raws = [_encode(document).decode() for document in commit.documents(ids, stored)]
        yield ids, raws


def all_metadata(commit: Commit) -> Iterator[dict[str, Any]]:
    """The metadata of every document."""
    return (_decode(raw).metadata for _, raws in stored_pages(commit) for raw in raws)


def pages(commit: Commit, layout: Layout) -> Iterator[Page]:
    """Every document. A source is the stored JSON, with whatever the layout adds to it."""
    settings, done = layout.settings, 0
    main_is_cut = settings.field_named(None) in layout.pretokenized
    with progress("documents", commit.size) as report:
        for ids, raws in stored_pages(commit):
            suspects = (raw for raw in raws if '"tokens":[' in raw)
            if not main_is_cut and any(_decode(raw).tokens is not None for raw in suspects):
                raise ReadyTokensError
            yield page_of(ids, raws, layout)
            done += len(ids)
            report(done)


def title_first(source: str) -> bytes:
    """A server copies the title and the text to `contents` in the order that it reads them."""
    members = msgspec.json.decode(source, type=dict[str, msgspec.Raw])
    return _encode({key: members[key] for key in ("id", "title") if key in members} | members)


def page_of(ids: list[str], raws: Any, layout: Layout) -> Page:
    """The page of documents that are given as JSON, in a list or packed."""
    _check_ids(ids)
    if not (layout.settings.metadata or layout.settings.passages or layout.pretokenized):
        return Page(ids, raws, {}, None)
    if isinstance(raws, msgspec.Raw):
        raws = [raw.decode() for raw in msgspec.msgpack.decode(raws)]
    return _extended(ids, raws, layout)


def _check_ids(ids: list[str]) -> None:
    if 4 * max(map(len, ids), default=0) > _ID_BYTES:
        for id in ids:
            if len(id.encode()) > _ID_BYTES:
                raise UnsupportedError(
                    f"servers take ids of up to {_ID_BYTES} bytes, not {id!r:.80}"
                )


def _extended(ids: list[str], raws: list[str], layout: Layout) -> Page:
    documents = list(map(_decode, raws))
    tokens = {layout.field(name): _cut(documents, name, layout) for name in layout.pretokenized}
    texts = tokens | {
        layout.field(name): [field_text(document, name) for document in documents]
        for name in layout.settings.fields
        if layout.field(name).startswith("fields.")
    }
    paths = [(field.split("."), column) for field, column in texts.items()]
    sources, values = [], []
    for row, (document, raw) in enumerate(zip(documents, raws, strict=True)):
        added: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for (parent, leaf), column in paths:
            added[parent][leaf] = column[row]
        pairs: list[Any] = ["passage.parent", document.passage.parent] if document.passage else []
        for field, value in layout.metadata.values(document.metadata):
            pairs += field, value
            if field.startswith("filters."):
                added["filters"].setdefault(field.removeprefix("filters."), []).append(value)
        sources.append(f"{raw[:-1]},{_encode(added)[1:].decode()}" if added else raw)
        values.append(pairs)
    return Page(ids, sources, tokens, values)


def _cut(documents: list[Document], name: str, layout: Layout) -> list[str]:
    is_main = name == layout.settings.field_named(None)
    ready = [document.tokens if is_main else None for document in documents]
    texts = [
        field_text(d, name) for d, tokens in zip(documents, ready, strict=True) if tokens is None
    ]
    cut = iter(layout.settings.fields[name].analyze_many(texts))
    return [joined(next(cut) if tokens is None else tokens) for tokens in ready]
