"""Writes an index as a snapshot that OpenSearch restores without indexing anything."""

import base64
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import engine
from ..search.commit import Commit
from ..servers.layout import Layout
from .pages import Page
from .repository import Repository, routing_shards


def write_snapshot(
    pages: Iterable[Page],
    index: Commit | None,
    layout: Layout,
    folder: Path,
    name: str,
    definition: dict[str, Any],
    threads: int,
) -> None:
    """Fill an empty folder with a repository of one snapshot.

    Postings come from the `index` that the pages were read from, or else from their texts.
    """
    shards, settings = definition["settings"]["index"]["number_of_shards"], layout.settings
    repository = Repository(folder, name, shards, _smile)
    number = engine.call(
        "shards.open",
        folders=repository.shard_folders,
        routing_shards=routing_shards(shards),
        grafted={
            own: layout.field(own) for own in settings.fields if own not in layout.pretokenized
        },
        positions=settings.positions,
        threads=threads,
    )
    writer = engine.Handle(engine.CURRENT, number)
    try:
        # The engine writes one page while the next is prepared.
        with ThreadPoolExecutor(1) as pool:
            writing = None
            for page in pages:
                if writing:
                    writing.result()
                writing = pool.submit(engine.call, "shards.add", shards=number, **page._asdict())
            if writing:
                writing.result()
        lucene_version = engine.CURRENT.call_interruptibly(
            "shards.finish", shards=number, index=index and index.handle.number
        )
    finally:
        writer.release()
    repository.describe(definition, lucene_version)


def _smile(json: bytes) -> bytes:
    return base64.b64decode(engine.call("shards.smile", json=json.decode()))
