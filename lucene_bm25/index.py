"""The index, as users hold it."""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from . import engine
from .analysis import AnalyzerLike, Tokenizer, as_analyzer
from .documents import as_ids
from .errors import InputError, UnsupportedError
from .inputs import read_corpus
from .scoring import Scoring, as_scoring
from .search.commit import Commit, Source
from .search.filters import Where, is_empty, parse_where
from .search.searcher import Searcher
from .storage.folders import as_path
from .storage.passages import Passages
from .storage.settings import Fields
from .writing import building
from .writing.transaction import IdleWriter, Transaction, numbered, without_duplicates

if TYPE_CHECKING:
    from .servers import Export


class Index(Searcher):
    """A Lucene index on disk. Get one from `Index.build` or `Index.open`.

    Any number of threads and processes may search it while one of them changes it. A change is on
    disk when its call returns.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._writing = threading.RLock()
        self._transaction: Transaction | None = None
        self._idle_writer: IdleWriter | None = None
        self._remove_folder: weakref.finalize[..., Index] | None = None

    @classmethod
    def build(
        cls,
        source: Any,
        path: str | os.PathLike[str] | None = None,
        *,
        analyzer: AnalyzerLike | None = None,
        scoring: Scoring | str | None = None,
        fields: Fields | None = None,
        store: bool = True,
        positions: bool = True,
        passages: Passages | int | None = None,
        overwrite: bool = False,
        threads: int | None = None,
        via: Literal["pyserini"] | None = None,
    ) -> Self:
        """Index a file, a folder, or an iterable of texts, dicts, `Document`s or token lists.

        Without a `path` the index is temporary, and is gone once it is closed. `analyzer` defaults
        to `mixed`, or to `english` for `scoring="pyserini"`. `scoring` is the default for
        searches. `fields` indexes the named fields apart, and as a dict gives them analyzers of
        their own. `store=False` keeps no text and `positions=False` allows no phrases. `passages`
        splits documents into passages of that many characters. `via="pyserini"` has the
        installed Pyserini write the index. A build that fails changes nothing.

        `scoring` is `lucene` unless given. A server's index, as URL/NAME or from `connect`, is a
        source too, and brings its analyzers and scoring.
        """
        if via not in (None, "pyserini"):
            raise InputError(f"via must be 'pyserini' or None, not {via!r}")
        is_url = isinstance(source, str) and source.startswith(("http://", "https://"))
        if is_url or hasattr(type(source), "as_source"):
            from .servers import taken_over

            source, analyzer, scoring, fields = taken_over(source, analyzer, scoring, fields)
        scoring = "lucene" if scoring is None else scoring
        split = passages if isinstance(passages, Passages | None) else Passages(passages)
        recipe = building.Recipe(analyzer, as_scoring(scoring), fields, store, positions, split)
        corpus, threads = read_corpus(source), engine.thread_count(threads)
        folder = as_path(tempfile.mkdtemp(prefix="lucene-bm25-") if path is None else path)
        try:
            build = building.build
            if via:
                from .pyserini.indexing import build
            settings = build(corpus, folder, recipe, threads, overwrite)
            tokenizers = (analyzer.tokenizer for analyzer in settings.fields.values())
            index = cls(Source(folder, tokenizer=next(filter(None, tokenizers), None)))
        except BaseException:
            if path is None:
                _remove(folder, os.getpid())
            raise
        if path is None:
            index._remove_folder = weakref.finalize(index, _remove, folder, os.getpid())
        return index

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        analyzer: AnalyzerLike | None = None,
        tokenizer: Tokenizer | None = None,
        cache: bool = True,
    ) -> Self:
        """Open an index of ours, or, to read only, one that Pyserini or Anserini wrote.

        Only the latter may need its `analyzer` named. An index built with a Python `tokenizer`
        needs that function again. `cache=False` has Lucene's own searcher answer every query: the
        same results, more slowly and in less memory.
        """
        named = None if analyzer is None else as_analyzer(analyzer)
        tokenizer = tokenizer or (named.tokenizer if named else None)
        return cls(Source(as_path(path), named, tokenizer, bool(cache)))

    @property
    def path(self) -> Path:
        """The index's folder."""
        return self._source.path

    @contextmanager
    def _changing(self) -> Iterator[Transaction]:
        """This thread's open transaction, or a new one. Other threads wait their turn."""
        with self._writing:
            if self._transaction is not None:
                yield self._transaction
                return
            if not self._latest().is_ours:
                raise UnsupportedError(
                    "Pyserini or another program wrote this index, so it is read-only here"
                )
            idle, self._idle_writer = self._idle_writer, None
            transaction = Transaction(self.path, engine.thread_count(None), self._source, idle)
            try:
                with transaction as self._transaction:
                    yield transaction
            finally:
                self._transaction = None
                self._idle_writer = transaction.left_idle if self._commit else None

    def _on_new_commit(self, commit: Commit) -> None:
        # After another writer's commit ours is of no use, and would hold on to deleted files.
        idle = self._idle_writer
        if idle and idle.commit_file != commit.file:
            self._idle_writer = None

    @contextmanager
    def batch(self) -> Iterator[Self]:
        """Commit all the changes in a `with` block at its end, or none of them if it fails.

        Searches, inside the block too, see the changes only then.
        """
        with self._changing() as transaction, transaction.all_or_nothing():
            yield self

    def add(self, documents: Any) -> list[str]:
        """Add documents in any form that `build` takes, replacing those with the same ids.

        Returns their ids.
        """
        ids: dict[str, None] = {}
        with self._changing() as transaction:
            batches = read_corpus(documents).batches(transaction.settings.fields)
            batches = numbered(batches, transaction.settings.next_id)
            transaction.add(without_duplicates(batches, ids))
        return list(ids)

    def delete(
        self, ids: Iterable[str | int] | str | int | None = None, *, where: Where | None = None
    ) -> int:
        """Delete the documents with these ids, or those that pass a filter, and count them."""
        if (ids is None) == (where is None):
            raise InputError("delete takes either ids or a filter")
        if isinstance(ids, dict):
            raise InputError("to delete by a filter, pass it as where=")
        with self._changing() as transaction:
            settings = transaction.settings
            if where is not None:
                tree = parse_where(where, settings.metadata)
                if is_empty(tree):
                    raise InputError("an empty filter would delete everything")
                return transaction.delete(tree)
            doomed = as_ids(ids)
            if settings.passages and (passages := self._latest().call("get", ids=doomed)[0]):
                raise InputError(f"{passages[0]!r} is a passage; delete its document instead")
            return transaction.delete(("in", "parent" if settings.passages else "id", doomed))

    def compact(self) -> None:
        """Merge deleted documents away, after which scores equal those of a fresh build."""
        with self._changing() as transaction:
            transaction.compact()

    def export(
        self,
        target: Any,
        *,
        name: str,
        format: Literal["bulk", "snapshot"] = "bulk",
        shards: int = 1,
        replicas: int = 1,
        scoring: Scoring | str | None = None,
        pretokenize: bool = False,
        overwrite: bool = False,
        threads: int | None = None,
    ) -> "Export":
        """Put the index on Elasticsearch or OpenSearch as `name`, with the same scores.

        `target` is a server's URL or client, or a folder. A folder gets `_bulk` files, or with
        `format="snapshot"` a repository that OpenSearch 3.4 and later restore without indexing.
        `scoring` gives k1 and b in place of the index's own. Text is sent as our tokens where the
        server has no equal analyzer, or always with `pretokenize=True`. A failed export changes
        nothing, and nothing is replaced without `overwrite=True`.
        """
        from .servers import export

        return export(
            self, target, name, format, shards, replicas, scoring, pretokenize, overwrite, threads
        )

    def to_pyserini(self, *, pretokenized: bool = False) -> Any:
        """Pyserini's `LuceneSearcher` on this index, set to its analyzer, k1 and b.

        Pyserini lacks some analyzers, `mixed` among them. With `pretokenized=True` the searcher
        takes `" ".join(index.analyze(query))` instead.
        """
        from .pyserini.searching import lucene_searcher

        searcher = lucene_searcher(self._latest(), pretokenized)
        searcher._owner = self  # keeps a temporary index on disk
        return searcher

    def close(self) -> None:
        """Release the index's files and memory, and remove it if it is temporary."""
        super().close()
        self._idle_writer = None
        if self._remove_folder:
            self._remove_folder()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._remove_folder:
            raise UnsupportedError("a temporary index cannot be pickled; build it with a path")
        return type(self), (self._source,)

    def __repr__(self) -> str:
        return f"<Index {self.path}>"


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves its parent's index alone
        shutil.rmtree(folder, ignore_errors=True)
