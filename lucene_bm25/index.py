"""The index, as users hold it."""

import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal, Self

from . import engine
from .analysis import AnalyzerLike, Tokenizer, as_analyzer
from .documents import Document, as_id, as_ids
from .errors import DamagedIndexError, InputError, UnsupportedError
from .external.any_index import NamedFields, index_folder
from .inputs import read_corpus
from .scoring import Scoring, as_scoring
from .search.commit import Source
from .search.filters import Node, Where, ids_filter, is_empty, parse_where
from .storage.folders import as_followed_path
from .storage.passages import Passages
from .storage.settings import Fields
from .storage.temporary import TemporaryFolder
from .sync import Changes, Ledger, if_unchanged, sync_folder, sync_options
from .writing import building
from .writing.deleting import whole_documents_only
from .writing.lock import DEFAULT_TIMEOUT, checked_timeout
from .writing.transaction import (
    numbered,
    without_duplicates,
)
from .writing.turns import BatchBlock
from .writing.writable import Writable

if TYPE_CHECKING:
    from .export import Export


class Index(Writable):
    """A Lucene index on disk. Get one from `Index.build` or `Index.open`.

    Any number of threads and processes may search it while one of them changes it. A change is on
    disk when its call returns.
    """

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
        lock_timeout: float = DEFAULT_TIMEOUT,
    ) -> Self:
        """Index a file, a folder, or an iterable of texts, dicts, `Document`s or token lists.

        Without a `path` the index is temporary, and is gone once it is closed. `analyzer` defaults
        to `mixed`, or to `english` for `scoring="pyserini"`. `scoring` is the default for
        searches. `fields` indexes the named fields apart, and as a dict gives them analyzers of
        their own. `store=False` keeps no text and `positions=False` allows no phrases. `passages`
        splits documents into passages of that many characters. `via="pyserini"` has the
        installed Pyserini write the index. A build that fails changes nothing. `lock_timeout` is
        as for `open`.

        `scoring` is `lucene` unless given, or `impact` for documents with a `vector`. A server's
        index, as URL/NAME or from `connect`, is a source too, and brings its mapping, analyzers
        and scoring; `fields` then leaves the other text fields out.
        """
        if via not in (None, "pyserini"):
            raise InputError(f"via must be 'pyserini' or None, not {via!r}")
        is_url = isinstance(source, str) and source.startswith(("http://", "https://"))
        mapping = None
        if is_url or hasattr(type(source), "as_source"):
            from .servers import taken_over

            source, fields, own, mapping = taken_over(source, analyzer, fields)
            scoring = scoring or own
            if via:  # Pyserini indexes the title and the text as one field
                analyzer, fields, mapping = next(iter(fields.values())), None, None
        scoring = None if scoring is None else as_scoring(scoring)
        split = passages if isinstance(passages, Passages | None) else Passages(passages)
        recipe = building.Recipe(analyzer, scoring, fields, store, positions, split, mapping)
        corpus, threads = read_corpus(source), engine.thread_count(threads)
        lock_timeout = checked_timeout(lock_timeout)
        temporary = TemporaryFolder() if path is None else None
        folder = temporary.path if temporary else as_followed_path(path or "")
        try:
            arguments = corpus, folder.resolve(), recipe, threads, overwrite
            if via:
                from .pyserini.indexing import build

                settings = build(*arguments)
            else:
                settings = building.build(*arguments, lock_timeout)
            tokenizers = (analyzer.function for analyzer in settings.fields.values())
            tokenizer = next(filter(None, tokenizers), None)
            index = cls(Source(folder, tokenizer=tokenizer, lock_timeout=lock_timeout))
        except BaseException:
            if temporary:
                temporary.remove()
            raise
        if temporary:
            index._own(temporary)
        return index

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        id_field: str | None = None,
        field: str | Iterable[str] | None = None,
        analyzer: AnalyzerLike | None = None,
        tokenizer: Tokenizer | None = None,
        cache: bool = True,
        lock_timeout: float = DEFAULT_TIMEOUT,
    ) -> Self:
        """Open an index of ours, or, to read only, any other Lucene index.

        One that Pyserini or Anserini wrote may need its `analyzer` named. Any other needs that, the
        `id_field` that identifies a document, and the text `field` or fields to search.

        An index built with a Python `tokenizer`
        needs that function again. `cache=False` has Lucene's own searcher answer every query: the
        same results, more slowly and in less memory. A change waits `lock_timeout` seconds for
        another writer, and then raises `LockedError`.
        """
        named = None if analyzer is None else as_analyzer(analyzer)
        tokenizer = tokenizer or (named.function if named else None)
        folder, timeout = index_folder(as_followed_path(path)), checked_timeout(lock_timeout)
        fields = NamedFields.of(id_field, field)
        return cls(Source(folder, named, tokenizer, bool(cache), timeout, fields))

    def batch(self) -> AbstractContextManager[Self]:
        """Commit all the changes in a `with` block at its end, or none of them if it fails.

        Searches, inside the block too, see the changes only then. The batch belongs to the thread
        and task that opened it. Others take part by calling the `batch` of
        `with index.batch() as batch`, which has all of the index's methods.
        """
        return BatchBlock(lambda: self._changing(is_batch=True), self._handle_on)

    def add(self, documents: Any) -> list[str]:
        """Add documents in any form that `build` takes, replacing those with the same ids.

        Returns their ids. The columns that the index was built from, such as a `text_column`,
        serve again in records that have them.
        """
        ids: dict[str, None] = {}
        with self._changing() as transaction:
            corpus, settings = read_corpus(documents), transaction.settings
            # Readers have cycles, which must not keep a dropped index open.
            ledger = Ledger(transaction, weakref.proxy(self))
            keys = [*settings.fields, *(settings.mapping.keys if settings.mapping else ())]
            batches = corpus.batches(keys, settings.columns, enter_folder=ledger.enter_folder)
            if settings.format > 1 and not settings.batches:
                first, batches = building.peek(batches)
                transaction.settings = building.for_first_input(settings, corpus, first)
            transaction.add(without_duplicates(numbered(batches, settings.next_id), ids))
            ledger.save(transaction)
        return list(ids)

    def sync(
        self,
        folder: str | os.PathLike[str],
        *,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        encoding: str | None = None,
        format: Literal["text"] | None = None,
        allow_empty: bool = False,
        moved_from: str | os.PathLike[str] | None = None,
    ) -> Changes:
        """Add, replace and remove documents in one commit, to match a folder's files.

        It reads only files that changed, and removes only documents that came from this folder.
        The options of `read_corpus` are remembered for each folder; an empty list clears patterns.
        A folder that is missing or empty is an error unless `allow_empty=True`. `moved_from` is
        the path that the folder had before.
        """
        options = sync_options(include, exclude, encoding, format)
        is_idle = self._transaction is None and moved_from is None
        if is_idle and (changes := if_unchanged(self._latest(), self, folder, options)):
            return changes
        with self._changing() as transaction:
            return sync_folder(transaction, self, folder, options, allow_empty, moved_from)

    def update(
        self,
        id: str | int,
        changes: Mapping[str, Any] | None = None,
        *,
        remove: Iterable[str] | str = (),
    ) -> Document:
        """Change some keys of a document, keep the others, and return the new document.

        `changes` holds `text`, `title` or metadata keys, which may be dotted. `remove` names
        metadata keys to take away. The index must store its text.
        """
        from .writing.updating import update

        with self._changing() as transaction:
            return update(transaction, as_id(id), changes, remove)

    def delete(
        self, ids: Iterable[str | int] | str | int | None = None, *, where: Where | None = None
    ) -> int:
        """Delete the documents with these ids, or those that pass a filter, and count them."""
        if (ids is None) == (where is None):
            raise InputError("delete takes either ids or a filter")
        if isinstance(ids, Mapping):
            raise InputError("to delete by a filter, pass it as where=")
        with self._changing() as transaction:
            if where is None:
                filter: Node = ids_filter(as_ids(ids))
            elif is_empty(filter := parse_where(where, transaction.settings.metadata)):
                raise InputError("an empty filter would delete everything")
            if transaction.settings.passages:
                filter = whole_documents_only(transaction.uncommitted(), filter)
            return transaction.delete(filter)

    def compact(self) -> None:
        """Merge deleted documents away, after which scores equal those of a fresh build."""
        with self._changing() as transaction:
            transaction.compact()

    def upgrade(self) -> bool:
        """Index the stored documents again in the present format. False if it has that already."""
        from .writing.upgrading import upgrade

        with self._changing() as transaction:
            return upgrade(transaction)

    def verify(self) -> None:
        """Check every file's checksum and the index's structure, or raise `DamagedIndexError`."""
        super().verify()
        while True:
            commit = self._latest()
            try:
                return commit.verify_attachments()
            except DamagedIndexError:
                if commit.is_latest():  # otherwise a writer has removed them
                    raise

    def export(
        self,
        target: Any,
        *,
        name: str,
        format: Literal["bulk", "snapshot", "solr"] = "bulk",
        shards: int = 1,
        replicas: int | None = None,
        scoring: Scoring | str | None = None,
        pretokenize: bool = False,
        settings: Mapping[str, Any] | None = None,
        mappings: Mapping[str, Any] | None = None,
        overwrite: bool = False,
        threads: int | None = None,
    ) -> "Export":
        """Put the index on Elasticsearch, OpenSearch or Solr as `name`, with the same scores.

        `target` is a server's URL or client, or a folder. A folder gets `_bulk` files, with
        `format="snapshot"` a repository that OpenSearch 3.4 and later restore without indexing, or
        with `format="solr"` a config set and documents. `scoring` gives k1 and b in place of the
        index's own. The server runs our analyzers, so any client can search and write; one that it
        cannot run needs `pretokenize=True`, which sends our tokens. `settings` and `mappings` are
        added to ours. A failed export changes nothing, and only `overwrite=True` replaces anything.
        """
        from .export import checked_options, export

        commit = self._latest()
        options = checked_options(
            name=name,
            shards=shards,
            replicas=replicas,
            scoring=commit.settings.scoring if scoring is None else scoring,
            pretokenize=pretokenize,
            settings=settings,
            mappings=mappings,
            overwrite=overwrite,
            threads=threads,
        )
        return export(commit, target, format, options)

    def to_pyserini(self, *, pretokenized: bool = False) -> Any:
        """Pyserini's `LuceneSearcher` on this index, set to its analyzer, k1 and b.

        Pyserini lacks some analyzers, `mixed` among them. With `pretokenized=True` the searcher
        takes `" ".join(index.analyze(query))` instead.
        """
        from .pyserini.searching import lucene_searcher

        searcher = lucene_searcher(self._latest(), pretokenized)
        searcher._owner = self  # keeps a temporary index on disk
        return searcher

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._temporary:
            raise UnsupportedError("a temporary index cannot be pickled; build it with a path")
        return type(self), (self._source,)

    def __repr__(self) -> str:
        return f"<Index {self.path}>"
