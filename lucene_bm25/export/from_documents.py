"""From documents to an OpenSearch snapshot, with no local index in between."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import engine
from ..analysis import AnalyzerLike
from ..errors import InputError
from ..inputs import Corpus, read_corpus
from ..progress import progress
from ..scoring import Scoring, as_scoring
from ..search.commit import Source
from ..search.searcher import Searcher
from ..servers.addresses import checked_name, is_url
from ..servers.layout import Layout
from ..servers.metadata_fields import plain_types
from ..storage import metadata
from ..storage.folders import as_path
from ..storage.settings import CONTENTS, Fields, Settings
from ..writing import building
from ..writing.columns import preparing
from ..writing.transaction import without_duplicates
from .from_index import Export, checked_copies, export, has_analyzer, server_scoring
from .pages import Page, page_of
from .shards import write_snapshot
from .staging import check_replaceable, staged


class _IndexNeededError(Exception):
    """The input needs what only a build does: numbering, ready tokens, or its own error."""


class _MetadataError(Exception):
    """The input has metadata, whose types must be known before any of it is written."""


def build_snapshot(
    source: Any,
    path: str | os.PathLike[str],
    *,
    name: str,
    analyzer: AnalyzerLike | None = None,
    scoring: Scoring | str = "lucene",
    fields: Fields | None = None,
    positions: bool = True,
    shards: int = 1,
    replicas: int | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Export:
    """`Index.build` and then `export(format="snapshot")`, for when the index itself is not wanted.

    It is much faster where the source can be read again, the documents have ids, and OpenSearch
    has the analyzer. Any other input goes through a temporary index.
    """
    name, scoring, corpus = checked_name(name), as_scoring(scoring), read_corpus(source)
    (shards, replicas), threads = checked_copies(shards, replicas), engine.thread_count(threads)
    similarity, served = server_scoring(scoring, "lucene")
    if is_url(path):
        raise InputError("a snapshot is written to a folder, which the server then restores from")
    check_replaceable(as_path(path), overwrite)

    def write(layout: Layout) -> Export:
        ids: dict[str, None] = {}
        definition = layout.definition(scoring, similarity, shards, replicas)
        with staged(as_path(path), overwrite) as folder:
            write_snapshot(
                _pages(corpus, layout, ids), None, layout, folder, name, definition, threads
            )
        named = {own: layout.field(own) for own in layout.settings.fields}
        return Export(name, len(ids), shards, served, named, [])

    recipe = building.Recipe(analyzer, scoring, fields, True, positions, None)
    if corpus.repeatable:
        settings, _ = building.start_reading(corpus, recipe)
        if all(has_analyzer(None, own) for own in settings.fields.values()):
            with suppress(_IndexNeededError):
                try:
                    return write(Layout(settings, [], {}))
                except _MetadataError:
                    return write(_with_metadata(corpus, settings))
    with tempfile.TemporaryDirectory(prefix="lucene-bm25-") as folder:
        built = building.build(corpus, Path(folder), recipe, threads, False)
        tokenizer = next(filter(None, (own.function for own in built.fields.values())), None)
        options = (name, "snapshot", shards, replicas, None, False, overwrite, threads)
        return export(Searcher(Source(Path(folder), tokenizer=tokenizer)), path, *options)


def _with_metadata(corpus: Corpus, settings: Settings) -> Layout:
    def all_metadata() -> Iterator[dict[str, Any]]:
        return (
            one.metadata for batch in corpus.batches(settings.fields) for one in batch.documents
        )

    indexer = metadata.Indexer({})
    try:
        for values in all_metadata():
            indexer.fields(values)
    except InputError:
        raise _IndexNeededError from None  # a build says which document it is
    return Layout(
        replace(settings, metadata=indexer.schema), [], plain_types(indexer.schema, all_metadata())
    )


def _pages(corpus: Corpus, layout: Layout, ids: dict[str, None]) -> Iterator[Page]:
    settings = layout.settings
    with preparing(settings, 1) as columns, progress("documents") as report:
        for batch in corpus.batches(settings.fields):
            if any(
                one.id is None or one.tokens is not None or one.passage for one in batch.documents
            ):
                raise _IndexNeededError
            packed = columns.pack(next(without_duplicates([batch], ids)))
            if "metadata" in packed and not settings.metadata:
                raise _MetadataError
            page = page_of([str(one.id) for one in batch.documents], packed["raws"], layout)
            yield page._replace(texts=packed["fields"])
            report(len(ids))
    if set(settings.fields) - columns.fields_with_text - {CONTENTS, "title", "text"}:
        raise _IndexNeededError
