"""The rankings of many queries, packed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

from .documents import as_id
from .errors import InputError
from .hits import Hit
from .rankings import Ranked, as_ranking
from .scoring import Scoring, as_scoring


class Block(NamedTuple):
    """The hits of consecutive queries, best first, one query after another."""

    ids: list[str]  # each distinct document id once
    rows: Sequence[int]  # for each hit, its place in `ids`; an array("i")
    scores: Sequence[float]  # for each hit; an array("f") from a search, otherwise array("d")
    ends: Sequence[int]  # for each query, where its hits end


class Run(Mapping[str, list[Hit]]):
    """Ranked ids and scores by query id."""

    scoring: Scoring | None
    lucene_version: str | None

    def __init__(
        self, rankings: Mapping[Any, Ranked], scoring: Scoring | str | None = None
    ) -> None:
        self.scoring = None if scoring is None else as_scoring(scoring)
        self.lucene_version = None
        self._places = {}
        for key, hits in rankings.items():
            query_id = as_id(key)
            if query_id in self._places:
                raise InputError(f"query {query_id!r} is in the run twice")
            try:
                ids, scores = as_ranking(hits)
            except InputError as error:
                raise InputError(f"query {query_id!r}: {error}") from None
            self._places[query_id] = Block(ids, range(len(ids)), scores, [len(ids)]), 0

    @classmethod
    def _packed(
        cls,
        query_ids: Iterable[str],
        blocks: Iterable[Block],
        scoring: Scoring | None,
        lucene_version: str | None,
    ) -> Self:
        run = cls.__new__(cls)
        places = ((block, place) for block in blocks for place in range(len(block.ends)))
        run._places = dict(zip(query_ids, places, strict=True))
        run.scoring, run.lucene_version = scoring, lucene_version
        return run

    _places: dict[str, tuple[Block, int]]

    def __getitem__(self, query_id: str | int) -> list[Hit]:
        block, place = self._places[as_id(query_id)]
        hits = slice(block.ends[place - 1] if place else 0, block.ends[place])
        ids = map(block.ids.__getitem__, block.rows[hits])
        return list(map(Hit, ids, block.scores[hits], count(1)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
