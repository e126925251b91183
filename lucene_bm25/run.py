"""The rankings of many queries, packed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple, Self

from .documents import as_id
from .hits import Hit
from .scoring import Scoring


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
