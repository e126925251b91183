"""Builds an index with Pyserini's own indexer."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ..analysis import Analyzer
from ..documents import Batch, Document
from ..errors import InputError, UnsupportedError
from ..external.anserini import VIA_KEY
from ..inputs import Corpus
from ..progress import progress
from ..storage import metadata
from ..storage.folders import first_build, has_commit
from ..storage.settings import CONTENTS, Settings
from ..writing.building import Recipe, check_replaceable, start_reading
from ..writing.columns import preparing
from ..writing.replacing import check_only_index_files
from ..writing.transaction import numbered, without_duplicates
from .analyzers import indexer_arguments
from .runtime import calling, java, load
from .searching import spaced

_encode_json = msgspec.json.Encoder(enc_hook=metadata.plain).encode
# Anserini drops a document whose text Java's trim() empties. This space survives that, and is no
# token to any analyzer.
_NO_TEXT = "\N{EM SPACE}"
_MOST_CHARACTERS = 20_000_000
_TRIMMED = "".join(map(chr, range(0x21)))


def build(corpus: Corpus, path: Path, recipe: Recipe, threads: int, overwrite: bool) -> Settings:
    """Like `building.build`. The settings go into the one commit that Pyserini's writer makes."""
    for option in ("fields", "passages"):
        if getattr(recipe, option) is not None:
            raise UnsupportedError(
                f"via='pyserini' indexes whole documents, and takes no {option}="
            )
    module = load("index.lucene")
    check_replaceable(path, overwrite)
    settings, batches = start_reading(corpus, recipe)
    settings = replace(settings, words=False)
    arguments = indexer_arguments(settings.fields[CONTENTS])
    splitter = None
    if arguments is None:
        # Tokens in a row keep every count, but not the positions that phrases need.
        arguments, splitter = ["-pretokenized"], settings.fields[CONTENTS]
        settings = replace(settings, positions=False)
    arguments += ["-storeRaw"] * settings.store + ["-storePositions"] * settings.positions
    if has_commit(path):
        check_only_index_files(path)
    claim = nullcontext() if has_commit(path) else first_build(path)
    with claim, _indexer(module, path, arguments, threads) as indexer:
        check_replaceable(path, overwrite)  # again, now that no other build can finish
        _add(indexer, without_duplicates(numbered(batches, 0), {}), settings, splitter)
        with calling("write the index"):
            data = java("java.util.HashMap")()
            data.put(VIA_KEY, settings.to_json())
            indexer.writer.setLiveCommitData(data.entrySet())
            indexer.writer.commit()
    return settings


@contextmanager
def _indexer(module: Any, path: Path, arguments: list[str], threads: int) -> Iterator[Any]:
    """Anserini's SimpleIndexer. Its own `close` would commit a failed build and hide errors."""
    with calling(f"write to {path}"):
        indexer = module.LuceneIndexer(args=["-index", str(path), *arguments], threads=threads)
    try:
        # It would buffer 2 GB, whatever the heap.
        heap = java("java.lang.Runtime").getRuntime().maxMemory()
        indexer.object.writer.getConfig().setRAMBufferSizeMB(min(2048.0, heap / 5e6))
        yield indexer.object
    finally:
        with calling("close the index"):
            indexer.object.writer.rollback()


def _add(
    indexer: Any, batches: Iterable[Batch], settings: Settings, splitter: Analyzer | None
) -> None:
    uncut = replace(settings, fields={CONTENTS: Analyzer("whitespace")})
    done = 0
    with preparing(uncut, 1) as columns, progress("documents") as report:
        for batch in batches:
            columns.pack(batch)  # refuses what any other build refuses
            records = list(map(_record, batch.documents, _contents(batch, splitter)))
            with calling("index the documents"):
                added = indexer.addRawDocuments(records)
                failure = indexer.writer.getTragicException()
            if added < len(records):  # all that it says of an error
                cause = failure.getMessage() if failure else "is one over 20 million characters?"
                raise UnsupportedError(
                    f"Pyserini failed on {len(records) - added:,} of the {len(records):,} documents"
                    f" from {batch.locate(0)} on: {cause}"
                )
            done += added
            report(done)


def _contents(batch: Batch, splitter: Analyzer | None) -> list[str]:
    """What Anserini's analyzer gets: the text, or the tokens of an analyzer that it lacks."""
    texts = [document.contents for document in batch.documents if document.tokens is None]
    cut = iter(splitter.analyze_many(texts) if splitter else ())
    contents = []
    for place, document in enumerate(batch.documents):
        if splitter is None and document.tokens is not None:
            raise InputError(
                f"{batch.locate(place)}: via='pyserini' takes ready tokens only with no analyzer"
            )
        try:
            tokens = next(cut, None) if document.tokens is None else document.tokens
            if document.vector is not None:  # as Anserini's JsonVectorCollection gives it
                size = sum((len(term) + 1) * weight for term, weight in document.vector.items())
                if size > _MOST_CHARACTERS:
                    raise UnsupportedError("the weights are too large for Pyserini to index")
                tokens = list(Counter(document.vector).elements())
            contents.append(document.contents if tokens is None else spaced(tokens))
        except UnsupportedError as error:
            raise UnsupportedError(f"{batch.locate(place)}: {error}") from None
    return contents


def _record(document: Document, contents: str) -> str:
    """Pyserini's JSON, and whatever else it takes to give the document back."""
    if not contents.strip(_TRIMMED):
        contents += _NO_TEXT
    record = {
        "id": document.id,
        "contents": contents,
        "text": None if contents == document.contents else document.text,
        "title": document.title or None,
        "metadata": document.metadata or None,
        "tokens": document.tokens,
        "vector": document.vector,
    }
    return _encode_json({key: value for key, value in record.items() if value is not None}).decode()
