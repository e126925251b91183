"""Hybrid search: the index and another retriever, fused, and reranked if wished."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from inspect import Parameter, signature
from typing import Any, NamedTuple, Unpack

from ..errors import InputError
from ..results.hits import Hit
from ..results.rankings import Ranked, Ranking, as_ranking, checked_count
from ..results.run import Run
from ..search import candidates, retrieval
from ..search.commit import Commit
from ..search.filters import Where
from ..search.highlighting import add_highlights
from ..search.opening import Searchable, as_searcher
from ..search.options import SearchOptions
from ..search.queries import Queries, Query, queries_by_id
from ..storage.passages import parent_of
from .fusion import FusedHit, fuse

Reranker = Callable[[str, list[FusedHit]], Iterable[float]]


class _Found(NamedTuple):
    """A hit of the dense retriever: its score, and the id whose text it is shown with."""

    score: float
    shown: str


class Hybrid:
    """Searches an index, or its folder, and a `dense` retriever, and fuses their best `depth` hits.

    `dense(query, k)` or `dense(query)` returns (id, score) pairs with the index's ids; higher is
    better. Its hits are checked against a search's `where`, and while too few pass, it is asked for
    more, up to `max_depth`. If it has a parameter named `where`, it is given the filter too.

    `rerank(query, hits)` returns a new score for each of the best `rerank_depth` fused hits.
    `method`, `rank_constant` and `weights` are those of `fuse`, with the index first.
    """

    def __init__(
        self,
        index: Searchable,
        dense: Callable[..., Ranked],
        *,
        rerank: Reranker | None = None,
        method: str = "rrf",
        rank_constant: float = 60,
        weights: Iterable[float] | None = None,
        depth: int = 100,
        max_depth: int = 10_000,
        rerank_depth: int = 50,
    ) -> None:
        if not callable(dense) or not (rerank is None or callable(rerank)):
            raise InputError("dense and rerank must be functions")
        self._index, self._dense, self._rerank = as_searcher(index), _Dense(dense), rerank
        weights = list(weights) if isinstance(weights, Iterable) else weights
        self._fusion = dict[str, Any](method=method, rank_constant=rank_constant, weights=weights)
        fuse([[], []], **self._fusion)  # refuses bad options now
        self._depth = checked_count("depth", depth)
        self._max_depth = checked_count("max_depth", max_depth)
        self._rerank_depth = checked_count("rerank_depth", rerank_depth) if rerank else 0
        self._has_warned = False

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        load: bool = True,
        highlight: bool = False,
        best_passage: bool = False,
        **options: Unpack[SearchOptions],
    ) -> list[FusedHit]:
        """The best `k` hits. `parts` has what the index and the dense retriever gave each.

        The options are those of `Index.search`, but for `offset` and `feedback`. `where` and
        `best_passage` hold for both arms.
        """
        commit, request = self._index._request(query, options)
        if highlight:
            commit.require_text("highlighting")
        load = bool(load or highlight or self._rerank) and commit.settings.store
        k = retrieval.checked_depth(k)
        depth = max(self._depth, k)
        if best_passage:
            keyword = retrieval.best_passages(commit, request, depth, 0, load)
        else:
            keyword = retrieval.top_hits(commit, request, depth, 0, load=False)
        dense = self._dense_hits(commit, query, depth, best_passage, options)
        pairs = [(id, found.score) for id, found in dense.items()]
        lists: list[Ranked] = [keyword, pairs]
        hits = fuse(lists, k=max(k, self._rerank_depth), **self._fusion)
        if load:
            lacking = [hit for hit in hits if hit.document is None]
            shown = [dense[hit.id].shown if hit.id in dense else hit.id for hit in lacking]
            documents = candidates.load(commit, shown)
            for hit, id in zip(lacking, shown, strict=True):
                hit.document = documents[id]
        if self._rerank and hits:
            hits = _reranked(hits, self._rerank(query, list(hits)))[:k]
        if highlight:
            add_highlights(commit, list[Hit](hits), request)
        return hits

    def search_many(
        self,
        queries: Queries,
        k: int = 10,
        *,
        best_passage: bool = False,
        **options: Unpack[SearchOptions],
    ) -> Run:
        """Search a dict of queries by id, or a list of them, one after another."""
        search: Callable[..., list[FusedHit]] = partial(
            self.search, k=k, load=False, best_passage=best_passage, **options
        )
        return Run(
            {
                id: [(hit.id, hit.score) for hit in search(query)]
                for id, query in queries_by_id(queries).items()
            }
        )

    def _dense_hits(
        self, commit: Commit, query: str, depth: int, best_passage: bool, options: SearchOptions
    ) -> dict[str, _Found]:
        """The best `depth` that are in the index and pass the filter, by the id to fuse on."""
        filter, asked = commit.options(options)[0].filter, depth
        while True:
            ids, scores = self._dense.ranking(query, asked, options.get("where"))
            kept: dict[str, _Found] = {}
            resolved = candidates.resolve(commit, ids, filter)
            for id, score, passing in zip(ids, scores, resolved, strict=True):
                if passing is None:
                    self._warn_of(id)
                elif passing == [id]:
                    kept.setdefault((best_passage and parent_of(id)) or id, _Found(score, id))
                elif passing and best_passage:
                    kept.setdefault(id, _Found(score, id))
                elif passing:
                    raise InputError(
                        f"the dense retriever ranks whole documents, such as {id!r}, and the index"
                        " ranks passages; search with best_passage=True"
                    )
                if len(kept) == depth:
                    return kept
            if not self._dense.takes_k or len(ids) < asked or asked >= self._max_depth:
                return kept
            asked = min(4 * asked, self._max_depth)

    def _warn_of(self, id: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            message = f"the dense retriever found {id!r}, which is not in the index"
            warnings.warn(f"{message}; such hits are left out", stacklevel=4)


class _Dense:
    """The user's retriever, called with the arguments that it takes."""

    def __init__(self, function: Callable[..., Ranked]) -> None:
        self._function = function
        parameters = signature(function).parameters
        self._takes_where = "where" in parameters
        others = [each for each in parameters.values() if each.name != "where"]
        if others and others[0].kind != Parameter.VAR_POSITIONAL:
            del others[0]  # the query
        second = next((each for each in others if each.kind < Parameter.KEYWORD_ONLY), None)
        self._k = parameters.get("k", second)
        self.takes_k = self._k is not None

    def ranking(self, query: Query, k: int, where: Where | None) -> Ranking:
        named: dict[str, object] = {"where": where} if self._takes_where else {}
        if self._k is None:
            found = self._function(query, **named)
        elif self._k.kind in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL):
            found = self._function(query, k, **named)
        else:
            found = self._function(query, **{self._k.name: k}, **named)
        try:
            return as_ranking(found)
        except InputError as error:
            raise InputError(f"the dense retriever's hits: {error}") from None


def _reranked(hits: list[FusedHit], scores: Iterable[float]) -> list[FusedHit]:
    """By the new scores; ties keep the fused order."""
    given = list(scores) if isinstance(scores, Iterable) else []
    if len(given) != len(hits):
        raise InputError(f"the reranker gave {len(given)} scores for {len(hits)} hits")
    by_id = {hit.id: hit for hit in hits}
    ranking = as_ranking(list(zip(by_id, given, strict=True)))
    for rank, (id, score) in enumerate(zip(*ranking, strict=True), 1):
        by_id[id].rank, by_id[id].score = rank, score
    return [by_id[id] for id in ranking.ids]
