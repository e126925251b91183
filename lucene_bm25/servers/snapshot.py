"""Writes an index as a snapshot that OpenSearch restores without indexing anything."""

import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import engine
from ..commit import Commit
from .layout import Layout
from .pages import pages
from .repository import Repository, routing_shards


def write_snapshot(
    commit: Commit,
    layout: Layout,
    folder: Path,
    name: str,
    definition: dict[str, Any],
    threads: int,
) -> None:
    """Fill an empty folder with a repository of one snapshot."""
    shards, settings = definition["settings"]["index"]["number_of_shards"], layout.settings
    repository = Repository(folder, name, shards, _smile)
    number = engine.call(
        "shards.open",
        folders=list(map(str, repository.shard_folders)),
        routing_shards=routing_shards(shards),
        grafted={
            layout.field(own): own for own in settings.fields if own not in layout.pretokenized
        },
        positions=settings.positions,
        threads=threads,
    )
    writer = engine.Handle(engine.CURRENT, number)
    try:
        # The engine writes one page while the next is prepared.
        with ThreadPoolExecutor(1) as pool:
            writing = None
            for page in pages(commit, layout):
                if writing:
                    writing.result()
                writing = pool.submit(engine.call, "shards.add", shards=number, **page._asdict())
            if writing:
                writing.result()
        lucene_version = commit.engine.call_interruptibly(
            "shards.finish", shards=number, index=commit.handle.number
        )
    finally:
        writer.release()
    repository.describe(definition, lucene_version)


def _smile(json: bytes) -> bytes:
    return base64.b64decode(engine.call("shards.smile", json=json.decode()))
