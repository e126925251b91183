"""A PyTerrier retriever and indexer. Needs the `pyterrier` extra, and no Terrier or Java."""

# ruff: noqa: E402
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError, import_extra
from ..index import Index
from ..inputs import read_corpus
from ..results.run import Run
from ..scoring import Scoring, as_scoring
from . import shared

import_extra("pyterrier", "pyterrier")

import pyterrier as pt

__all__ = ["Indexer", "Retriever"]

_ADDED = ["docno", "rank", "score"]


class Retriever(pt.Transformer):  # type: ignore[misc]
    """Finds the best `num_results` documents for each query, or scores those of a result frame.

    A query is the column `query`, or `query_toks` for weights by token. `metadata` names columns to
    add: `text`, `title` or keys of the metadata. Other options go to `Index.search_many`.
    `pt.GridSearch` can vary the scoring's parameters, such as `k1` and `b`.
    """

    def __init__(
        self,
        index: shared.IndexLike,
        num_results: int = 1000,
        *,
        metadata: Iterable[str] | str = (),
        scoring: Scoring | str | None = None,
        **options: Any,
    ) -> None:
        if "k" in options:
            raise InputError("PyTerrier calls k num_results")
        self.index = shared.as_index(index)
        self.num_results = num_results
        names = [metadata] if isinstance(metadata, str) else metadata
        self.metadata = [name for name in names if name != "docno"]
        self.scoring = self.index.settings.scoring if scoring is None else as_scoring(scoring)
        self.options = options

    def transform(self, inp: Any) -> Any:
        """The input's columns with `docno`, `score` and `rank`, which counts from 0."""
        with pt.validate.any(inp) as valid:
            for column in ("query", "query_toks"):
                valid.query_frame(extra_columns=[column])
                valid.result_frame(extra_columns=[column])
        topics = inp.drop(columns=["rank", "score", *self.metadata], errors="ignore")
        keys = [str(qid) for qid in topics["qid"]]
        given = topics["query_toks" if "query_toks" in topics else "query"]
        queries = dict(zip(keys, given, strict=True))
        options = {"scoring": self.scoring, **self.options}
        if "docno" in topics:
            topics = topics.assign(docno=topics["docno"].astype(str))
            run = self._rescored(queries, zip(keys, topics["docno"], strict=True), options)
        elif len(queries) < len(keys):
            raise InputError(f"the query {max(queries, key=keys.count)!r} is in the topics twice")
        else:
            run = self.index.search_many(queries, self.num_results, **options)
        # Joined on the id as text, so that the input's own qid comes back as it was.
        found = run.to_frame("pyterrier").rename(columns={"qid": "_key"})
        topics = topics.assign(_key=keys).astype({"_key": str})
        shared_columns = [name for name in ("_key", "docno") if name in topics]
        columns = [*dict.fromkeys([*topics.columns.drop("_key"), *_ADDED])]
        return self._with_metadata(found.merge(topics, "left", shared_columns)[columns])

    def _rescored(
        self, queries: Mapping[str, Any], pairs: Iterable[tuple[str, str]], options: shared.Keywords
    ) -> Run:
        candidates: dict[str, list[str]] = {}
        for key, id in pairs:
            candidates.setdefault(key, []).append(id)
        rankings = {
            key: dict(
                zip(ids, shared.rescored(self.index, queries[key], ids, options), strict=True)
            )
            for key, ids in candidates.items()
        }
        return Run(rankings, self.scoring)

    def _with_metadata(self, frame: Any) -> Any:
        if not self.metadata:
            return frame
        documents = {id: self.index.get(id) for id in frame["docno"].unique()}
        rows = {
            id: shared.metadata_of(document) | {"title": document.title, "text": document.text}
            for id, document in documents.items()
            if document
        }
        ids = frame["docno"].tolist()
        return frame.assign(**{name: [rows[id].get(name) for id in ids] for name in self.metadata})

    def get_parameter(self, name: str) -> Any:
        """An attribute, or a parameter of the scoring."""
        parameters = self.scoring.parameters
        return parameters[name] if name in parameters else super().get_parameter(name)

    def set_parameter(self, name: str, value: Any) -> None:
        """Change an attribute, or a parameter of the scoring."""
        if name in self.scoring.parameters:
            self.scoring = replace(self.scoring, **{name: value})
        else:
            super().set_parameter(name, as_scoring(value) if name == "scoring" else value)

    def __repr__(self) -> str:
        return f"LuceneBM25({self.scoring})"


class Indexer(pt.Indexer):  # type: ignore[misc]
    """Builds an index in `path`, or a temporary one. The options are those of `Index.build`."""

    def __init__(self, path: str | os.PathLike[str] | None = None, **options: Any) -> None:
        self.path, self.options = path, options

    def index_inputs(self) -> list[list[str]]:
        """The columns that `index` needs, one way or the other."""
        return [["docno", "text"], ["docno", "toks"]]

    def index(self, iter: Any, **_: Any) -> Index:
        """Index a frame or dicts with `docno` and `text`, or `toks` for weights by token."""
        rows = iter.to_dict("records") if hasattr(iter, "to_dict") else iter
        records = ({"vector" if key == "toks" else key: row[key] for key in row} for row in rows)
        return Index.build(read_corpus(records, id_column="docno"), self.path, **self.options)
