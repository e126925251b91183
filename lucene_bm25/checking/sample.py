"""Small local indexes that stand in for a server's: some of its documents, or only its fields."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import engine
from ..analysis import Analyzer
from ..documents import Document
from ..inputs import read_corpus
from ..scoring import Scoring
from ..search.commit import Source
from ..search.searcher import Searcher
from ..servers.description import Described
from ..servers.importing import Copy, copy_of
from ..writing import building


@contextmanager
def _temporary(copy: Copy) -> Iterator[Searcher]:
    recipe = building.Recipe(None, copy.scoring, copy.fields, True, True, None, copy.mapping)
    with tempfile.TemporaryDirectory(prefix="lucene-bm25-", ignore_cleanup_errors=True) as folder:
        threads = engine.thread_count(None)
        building.build(read_corpus(copy.documents), Path(folder), recipe, threads, False, 0)
        index = Searcher(Source(Path(folder)))
        try:
            yield index
        finally:
            index.close()


@contextmanager
def copy_of_some(
    server: Described, ids: Iterable[str], fields: list[str] | None
) -> Iterator[Searcher]:
    """A copy that holds only the documents with these ids."""
    with _temporary(copy_of(server, None, fields, ids)) as index:
        yield index


@contextmanager
def fields_of(server: Described) -> Iterator[Searcher]:
    """An empty index with the server's text fields, even those that a copy could not reproduce."""
    names = [field.local for field in server.definition.text_fields.values()]
    fields = (
        server.layout.settings.fields
        if server.layout
        else dict.fromkeys(names, Analyzer("standard"))
    )
    none: list[Document] = []
    with _temporary(Copy(iter(none), dict(fields), Scoring(), None)) as index:
        yield index
