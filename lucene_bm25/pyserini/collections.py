"""Anserini's collection parsers as a corpus."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..documents import Batch, Document
from ..engine import jvm
from ..errors import InputError
from ..inputs import Corpus
from ..inputs.records import Converter
from ..inputs.roles import ReadOptions
from ..storage.folders import as_path
from .runtime import as_dict, calling, java, start

_DOCUMENTS_PER_STEP = 64


def read_collection(path: str | os.PathLike[str], collection: str) -> Corpus:
    """Documents from a file or folder, parsed by one of Anserini's collection classes.

    `collection` is its name, such as "TrecCollection", "TrecwebCollection" or "HtmlCollection";
    the word "Collection" may be left out. A document's text is what Anserini would index.
    """
    source = as_path(path)
    if not source.exists():
        raise InputError(f"no such file or folder: {str(path)!r}")
    name = str(collection).removesuffix("Collection")
    name = f"{name[:1].upper()}{name[1:]}Collection"
    start()
    try:
        parser = java(f"io.anserini.collection.{name}")
    except jvm.java_exception():
        raise InputError(
            f"Anserini has no collection {collection!r}; its names are like TrecCollection,"
            " TrecwebCollection, HtmlCollection and JsonCollection"
        ) from None
    return Corpus(partial(_batches, parser, name, source), ReadOptions(), True)


def _batches(parser: Any, name: str, source: Path, converter: Converter) -> Iterator[Batch]:
    with calling(f"list {source}", InputError):
        collection = parser(java("java.io.File")(str(source)).toPath())
        files = {file.toString(): file for file in collection.getSegmentPaths().toArray()}
    counts = Counter[str]()
    for file in sorted(files):
        documents = _quietly(_documents(collection, files[file], counts), f"read {file}")
        place = partial("{}, document {}".format, file)
        yield from converter.batches(enumerate(documents, 1), place)
    if not counts["read"]:
        raise InputError(f"{name} finds no documents in {source}; is it the right collection?")
    if counts["skipped"]:
        warnings.warn(
            f"{name} left out {counts['skipped']:,} of the records in {source}, as it does in"
            " Pyserini",
            stacklevel=2,
        )


def _quietly(documents: Iterator[Document], task: str) -> Iterator[Document]:
    """Reads in steps, so that Java has its output back while the caller's code runs."""
    while True:
        with calling(task, InputError):
            step = list(islice(documents, _DOCUMENTS_PER_STEP))
        if not step:
            return
        yield from step


def _documents(collection: Any, file: Any, counts: Counter[str]) -> Iterator[Document]:
    segment = collection.createFileSegment(file)
    try:
        records = segment.iterator()
        while records.hasNext():
            record = records.next()
            is_indexable = record.indexable()
            counts["read" if is_indexable else "skipped"] += 1
            if is_indexable:
                fields = as_dict(record.fields()) if hasattr(record, "fields") else {}
                yield Document(record.id(), record.contents() or "", metadata=fields)
        if segment.getErrorStatus():
            raise InputError(f"Pyserini could not read {file.toString()} to its end")
        counts["skipped"] += segment.getSkippedCount()
    finally:
        segment.close()
