"""Many queries at once, as a run."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from .. import engine
from ..engine.operations import reading
from ..results.run import Block, Excluded, Run, ids_by_query
from . import candidates, retrieval
from .commit import Commit
from .feedback import Feedback, expand
from .options import SearchOptions
from .queries import Queries, prepare_as_asked, queries_by_id, refuse_texts_as_tokens


def search_many(
    commit: Commit,
    queries: Queries,
    k: int,
    options: SearchOptions,
    *,
    drop_self: bool,
    exclude: Excluded | None,
    load: bool,
    best_passage: bool,
    feedback: Feedback | None,
    threads: int | None,
) -> Run:
    """See `Index.search_many`."""
    by_id, k = queries_by_id(queries), retrieval.checked_depth(k)
    checked, packed = commit.options(options)
    if load:
        commit.require_text("load=True")
    asked: list[Any] = list(by_id.values())
    if feedback is not None:
        asked = expand(commit, asked, feedback, options, threads)
    prepared = prepare_as_asked(asked, commit.settings, checked)
    if prepared is not asked:  # which would be plain texts
        refuse_texts_as_tokens(prepared, commit)

    def run(query_ids: Sequence[str], queries: Sequence[object], depth: int) -> Run:
        if best_passage:
            requests = ({"query": query, "options": packed} for query in queries)
            blocks: Any = (_best_passages(commit, request, depth, load) for request in requests)
        else:
            blocks = retrieval.blocks(commit, queries, packed, depth, engine.thread_count(threads))
        return Run._packed(query_ids, blocks, checked.scoring, commit.lucene_version)

    if exclude is None and not drop_self:
        found = run(list(by_id), prepared, k)
    else:
        unwanted = _unwanted(commit, by_id, exclude, drop_self, best_passage)
        # Each query goes deeper by up to twice its own unwanted ids, whatever the others have.
        groups: dict[int, dict[str, object]] = {}
        for query_id, query in zip(by_id, prepared, strict=True):
            groups.setdefault(len(unwanted[query_id]).bit_length(), {})[query_id] = query
        places: dict[str, tuple[Block, int]] = {}
        for group in groups.values():
            depth = k + max(len(unwanted[query_id]) for query_id in group)
            own = {query_id: unwanted[query_id] for query_id in group}
            places |= run([*group], [*group.values()], depth).without(own, k)._places
        found = run([], [], k)
        found._places = {query_id: places[query_id] for query_id in by_id}
    return _loaded(commit, found) if load and not best_passage else found


def _unwanted(
    commit: Commit,
    queries: Mapping[str, object],
    exclude: Excluded | None,
    drop_self: bool,
    best_passage: bool,
) -> dict[str, list[str]]:
    """For each query, the ids of the hits that it must not have."""
    given = {} if exclude is None else ids_by_query(exclude)
    unwanted = {}
    for query_id in queries:
        ids = given.get(query_id, [])
        if ids and commit.settings.passages and not best_passage:
            ids = [id for parts in candidates.resolve(commit, ids) for id in parts or ()]
        unwanted[query_id] = [*ids, query_id] if drop_self else ids
    return unwanted


def _best_passages(commit: Commit, request: Mapping[str, object], depth: int, load: bool) -> Block:
    hits = retrieval.best_passages(commit, request, depth, 0, load)
    ids, scores = [hit.id for hit in hits], array("f", [hit.score for hit in hits])
    documents = [hit.document for hit in hits] if load else None
    return Block(ids, range(len(hits)), scores, [len(hits)], documents)


def _loaded(commit: Commit, run: Run) -> Run:
    """The run with its documents, each of which is read once however many queries find it."""
    blocks = {id(block): block for block, _ in run._places.values()}
    ids = list(dict.fromkeys(id for block in blocks.values() for id in block.ids))
    documents = dict(zip(ids, commit.documents(*reading.get(commit, ids, load=True)), strict=True))
    loaded = {
        key: block._replace(documents=[documents[id] for id in block.ids])
        for key, block in blocks.items()
    }
    run._places = {key: (loaded[id(block)], place) for key, (block, place) in run._places.items()}
    return run
