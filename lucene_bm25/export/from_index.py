"""Exporting a local index: to a running server, to `_bulk` files, or to a snapshot."""

import warnings
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from typing import Any

import msgspec

from .. import engine, limits
from ..analysis import Analyzer
from ..errors import InputError, UnsupportedError
from ..results.rankings import checked_count
from ..scoring import Scoring, as_scoring
from ..search.commit import Commit
from ..search.searcher import Searcher
from ..servers.addresses import checked_name, is_url
from ..servers.client import Client, RefusalError
from ..servers.layout import Layout
from ..servers.metadata_fields import plain_types
from ..storage.folders import as_path
from . import bulk
from .draft import Draft
from .pages import ReadyTokensError, all_metadata, pages, title_first
from .shards import write_snapshot
from .staging import staged

_SHARDS = 1024  # the servers' limit
_NOT_IN_OPENSEARCH = ("serbian",)


class Export(msgspec.Struct, frozen=True):
    """What an export made.

    `scoring` is the local scoring that gives the server's scores; None for `_bulk` files, whose
    server is not known. `fields` gives the server's name for each text field. Those in
    `pretokenized` hold our tokens, so their queries must be cut by us too, as `connect` does.
    """

    name: str
    documents: int
    shards: int
    scoring: Scoring | None
    fields: dict[str, str]
    pretokenized: list[str]


def export(
    searcher: Searcher,
    target: Any,
    name: str,
    format: str,
    shards: int,
    replicas: int | None,
    scoring: Scoring | str | None,
    pretokenize: bool,
    overwrite: bool,
    threads: int | None,
) -> Export:
    """See `Index.export`."""
    commit, name = searcher._latest(), checked_name(name)
    is_folder = isinstance(target, str | PathLike) and not is_url(target)
    chosen = commit.settings.scoring if scoring is None else as_scoring(scoring)
    shards, replicas = checked_copies(shards, replicas)
    threads = engine.thread_count(threads)
    _check(commit, format, is_folder)
    with ExitStack() as stack:
        client = None if is_folder else stack.enter_context(closing(Client(target)))
        if client:
            client.check_is_server()
        similarity, served = server_scoring(chosen, "lucene" if format == "snapshot" else None)

        def write(layout: Layout) -> None:
            nonlocal served
            definition = layout.definition(chosen, similarity, shards, replicas)
            sources = (
                (id, title_first(source))
                for page in pages(commit, layout)
                for id, source in zip(page.ids, page.sources, strict=True)
            )
            if client:
                with Draft(client, name, overwrite) as draft:
                    native = draft.create(definition)
                    wanted, served = server_scoring(chosen, native)
                    if wanted != similarity:
                        draft.create(layout.definition(chosen, wanted, shards, replicas))
                    bulk.fill(client, draft.index, sources)
                    draft.go_live()
                return
            with staged(as_path(target), overwrite) as folder:
                if format == "snapshot":
                    write_snapshot(
                        pages(commit, layout), commit, layout, folder, name, definition, threads
                    )
                else:
                    bulk.write_files(folder, definition, sources)

        fields = commit.settings.fields
        cut = [own for own in fields if pretokenize or not has_analyzer(client, fields[own])]
        layout = Layout(
            commit.settings, cut, plain_types(commit.settings.metadata, all_metadata(commit))
        )
        try:
            write(layout)
        except ReadyTokensError:  # too rare to read every index twice for
            write(layout := replace(layout, pretokenized=list(fields)))
    if deleted := commit.call("info")["deleted"]:
        warnings.warn(
            f"{deleted:,} deleted documents still count in the local scores and not in the"
            " exported ones; compact the index to make them equal",
            stacklevel=3,
        )
    return Export(
        name,
        commit.size,
        shards,
        served,
        {own: layout.field(own) for own in fields},
        layout.pretokenized,
    )


def _check(commit: Commit, format: str, is_folder: bool) -> None:
    if format not in ("bulk", "snapshot"):
        raise InputError(f"format must be 'bulk' or 'snapshot', not {format!r}")
    if format == "snapshot" and not is_folder:
        raise InputError("a snapshot is written to a folder, which the server then restores from")
    if format == "snapshot" and not commit.is_ours:
        raise UnsupportedError(
            "another program wrote this index; export it as bulk, or build one from its documents"
        )
    commit.require_text("an export")


def checked_copies(shards: int, replicas: int | None) -> tuple[int, int | None]:
    """The numbers of shards and of replicas."""
    limits.check("the number of shards", checked_count("shards", shards), _SHARDS)
    return int(shards), None if replicas is None else checked_count("replicas", replicas, least=0)


def server_scoring(scoring: Scoring, native: str | None) -> tuple[str, Scoring | None]:
    """The similarity to ask of a server whose BM25 we call `native`, and the scoring it gives."""
    if not scoring.is_lucene or scoring.k3 is not None:
        lacking = "k3" if scoring.is_lucene else f"{scoring.name} scoring"
        raise UnsupportedError(f"servers have no {lacking}; export with scoring='lucene'")
    # OpenSearch 3 dropped the (k1+1) factor, but can be asked for it.
    if (native, scoring.name) == ("lucene", "elasticsearch"):
        return "LegacyBM25", scoring
    return "BM25", Scoring(native, scoring.k1, scoring.b) if native else None


def has_analyzer(client: Client | None, analyzer: Analyzer) -> bool:
    """Whether a stock server has this analyzer, and the given one was not built without it."""
    if client and analyzer.server_name:
        try:
            client.request("POST", "_analyze", body={"analyzer": analyzer.server_name, "text": "a"})
        except RefusalError as error:
            return error.kind != "illegal_argument_exception"
        return True
    return analyzer.server_name not in (None, *_NOT_IN_OPENSEARCH)
