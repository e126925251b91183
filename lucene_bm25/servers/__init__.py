"""Elasticsearch and OpenSearch: connections, what an exported index holds, and reading it."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ..analysis import AnalyzerLike, Tokenizer
from ..documents import Document
from ..errors import InputError
from ..storage.settings import Fields
from .addresses import split_index_url
from .client import Client
from .importing import Copy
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
    source: ServerIndex | str, analyzer: AnalyzerLike | None, fields: Fields | None
) -> Copy:
    """A server's index for `Index.build`."""
    with ExitStack() as stack:
        index = stack.enter_context(connect(source)) if isinstance(source, str) else source
        copy = index.as_source(analyzer, fields)
        connections = stack.pop_all()

    def read() -> Iterator[Document]:
        with connections:
            yield from copy.documents

    return copy._replace(documents=read())
