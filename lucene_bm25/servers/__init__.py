"""Elasticsearch and OpenSearch: connections, what an exported index holds, and reading it."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from ..analysis import AnalyzerLike, Tokenizer
from ..documents import Document
from ..errors import InputError
from ..scoring import Scoring
from ..storage.settings import Fields
from .addresses import split_index_url
from .client import Client
from .remote import ServerIndex

__all__ = ["ServerIndex", "connect", "taken_over"]


def connect(
    server: Any, name: str | None = None, *, tokenizer: Tokenizer | None = None
) -> ServerIndex:
    """Open an index on Elasticsearch or OpenSearch, to read only.

    `server` is a URL, a list of the URLs of a cluster's nodes, or an official client, which can
    use any kind of login. Without `name`, the URL ends in /NAME. An index that was built with a
    Python `tokenizer` needs that function again.
    """
    if name is None:
        if not isinstance(server, str):
            raise InputError("name the server's index too")
        server, name = split_index_url(server)
    return ServerIndex(Client(server), name, tokenizer)


def taken_over(
    source: ServerIndex | str,
    analyzer: AnalyzerLike | None,
    scoring: Scoring | str | None,
    fields: Fields | None,
) -> tuple[Iterator[Document], AnalyzerLike | None, Scoring | str, Fields | None]:
    """The same arguments of `Index.build`, with what was not given taken from the server."""
    with ExitStack() as stack:
        index = stack.enter_context(connect(source)) if isinstance(source, str) else source
        documents, taken = index.as_source()
        connections = stack.pop_all()

    def read() -> Iterator[Document]:
        with connections:
            yield from documents

    theirs = taken.get("fields", {})
    if fields is None and theirs:
        fields = list(theirs)
    if analyzer is None:
        # Any of the server's analyzers serves for a field that it does not have.
        analyzer = taken.get("analyzer") or next(iter(theirs.values()))
        if fields is not None:
            names = [fields] if isinstance(fields, str) else fields
            given = names if isinstance(names, Mapping) else dict.fromkeys(names)
            fields = {name: own or theirs.get(name) for name, own in given.items()}
    return read(), analyzer, scoring or taken["scoring"], fields
