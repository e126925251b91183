"""The rankings of many queries, packed."""

import os
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self, TypeAlias, cast

from ..atomic import new_file
from ..documents import Document, as_id, as_ids
from ..errors import InputError, import_extra
from ..scoring import Scoring, as_scoring
from .hits import Hit
from .rankings import Ranked, Ranking, as_ranking, checked_count

Rankings: TypeAlias = Mapping[Any, Ranked]
Excluded: TypeAlias = Mapping[Any, Iterable[Hit | str | int] | str | int]

# As ir_measures, PyTerrier and ranx name them.
_FRAME_COLUMNS = ("query_id", "qid", "q_id"), ("doc_id", "docno", "docid"), ("score",)


class Block(NamedTuple):
    """The hits of consecutive queries, best first, one query after another."""

    ids: list[str]  # each distinct document id once
    rows: Sequence[int]  # for each hit, its place in `ids`; an array("i")
    scores: Sequence[float]  # for each hit; an array("f") from a search, otherwise array("d")
    ends: Sequence[int]  # for each query, where its hits end
    documents: Sequence[Document | None] | None = None  # for each of `ids`, if they were loaded
    # For each hit. Pyserini adjusts scores before it drops hits, so they cannot be made again.
    adjusted: Sequence[float] | None = None


class Run(Mapping[str, list[Hit]]):
    """Ranked ids and scores by query id; `run[query_id]` is that query's hits.

    `rankings` gives each query a dict of scores by id, as BEIR does, or a list of hits or of
    (id, score) pairs. They are sorted by score: ties go by id in a dict, and keep their order in a
    list. A run whose `scoring` is one of Pyserini's is written and evaluated with its rounding.

    Two runs are equal if they rank the same ids in the same order with the same float32 scores.
    """

    scoring: Scoring | None
    lucene_version: str | None
    _places: dict[str, tuple[Block, int]]

    def __init__(self, rankings: Rankings, scoring: Scoring | str | None = None) -> None:
        if not isinstance(rankings, Mapping):
            raise InputError(
                f"a run is a dict of rankings by query id, not a {type(rankings).__name__};"
                " read a file with read_run and a data frame with Run.from_frame"
            )
        self.scoring = None if scoring is None else as_scoring(scoring)
        self.lucene_version = None
        self._places = {}
        for key, hits in rankings.items():
            query_id = as_id(key)
            if query_id in self._places:
                raise InputError(f"query {query_id!r} is in the run twice")
            try:
                self._put(query_id, as_ranking(hits))
            except InputError as error:
                raise InputError(f"query {query_id!r}: {error}") from None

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

    @staticmethod
    def from_frame(frame: Any) -> "Run":
        """A run from a pandas frame: `query_id` (or `qid`), `doc_id` (or `docno`) and `score`."""
        columns = []
        for names in _FRAME_COLUMNS:
            found = [name for name in names if name in frame.columns]
            if not found:
                raise InputError(f"the frame has no column named {' or '.join(names)}")
            columns.append(frame[found[0]].tolist())
        rankings: dict[Any, list[tuple[Any, float]]] = {}
        for query_id, id, score in zip(*columns, strict=True):
            rankings.setdefault(query_id, []).append((id, score))
        return Run(rankings)

    def to_dict(self, *, adjusted: bool = False) -> dict[str, dict[str, float]]:
        """Scores by id by query id, best first, as BEIR and pytrec_eval take them.

        With `adjusted`, the scores are those that the run is written and evaluated with.
        """
        scores = self._reported_scores(self) if adjusted else map(self._scores, self)
        return {
            query_id: dict(zip(self._ids(query_id), map(float, column), strict=True))
            for query_id, column in zip(self, scores, strict=True)
        }

    def to_frame(self, style: Literal["ir_measures", "pyterrier"] = "ir_measures") -> Any:
        """A pandas frame with the columns `query_id`, `doc_id`, `rank` (from 1) and `score`.

        For `pyterrier` they are `qid`, `docno`, `rank` (from 0) and the `score` that is evaluated.
        """
        if style not in ("ir_measures", "pyterrier"):
            raise InputError(f"style must be 'ir_measures' or 'pyterrier', not {style!r:.80}")
        pandas = import_extra("pandas", "pandas")
        is_terriers = style == "pyterrier"
        names = ("qid", "docno") if is_terriers else ("query_id", "doc_id")
        query_ids: list[str] = []
        ids: list[str] = []
        ranks, scores = array("q"), array("d")
        columns = self._reported_scores(self) if is_terriers else map(self._scores, self)
        for query_id, column in zip(self, columns, strict=True):
            query_ids += [query_id] * len(column)
            ids += self._ids(query_id)
            ranks.extend(range(len(column)) if is_terriers else range(1, len(column) + 1))
            scores.fromlist(list(column))
        table = {names[0]: query_ids, names[1]: ids, "rank": ranks, "score": scores}
        types = dict(zip(table, (str, str, "int64", "float64"), strict=True))
        return pandas.DataFrame(table).astype(types)

    def without_self_matches(self, k: int | None = None) -> "Run":
        """This run without any hit whose id is its query's id, as in BEIR, then cut to `k` hits."""
        return self.without({query_id: [query_id] for query_id in self}, k)

    def without(self, excluded: Excluded, k: int | None = None) -> "Run":
        """This run without the ids that are `excluded` for each query id, then cut to `k` hits."""
        unwanted = ids_by_query(excluded)

        def kept(query_id: str, ids: Sequence[str]) -> dict[str, int]:
            places = dict(zip(ids, count()))
            for id in unwanted.get(query_id, ()):
                places.pop(id, None)
            return places

        return self._selected(kept, k)

    def max_passage(self, delimiter: str = "#", k: int | None = None) -> "Run":
        """MaxP: the best `k` documents, each with the score and place of its best passage.

        A passage's id is its document's, the `delimiter`, and a last part, as in "d7#2". An id
        without the delimiter is a document's own.
        """
        if not isinstance(delimiter, str) or not delimiter:
            raise InputError(f"the delimiter must be text such as '#', not {delimiter!r:.80}")

        def best(_: str, ids: Sequence[str]) -> dict[str, int]:
            places: dict[str, int] = {}
            for place, id in enumerate(ids):
                places.setdefault(id.rpartition(delimiter)[0] or id, place)
            return places

        return self._selected(best, k)

    def _selected(
        self, select: Callable[[str, Sequence[str]], dict[str, int]], k: int | None
    ) -> "Run":
        """From a query's id and its hits' ids, `select` gives each new id with its hit's place."""
        k = None if k is None else checked_count("k", k, least=0)
        blocks = []
        for query_id, reported in zip(self, self._reported_scores(self), strict=True):
            block, hits = self._span(query_id)
            chosen = select(query_id, self._ids(query_id))
            places = list(islice(chosen.values(), k))
            documents = block.documents and [
                block.documents[row] for row in _picked(array("i", block.rows[hits]), places)
            ]
            scores = _picked(block.scores[hits], places)
            adjusted = _picked(reported, places) if self._is_adjusted else None
            ids, size = list(islice(chosen, k)), len(places)
            blocks.append(Block(ids, range(size), scores, [size], documents, adjusted))
        return Run._packed(self, blocks, self.scoring, self.lucene_version)

    def write(
        self, path: str | os.PathLike[str], tag: str | None = None, *, overwrite: bool = False
    ) -> None:
        """Write a TREC run file, whole or not at all; `.gz`, `.bz2` and `.xz` are compressed.

        The default `tag` names the scoring, any parameters of your own, and the Lucene version.
        """
        from xopen import xopen

        from . import trec

        tag = self._tag() if tag is None else tag
        trec.check_columns("tag", [tag])
        trec.check_columns("query id", self)
        id_lists = {id(block.ids): block.ids for block, _ in self._places.values()}
        if not all(map(trec.fit_columns, id_lists.values())):
            for query_id in self:
                trec.check_columns("document id", self._ids(query_id))
        lines = trec.run_lines(self, map(self._ids, self), self._reported_scores(self), tag)
        with new_file(path, overwrite) as draft, xopen(draft, "wb", threads=0) as file:
            trec.write_behind(file, lines)

    def __getitem__(self, query_id: str | int) -> list[Hit]:
        query_id = as_id(query_id)
        block, hits = self._span(query_id)
        columns = self._ids(query_id), self._scores(query_id), count(1)
        if block.documents is None:
            return list(map(Hit, *columns))
        return list(map(Hit, *columns, map(block.documents.__getitem__, block.rows[hits])))

    def __contains__(self, query_id: object) -> bool:
        try:
            return as_id(query_id) in self._places
        except InputError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Run):
            return super().__eq__(other)
        return self._places.keys() == other._places.keys() and all(
            self._ids(query_id) == other._ids(query_id)
            and array("f", self._scores(query_id)) == array("f", other._scores(query_id))
            for query_id in self
        )

    def __repr__(self) -> str:
        hits = sum(len(self._scores(query_id)) for query_id in self)
        return f"<Run {self._tag()}: {len(self):,} queries, {hits:,} hits>"

    # The rest is for evaluation and fusion too, which work on columns and make no Hit objects.

    def _put(self, query_id: str, ranking: Ranking) -> None:
        ids, scores = ranking
        self._places[query_id] = Block(ids, range(len(ids)), scores, [len(ids)]), 0

    def _span(self, query_id: str) -> tuple[Block, slice]:
        block, place = self._places[query_id]
        return block, slice(block.ends[place - 1] if place else 0, block.ends[place])

    def _ids(self, query_id: str, depth: int | None = None) -> tuple[str, ...]:
        block, hits = self._span(query_id)
        rows = block.rows[hits][:depth]
        if isinstance(rows, range):
            return tuple(block.ids[rows.start : rows.stop])
        if len(rows) < 2:  # itemgetter gives a tuple only for two or more
            return tuple(block.ids[row] for row in rows)
        return cast("tuple[str, ...]", itemgetter(*rows)(block.ids))

    def _scores(self, query_id: str) -> Sequence[float]:
        block, hits = self._span(query_id)
        return block.scores[hits]

    @property
    def _is_adjusted(self) -> bool:
        return self.scoring is not None and self.scoring._model.is_pyserinis

    def _reported_scores(self, query_ids: Iterable[str]) -> Iterator[Sequence[float]]:
        if not self._is_adjusted:
            return map(self._scores, query_ids)
        from .trec import pyserini_scores

        spans = list(map(self._span, query_ids))
        fresh = pyserini_scores(block.scores[hits] for block, hits in spans if not block.adjusted)
        return (
            block.adjusted[hits] if block.adjusted else array("f", next(fresh).tobytes())
            for block, hits in spans
        )

    def _tag(self) -> str:
        if self.scoring is None:
            return "lucene-bm25"
        # Short, as it ends every line: only the parameters that differ from the formula's own.
        usual = Scoring(self.scoring.name).parameters
        parts = [
            f"{name.rstrip('_')}={value:g}"
            for name, value in self.scoring.parameters.items()
            if value != usual.get(name)
        ]
        return "_".join(filter(None, [self.scoring.name, *parts, self.lucene_version]))


def ids_by_query(given: Excluded) -> dict[str, list[str]]:
    """Ids or hits by query id, checked. Qrels and runs have this shape too."""
    if not isinstance(given, Mapping):
        raise InputError(
            f"the ids to exclude are a dict by query id, like {{'q1': ['d7']}}, not {given!r:.80}"
        )
    found: dict[str, list[str]] = {}
    for query_id, ids in given.items():
        if isinstance(ids, Iterable) and not isinstance(ids, str | bytes):
            ids = [each.id if isinstance(each, Hit) else each for each in ids]
        found.setdefault(as_id(query_id), []).extend(as_ids(ids))
    return found


def _picked(column: Any, places: list[int]) -> "array[Any]":
    return array(column.typecode, [column[place] for place in places])


def as_run(value: Rankings) -> Run:
    """A run from itself or from rankings by query id."""
    return value if isinstance(value, Run) else Run(value)
