"""Searching an exported index on its cluster."""

import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

import msgspec

from .. import engine
from ..analysis import AnalyzerLike, Tokenizer
from ..documents import Document, as_id, as_ids
from ..errors import UnsupportedError
from ..results.hits import Hit, Hits
from ..results.rankings import Ranking
from ..results.run import Run
from ..search.commit import Commit, Source
from ..search.facets import Ranges, check_facets
from ..search.highlighting import add_highlights
from ..search.options import CheckedOptions, SearchOptions
from ..search.paging import Order, Sort, check_order
from ..search.queries import Queries, Query, or_everything, prepare_as_asked, queries_by_id
from ..search.retrieval import checked_depth
from ..storage import passages
from ..storage.settings import Fields, Settings
from ..writing.transaction import Transaction
from . import dsl, importing, search_page
from .client import Client
from .description import EVERYTHING, Arithmetic, Described
from .layout import Layout

_DEFAULT_WINDOW = 10_000  # the most hits that a server gives at once
_QUERIES_AT_ONCE = 2048
_HONOURED = (
    *("scoring", "where", "fields", "combine", "tie_breaker"),
    *("operator", "minimum_should_match", "syntax", "boost", "template"),
)


class ServerIndex:
    """An index on Elasticsearch or OpenSearch. Get one from `connect`. It only reads.

    One that `Index.export` made is searched like the local index, with the same scores. Any other
    can be counted, cross-checked, and given to `Index.build`.
    """

    def __init__(self, client: Client, name: str, tokenizer: Tokenizer | None = None) -> None:
        try:
            self._index = Described(client, name, tokenizer)
        except BaseException:
            client.close()
            raise
        self._tokenizer = tokenizer

    @property
    def _layout(self) -> Layout:
        if self._index.layout is None:
            raise UnsupportedError(
                f"lucene-bm25 did not export {self._index.name!r}, so it cannot search it as a"
                " local index; copy it with Index.build"
            )
        return self._index.layout

    @cached_property
    def settings(self) -> Settings:
        """The exported index's settings, with the scoring that the server has."""
        layout = self._layout
        scoring, *others = (
            self._index.scoring(layout.field(name)) for name in layout.settings.fields
        )
        if scoring is None or any(other != scoring for other in others):
            raise UnsupportedError(f"the similarity of {self._index.name!r} is no longer one BM25")
        return replace(layout.settings, scoring=scoring)

    @cached_property
    def _twin(self) -> Commit:
        """An empty local index with these settings, which checks options and plans queries."""
        with tempfile.TemporaryDirectory(prefix="lucene-bm25-") as folder:
            with Transaction(Path(folder), 1, replace(self.settings, words=False)):
                pass
            return Commit(Source(Path(folder), tokenizer=self._tokenizer))

    def _options(self, given: SearchOptions) -> tuple[CheckedOptions, msgspec.Raw]:
        rest: Any = dict(given)
        for name in ("best_passage", "feedback", "prefix", "fuzzy"):
            if rest.pop(name, None):
                raise UnsupportedError(f"{name} works on a local index only")
        checked, packed = self._twin.options(rest)
        checked.allow_only("a server", *_HONOURED)
        return checked, packed

    def _translate(self, queries: list[Query], given: SearchOptions) -> list[dict[str, Any]]:
        options, _ = self._options(given)
        asked, held = options.scoring, self.settings.scoring
        if not asked.is_lucene or Arithmetic.of(asked) != Arithmetic.of(held):
            raise UnsupportedError(
                f"a server's scoring is fixed with its index: {self._index.name!r} has"
                f" {held.name} with k1={held.k1:g} and b={held.b:g}"
            )
        if options.combine == "combined" and len(options.weights) > 1 and self._index.shards > 1:
            raise UnsupportedError(
                "combined fields need an export with one shard: a shard ignores the pooled"
                " statistics of a field in which it lacks the term"
            )
        names, is_sharded = dsl.Names.of(self._layout), self._index.shards > 1
        return dsl.clauses(self._twin, names, queries, given, is_sharded=is_sharded)

    def _find(
        self,
        queries: Sequence[dict[str, Any]],
        offset: int,
        depth: int,
        load: bool,
        threads: int = 1,
        order: Order | None = None,
    ) -> Iterator[list[Hit]]:
        window = int(self._index.settings.get("max_result_window", _DEFAULT_WINDOW))
        after = order and order.after
        skipped = offset if depth <= window and not after else 0
        size = min(depth, window) - skipped
        common = {"sort": ["_score", "id"], "_source": load, "size": size}
        if order:
            common |= search_page.order_body(self._index, self._layout, order, queries[0])
        bodies = [common | {"query": query, "from": skipped} for query in queries]
        answers = self._index.search(bodies, dfs=True, lean=not load, threads=threads)
        for query, found in zip(queries, answers, strict=True):
            page = found
            while len(page) == size and skipped + len(found) < depth:
                following = common | {"query": query, "search_after": page[-1]["sort"]}
                (page,) = self._index.search([following], dfs=True, lean=not load)
                found = found + page
            found = found[offset - skipped : depth - skipped]
            scores = array("f", [hit["_score"] if order else hit["sort"][0] for hit in found])
            first = offset + 1 + (after.rank if after else 0)
            yield Hits(
                Hit(
                    hit["_id"],
                    score,
                    rank,
                    _document(hit) if load else None,
                    sort=search_page.sort_values(self._layout, order, hit, score),
                )
                for rank, (hit, score) in enumerate(zip(found, scores, strict=True), first)
            )

    def search(
        self,
        query: Query | None,
        k: int = 10,
        *,
        offset: int = 0,
        sort: Sort | None = None,
        collapse: str | None = None,
        after: Hit | Mapping[str, Any] | None = None,
        load: bool = True,
        highlight: bool = False,
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """As `Index.search`. What the server cannot answer alike is an `UnsupportedError`."""
        query, order = or_everything(query), None
        depth, translated = checked_depth(k, offset), self._translate([query], options)
        if not (sort is None and collapse is None and after is None):
            order = check_order(self.settings.metadata, sort, collapse, after)
        (hits,) = self._find(translated, int(offset), depth, bool(load or highlight), order=order)
        if highlight:
            checked, packed = self._options(options)
            (prepared,) = prepare_as_asked([query], self.settings, checked, highlight)
            add_highlights(self._twin, hits, {"query": prepared, "options": packed})
        return hits

    def search_many(
        self,
        queries: Queries,
        k: int = 10,
        *,
        drop_self: bool = False,
        threads: int | None = None,
        **options: Unpack[SearchOptions],
    ) -> Run:
        """As `Index.search_many`, with `threads` requests under way at a time."""
        by_id, depth = queries_by_id(queries), checked_depth(k) + bool(drop_self)
        ids, threads = list(by_id), engine.thread_count(threads)
        run = Run({}, self._options(options)[0].scoring)
        for start in range(0, len(ids), _QUERIES_AT_ONCE):
            some = ids[start : start + _QUERIES_AT_ONCE]
            translated = self._translate([by_id[id] for id in some], options)
            for id, hits in zip(
                some, self._find(translated, 0, depth, False, threads), strict=True
            ):
                run._put(
                    id, Ranking([hit.id for hit in hits], array("f", [hit.score for hit in hits]))
                )
        return run.without_self_matches(k) if drop_self else run

    def count(self, query: Query | None, **options: Unpack[SearchOptions]) -> int:
        """How many documents match."""
        return self._index.count(*self._translate([or_everything(query)], options))

    def facets(
        self,
        query: Query | None,
        keys: Iterable[str] | str = (),
        *,
        ranges: Ranges | None = None,
        k: int | None = None,
        **options: Unpack[SearchOptions],
    ) -> dict[str, dict[Any, int]]:
        """As `Index.facets`."""
        (translated,) = self._translate([or_everything(query)], options)
        facets = check_facets(self.settings.metadata, keys, ranges, k)
        return search_page.count_facets(self._index, self._layout, translated, facets)

    def suggest(self, *_: object, **__: object) -> list[str]:
        """Refused: a server lacks the words as they were written."""
        raise UnsupportedError("suggest works on a local index only")

    def get_many(self, ids: Iterable[str | int]) -> list[Document | None]:
        """As `Index.get_many`."""
        wanted = as_ids(ids)
        if self._layout.settings.passages:
            return list(map(self.get, wanted))
        bodies = [{"query": {"ids": {"values": [id]}}} for id in wanted]
        return [
            _document(*hits) if hits else None for hits in self._index.search(bodies, dfs=False)
        ]

    def get(self, id: str | int) -> Document | None:
        """The document with this id, or None."""
        id, is_split = as_id(id), self._layout.settings.passages
        (found,) = self._index.search([{"query": {"ids": {"values": [id]}}}], dfs=False)
        if found:
            return _document(found[0])
        parts = self._index.sources(_passages_of(id)) if is_split else ()
        stored = [msgspec.json.encode(source).decode() for _, source in parts]
        return passages.join(stored) if stored else None

    def as_source(
        self, analyzer: AnalyzerLike | None = None, fields: Fields | None = None
    ) -> importing.Copy:
        """The documents, and the options of `Index.build` that are taken over from the server."""
        return importing.copy_of(self._index, analyzer, fields)

    def close(self) -> None:
        """Close the connections, unless they belong to a client that was passed in."""
        self._index.client.close()

    def __len__(self) -> int:
        return self._index.count(EVERYTHING)

    def __contains__(self, id: object) -> bool:
        if id is None or id == "":
            return False
        forms = [{"ids": {"values": [as_id(id)]}}]
        if self._index.layout and self._index.layout.settings.passages:
            forms.append(_passages_of(as_id(id)))
        return bool(self._index.count({"bool": {"should": forms}}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<ServerIndex {self._index.name} on {self._index.client.label}>"


def _passages_of(id: str) -> dict[str, Any]:
    return {"term": {"passage.parent": id}}


def _document(hit: dict[str, Any]) -> Document:
    return importing.exported_document(hit["_id"], hit["_source"])
