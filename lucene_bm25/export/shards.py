"""Writes documents as shards that OpenSearch restores without indexing anything."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..documents import Batch, Document
from ..engine.operations import shards
from ..errors import InputError
from ..servers.addresses import is_url
from ..servers.layout import Layout
from ..storage.folders import as_path
from ..storage.settings import CONTENTS, field_texts
from ..writing.columns import preparing
from .additions import check_for_snapshot
from .definition import definition_of
from .options import ExportOptions, cannot_analyze
from .pages import rows_of
from .repository import Repository
from .staging import check_replaceable, staged

# Our name for the BM25 of the servers that take a snapshot.
NATIVE = "lucene"


def snapshot_folder(target: object, options: ExportOptions) -> Path:
    """The folder to write to, once nothing is known to stand in the way."""
    if not isinstance(target, str | PathLike) or is_url(target):
        raise InputError("a snapshot is written to a folder, which the server then restores from")
    check_for_snapshot(options)
    check_replaceable(as_path(target), options.overwrite)
    return as_path(target)


def check_analyzers(layout: Layout) -> None:
    """Refuse the one built-in analyzer that OpenSearch lacks, as no server is there to say so."""
    if any(analyzer.name == "serbian" for analyzer in layout.analyzed.values()):
        raise cannot_analyze("OpenSearch has no serbian analyzer")


def write_snapshot(
    batches: Iterable[Batch], layout: Layout, target: Path, options: ExportOptions
) -> None:
    """Make a folder a repository of one snapshot."""
    check_analyzers(layout)
    definition = definition_of(layout, options, NATIVE)
    with staged(target, options.overwrite) as folder:
        repository = Repository(folder, options.name, options.shards)
        version = write_shards(batches, layout, repository.shard_folders, options.threads)
        repository.describe(definition, version)


def write_shards(
    batches: Iterable[Batch], layout: Layout, folders: Sequence[Path], threads: int, first: int = 0
) -> str:
    """Spread documents over shards, numbered from `first`. Returns the version of Lucene."""
    names = {name: layout.field(name) for name in layout.analyzed}
    writer = shards.open_shards(folders, names, layout.settings.positions, first, threads)
    try:
        # The engine writes one page while the next is prepared.
        with ThreadPoolExecutor(1) as pool:
            writing = None
            for rows in _rows(batches, layout):
                if writing:
                    writing.result()
                writing = pool.submit(shards.add, writer, rows)
            if writing:
                writing.result()
        return shards.finish(writer)
    finally:
        writer.release()


def _rows(batches: Iterable[Batch], layout: Layout) -> Iterator[shards.Rows]:
    """`Columns` checks the documents as a build does, and prepares their texts."""
    if not layout.analyzed:
        yield from (rows_of(batch.documents, layout)._replace(stored={}) for batch in batches)
        return
    texts = replace(layout.settings, fields=layout.analyzed, store=False, passages=None)
    with preparing(texts, 1) as columns:
        for batch in batches:
            fields = columns.pack(batch)["fields"]
            stored = {
                layout.field(name): [_copied_texts(one, name) for one in batch.documents]
                for name in layout.filled_by_copying
            }
            yield rows_of(batch.documents, layout)._replace(stored=stored, texts=fields)


def _copied_texts(document: Document, name: str) -> Sequence[str]:
    if name != CONTENTS:
        return field_texts(document, name)
    return (document.title, document.text) if document.title else (document.text,)
