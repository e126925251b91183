"""The `_bulk` route into a server: sent to it, or written to files."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..documents import Document
from ..errors import ServerError
from ..servers.client import PAUSES, TOO_MANY_REQUESTS, Client, describe
from .pages import checked_ids

# An id, and its document as one line of JSON.
Row = tuple[str, bytes]

REQUEST_BYTES = 2_000_000
FILE_BYTES = 9_000_000  # managed services take requests of 10 MB
_REQUESTS_AT_ONCE = 4
_CREATED, _ALREADY_THERE = 201, 409


class Form(NamedTuple):
    """How an index goes through `_bulk`."""

    fields: dict[str, str]  # the server's name for each of our text fields
    compared: list[str]  # those whose tokens the server makes, and can show
    definition: Callable[[str | None], dict[str, Any]]  # given our name for the server's BM25
    sources: Callable[[list[Document]], list[bytes]]

    def rows(self, pages: Iterable[list[Document]]) -> Iterator[Row]:
        """The documents of all pages."""
        for page in pages:
            yield from zip(checked_ids(page), self.sources(page), strict=True)


def write_files(folder: Path, definition: dict[str, Any], sources: Iterable[Row]) -> None:
    """Write the body that creates the index, and the bodies that fill it."""
    (folder / "index.json").write_bytes(
        msgspec.json.format(msgspec.json.encode(definition)) + b"\n"
    )
    for number, chunk in enumerate(chunks(sources, FILE_BYTES)):
        (folder / f"bulk-{number:05}.ndjson").write_bytes(_body("index", chunk))


def fill(client: Client, name: str, sources: Iterable[Row]) -> None:
    """Send documents to an empty index, and see that all of them can be found."""
    sent = 0
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        for chunk in chunks(sources, REQUEST_BYTES):
            if len(pending) == _REQUESTS_AT_ONCE:
                pending.popleft().result()
            pending.append(pool.submit(_send, client, name, chunk))
            sent += len(chunk)
        for request in pending:
            request.result()
    refreshed = client.request("POST", name, "_refresh")
    if refreshed["_shards"]["failed"]:  # its total includes replicas that have no node
        client.whole(refreshed)
    held = client.whole(client.request("GET", name, "_count"))["count"]
    if held != sent:
        raise ServerError(f"{client.label} holds {held:,} documents of the {sent:,} that it took")


def _send(client: Client, name: str, chunk: list[Row]) -> None:
    """Send documents until the server has them all."""
    for pause in (0, *PAUSES):
        time.sleep(pause)
        # With "create", a request that the client repeats leaves no deleted copies to skew scores.
        answer = client.request(
            "POST",
            name,
            "_bulk",
            body=_body("create", chunk),
            filter_path="items.*.status,**.error",
        )
        busy = []
        for source, item in zip(chunk, answer["items"], strict=True):
            outcome = item["create"]
            if outcome["status"] == TOO_MANY_REQUESTS:
                busy.append(source)
                fault = outcome.get("error")
            elif outcome["status"] not in (_CREATED, _ALREADY_THERE):
                raise ServerError(
                    f"{client.label} rejected document {source[0]!r}:"
                    f" {describe(outcome.get('error'))}"
                )
        if not busy:
            return
        chunk = busy
    raise ServerError(f"{client.label} kept turning documents away with 429: {describe(fault)}")


def chunks(sources: Iterable[Row], limit: int) -> Iterator[list[Row]]:
    """Groups of at most `limit` bytes, or else of one document."""
    chunk: list[Row] = []
    size = 0
    for id, source in sources:
        length = len(source) + len(id.encode()) + 24
        if chunk and size + length > limit:
            yield chunk
            chunk, size = [], 0
        chunk.append((id, source))
        size += length
    if chunk:
        yield chunk


def _body(action: str, chunk: list[Row]) -> bytes:
    encode = msgspec.json.encode
    return b"".join(b"%b\n%b\n" % (encode({action: {"_id": id}}), source) for id, source in chunk)
