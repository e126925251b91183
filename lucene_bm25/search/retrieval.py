"""Top-k searches on one commit."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import msgspec

from .. import limits
from ..engine.operations import reading, searching
from ..errors import InputError
from ..progress import progress
from ..results.hits import Hit, Hits
from ..results.rankings import checked_count
from ..results.run import Block
from ..storage.passages import parent_of
from .commit import Commit
from .postings import has_passage_ids

_QUERIES_PER_CALL = 16_384


def checked_depth(k: int, offset: int = 0) -> int:
    """How many hits a search must find."""
    if type(k) is not int or type(offset) is not int or k < 0 or offset < 0:
        k, offset = checked_count("k", k, least=0), checked_count("offset", offset, least=0)
    limits.check("k", k + offset, limits.HITS)
    return k + offset


def top_hits(
    commit: Commit, request: Mapping[str, object], depth: int, offset: int, load: bool
) -> list[Hit]:
    """The hits from `offset` to `depth` of the request's query and options."""
    ids, stored, scores = searching.search(commit, request, depth, offset, load)
    columns = ids, scores, count(offset + 1)
    return Hits(map(Hit, *columns, commit.documents(ids, stored)) if load else map(Hit, *columns))


def require_passages(commit: Commit) -> None:
    """Refuse `best_passage` on an index that does not split documents."""
    if commit.settings.passages is None:
        raise InputError("best_passage needs an index that was built with passages")


def best_passages(
    commit: Commit, request: Mapping[str, object], depth: int, offset: int, load: bool
) -> list[Hit]:
    """Like `top_hits`, with one hit for each document: its id, and its best passage."""
    if not has_passage_ids(commit):
        require_passages(commit)
    passages = 4 * depth
    while True:
        found = top_hits(commit, request, passages, 0, load=False)
        best: dict[str, Hit] = {}
        for hit in found:
            best.setdefault(parent_of(hit.id) or hit.id, hit)
        ranked = sorted(best.items(), key=lambda item: (-item[1].score, item[0]))[:depth]
        # A tie with the last passage seen may yet be won by a document that is not seen.
        is_settled = len(ranked) == depth and (not ranked or ranked[-1][1].score > found[-1].score)
        if is_settled or len(found) < passages:
            break
        passages = min(8 * passages, commit.size + 1)
    page = ranked[offset:]
    hits = Hits(Hit(id, hit.score, rank) for rank, (id, hit) in enumerate(page, offset + 1))
    if load:
        stored = reading.get(commit, [hit.id for _, hit in page], load=True)
        for hit, document in zip(hits, commit.documents(*stored), strict=True):
            hit.document = document
    return hits


def blocks(
    commit: Commit, queries: Sequence[object], options: msgspec.Raw, k: int, threads: int
) -> Iterator[Block]:
    """The hits of prepared queries. The engine takes as many at a time as it sees fit."""
    done = 0
    with progress("queries", len(queries)) as report:
        while done < len(queries):
            offered = queries[done : done + _QUERIES_PER_CALL]
            block = Block(*searching.search_many(commit, offered, options, k, threads))
            yield block
            done += len(block.ends)
            report(done)
