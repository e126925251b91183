"""Writing the shards of an OpenSearch snapshot."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .. import CURRENT, Handle


class Rows(NamedTuple):
    """Columns of consecutive documents, as a server indexes them."""

    ids: list[str]
    sources: list[bytes]  # each one line of JSON
    tokens: dict[str, list[str]]  # by the server's field, with spaces between
    values: list[list[Any]] | None  # of metadata, as [field, value, field, value, ...]
    stored: object = None  # by the server's field, each document's texts
    texts: object = ()  # the fields of `Columns.pack`


def routing_shards(shards: int) -> int:
    """The size of the hash space that OpenSearch divides among this many shards."""
    return shards << max(1, 10 - (shards - 1).bit_length())


def open_shards(
    folders: Sequence[Path], analyzed: dict[str, str], positions: bool, first: int, threads: int
) -> Handle:
    """Begin a shard in each folder, whose documents get sequence numbers from `first` on.

    `analyzed` has the server's names for the fields that arrive as text.
    """
    number = CURRENT.call(
        "shards.open",
        folders=folders,
        routing_shards=routing_shards(len(folders)),
        analyzed=analyzed,
        first_sequence_number=first,
        positions=positions,
        threads=threads,
    )
    return Handle(CURRENT, number)


def add(shards: Handle, rows: Rows) -> None:
    """Add each document to the shard that its id belongs to."""
    CURRENT.call("shards.add", shards=shards.number, **rows._asdict())


def finish(shards: Handle) -> str:
    """Commit the shards. Returns the version of Lucene that wrote them."""
    return str(CURRENT.call_interruptibly("shards.finish", shards=shards.number))


def route(ids: Sequence[str], shards: int) -> memoryview:
    """The shard that each id belongs to."""
    routes = CURRENT.call(
        "shards.route", ids=ids, shards=shards, routing_shards=routing_shards(shards)
    )
    return memoryview(routes).cast("i")


def join(folder: Path, parts: Sequence[Path]) -> str:
    """Copy parts, whose sequence numbers follow on, into one shard. Returns as `finish` does."""
    return str(CURRENT.call("shards.join", folder=folder, parts=parts))


def smile(json: bytes) -> bytes:
    """JSON in the binary form that a repository's files have."""
    return base64.b64decode(CURRENT.call("shards.smile", json=json.decode()))
