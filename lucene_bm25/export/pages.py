"""Documents, page by page, as a server stores and indexes them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec

from ..analysis import Analyzer
from ..documents import Batch, Document, Passage
from ..engine.operations.shards import Rows
from ..errors import UnsupportedError
from ..progress import progress
from ..search.commit import Commit
from ..search.whole import pages
from ..servers.layout import WHOLE_AND_PARTS, Layout, joined
from ..storage import metadata
from ..storage.passages import Place
from ..storage.settings import field_texts
from .options import cannot_analyze

_ID_BYTES = 512  # the servers' limit
encode = msgspec.json.Encoder(enc_hook=metadata.plain).encode


class _ServerSource(msgspec.Struct, omit_defaults=True, gc=False):
    """A `_source`. The server copies the title and the text to `contents` in this order."""

    id: str | None
    title: str = ""
    text: str = ""
    metadata: dict[str, Any] = {}
    tokens: list[str] | None = None
    passage: Passage | None = None
    fields: dict[str, Any] | None = None
    analyzed: dict[str, Any] | None = None
    filters: dict[str, Any] | None = None


class _StoredPassage(Document):
    """With the text around it, from which a server's client can put its document together."""

    passage: Place | None = None


_decode_passage = msgspec.json.Decoder(_StoredPassage).decode


def stored_documents(commit: Commit) -> Iterator[list[Document]]:
    """All the documents of an index, in Lucene's order."""
    with progress("documents", commit.size) as report:
        done = 0
        for ids, stored in pages(commit, None, True):
            if ids:
                is_split = commit.settings.passages
                yield (
                    list(map(_decode_passage, stored))
                    if is_split
                    else commit.documents(ids, stored)
                )
                report(done := done + len(ids))


def by_id(documents: list[Document]) -> Batch:
    """A batch whose errors name a document by its id."""
    return Batch(documents, lambda place: f"document {documents[place].id!r}")


def checked_ids(documents: list[Document]) -> list[str]:
    """The ids, if a server takes them."""
    ids = [str(document.id) for document in documents]
    if 4 * max(map(len, ids), default=0) > _ID_BYTES:
        for id in ids:
            if len(id.encode()) > _ID_BYTES:
                raise UnsupportedError(
                    f"servers take ids of up to {_ID_BYTES} bytes, not {id!r:.80}"
                )
    return ids


def rows_of(documents: list[Document], layout: Layout) -> Rows:
    """Documents with whatever the layout adds to them."""
    ids, tokens = checked_ids(documents), token_columns(documents, layout)
    repeated = {
        layout.field(name): [field_texts(document, name) for document in documents]
        for name in layout.analyzed
        if name not in WHOLE_AND_PARTS and name not in layout.filled_by_copying
    }
    if not (tokens or repeated or layout.settings.metadata or layout.settings.passages):
        plain = [encode(_ServerSource(d.id, d.title, d.text, d.metadata)) for d in documents]
        return Rows(ids, plain, {}, None)
    columns: dict[str, list[Any]] = {**tokens, **repeated}
    paths = [(field.split("."), column) for field, column in columns.items()]
    sources, values = [], []
    for row, one in enumerate(documents):
        added: defaultdict[str, Any] = defaultdict(dict)
        for (parent, leaf), column in paths:
            added[parent][leaf] = column[row]
        pairs: list[Any] = ["passage.parent", one.passage.parent] if one.passage else []
        for field, value in layout.metadata.values(one.metadata):
            pairs += field, value
            if field.startswith("filters."):
                added["filters"].setdefault(field.removeprefix("filters."), []).append(value)
        own = one.id, one.title, one.text, one.metadata, one.tokens, one.passage
        sources.append(encode(_ServerSource(*own, **added)))
        values.append(pairs)
    return Rows(ids, sources, tokens, values)


def token_columns(documents: list[Document], layout: Layout) -> dict[str, list[str]]:
    """The fields that are sent as our tokens, by the server's names."""
    if not layout.pretokenized:
        for document in documents:
            if document.tokens is not None:
                raise cannot_analyze(f"document {document.id!r} was given as tokens, not as text")
    return {layout.field(name): _cut(documents, name, layout) for name in layout.pretokenized}


def _cut(documents: list[Document], name: str, layout: Layout) -> list[str]:
    is_main, analyzer = name == layout.settings.field_named(None), layout.settings.fields[name]
    ready = [document.tokens if is_main else None for document in documents]
    lists = [
        layout.settings.indexed_texts(document, name) if tokens is None else []
        for document, tokens in zip(documents, ready, strict=True)
    ]
    texts = list(chain.from_iterable(lists))
    if analyzer.name == "chain" and analyzer.discount_overlaps:
        _check_unstacked(analyzer, texts)
    cut = iter(analyzer.analyze_many(texts))
    return [
        joined(list(chain.from_iterable(islice(cut, len(own)))) if tokens is None else tokens)
        for own, tokens in zip(lists, ready, strict=True)
    ]


def _check_unstacked(analyzer: Analyzer, texts: list[str]) -> None:
    for tokens in map(analyzer.tokens, texts):
        if len({token.position for token in tokens}) < len(tokens):
            raise UnsupportedError(
                "this analyzer stacks tokens and leaves them out of a document's length, which"
                " tokens with spaces between cannot say; export without pretokenize, or build with"
                " discount_overlaps=False"
            )
