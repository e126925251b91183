"""Sparse vectors whose dot product is the index's score, for vector databases."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

import numpy as np

from ..engine.operations import terms as operations
from ..errors import InputError
from ..scoring import Scoring
from ..search.filters import Where
from ..search.opening import Searchable, as_searcher
from ..search.options import SearchOptions
from ..search.queries import Query
from ..storage.folders import as_path

# About so many values come from the engine at a time. Each time it walks all the terms.
_PAGE_ENTRIES = 2_000_000
_APPLICATION_ID = int.from_bytes(b"BM25")
_NUMBER = "SELECT number FROM terms WHERE field = ? AND term = ?"


class SparseVector(NamedTuple):
    """Term numbers in ascending order, and their values."""

    indices: list[int]
    values: list[float]


class SparseEncoder:
    """Makes vectors of an index's documents and of queries. Their dot product is the score.

    `vocabulary` is a file that gives each term a number of its own, from 1. `documents` creates it
    and adds to it, and never changes a number, so keep it for as long as you keep the vectors.
    `scoring`, `fields` and `combine` are those of `Index.search`.
    """

    def __init__(
        self,
        index: Searchable,
        vocabulary: str | os.PathLike[str],
        *,
        scoring: Scoring | str | None = None,
        fields: Mapping[str, float] | Iterable[str] | None = None,
        combine: Literal["sum", "combined"] = "sum",
    ) -> None:
        if combine not in ("sum", "combined"):
            raise InputError(f"a dot product needs combine='sum' or 'combined', not {combine!r}")
        self._index, self._path = as_searcher(index), as_path(vocabulary)
        checked, _ = self._index._latest().options(
            {"scoring": scoring, "fields": fields, "combine": combine}
        )
        self._options = SearchOptions(
            scoring=checked.scoring, fields=checked.weights, combine=combine
        )

    def documents(self, where: Where | None = None) -> Iterator[tuple[str, SparseVector]]:
        """The id and vector of every document, or of those that pass a filter."""
        commit = self._index._latest()
        start: int | None = 0
        _, packed = commit.options({**self._options, "where": where})
        while start is not None:
            page = operations.document_vectors(commit, packed, start, _PAGE_ENTRIES)
            rows, values = (
                np.frombuffer(page.rows, np.int32),
                np.frombuffer(page.values, np.float32),
            )
            columns, start = np.frombuffer(page.columns, np.int32), page.next_start
            numbers = np.array(self._assign(page.dimensions), np.int64)[columns]
            order = np.argsort(rows.astype(np.int64) << 32 | numbers)
            ends = np.searchsorted(rows[order], np.frombuffer(page.documents, np.int32), "right")
            for id, own in zip(page.ids, np.split(order, ends), strict=False):
                yield id, SparseVector(numbers[own].tolist(), values[own].tolist())

    def query(self, query: Query) -> SparseVector:
        """A query's vector. It leaves out the terms that no document's vector has had."""
        commit, request = self._index._request(query, self._options)
        weights = operations.query_vector(commit, request)
        if not self._path.exists():
            raise InputError(f"there is no vocabulary {self._path}; encode the documents first")
        with self._vocabulary() as database:
            found = [
                (database.execute(_NUMBER, term).fetchone(), weight) for term, weight in weights
            ]
        pairs = sorted((row[0], weight) for row, weight in found if row)
        return SparseVector([number for number, _ in pairs], [weight for _, weight in pairs])

    def _assign(self, terms: list[list[str]]) -> list[int]:
        with self._vocabulary() as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(
                "CREATE TABLE IF NOT EXISTS terms"
                " (number INTEGER PRIMARY KEY, field TEXT, term TEXT, UNIQUE (field, term))"
            )
            database.executemany("INSERT OR IGNORE INTO terms (field, term) VALUES (?, ?)", terms)
            return [database.execute(_NUMBER, term).fetchone()[0] for term in terms]

    @contextmanager
    def _vocabulary(self) -> Iterator[sqlite3.Connection]:
        """SQLite keeps the numbers right through crashes, and with several processes at work."""
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                owner, pages = database.execute(
                    "SELECT * FROM pragma_application_id, pragma_page_count"
                ).fetchone()
                if pages and owner != _APPLICATION_ID:
                    raise sqlite3.DatabaseError("it is another program's database")
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self._path} cannot be used as a vocabulary: {error}") from None
