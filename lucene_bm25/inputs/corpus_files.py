"""Choosing the reader for a corpus file."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..documents import Batch, Document
from ..errors import InputError
from .extraction import EXTRACTED, NoTextError, extract
from .frames import parquet_records
from .json_corpus import json_batches
from .json_values import is_json
from .records import Converter
from .roles import DOCUMENT
from .sources import JSON, PARQUET, check_not_packed
from .table_corpus import table_batches, table_options
from .tables import is_text_table
from .text_files import TextFile, extension

FORMATS = ("json", "jsonl", "csv", "tsv", "parquet", "lines", "text")
_BY_EXTENSION = {
    **dict.fromkeys(JSON, "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys(PARQUET, "parquet"),
    **dict.fromkeys((".md", ".markdown", ".rst", ".txt", ".text"), "text"),
    **dict.fromkeys(EXTRACTED, "extracted"),
}


def declared_format(path: Path, converter: Converter) -> str | None:
    """The format that the caller or the extension names, if either does."""
    return converter.options.format or _BY_EXTENSION.get(extension(path))


def file_batches(path: Path, converter: Converter) -> Iterator[Batch]:
    """The documents of a file."""
    batch = None
    for batch in _read_file(path, converter):
        yield batch
    if batch is None:
        warnings.warn(f"{path} holds no documents", stacklevel=1)


def _read_file(path: Path, converter: Converter) -> Iterator[Batch]:
    options = converter.options
    format = declared_format(path, converter)
    if format == "parquet":
        yield from frame_batches(parquet_records(path), converter, f"{path}, row")
        return
    if format == "extracted":
        yield Batch([extract(path, path.as_posix(), options.encoding)], lambda _: str(path))
        return
    with TextFile(path, options.encoding) as file:
        if options.format is None:
            check_not_packed(file)
            if format is None or extension(path) == ".txt":
                format = _format_by_content(file, converter)
        if format in ("json", "jsonl"):
            yield from json_batches(file, converter)
        elif format in ("csv", "tsv"):
            yield from table_batches(file, converter)
        elif format == "lines":
            lines = enumerate(map(str.strip, file.lines()), 1)
            yield from converter.batches((line for line in lines if line[1]), file.place)
        else:
            yield Batch([text_document(file, path.as_posix())], lambda _: str(path))


def frame_batches(
    records: Iterable[dict[Any, Any]], converter: Converter, unit: str = "row"
) -> Iterator[Batch]:
    """Batches of rows in which None is a gap, not a value."""
    for batch in converter.batches(enumerate(records, 1), lambda number: f"{unit} {number}"):
        for document in batch.documents:
            if document.metadata:
                items = document.metadata.items()
                document.metadata = {key: value for key, value in items if value is not None}
        yield batch


def _format_by_content(file: TextFile, converter: Converter) -> str:
    check_not_trec(file)
    if is_json(file):
        return "json"
    if is_text_table(file, DOCUMENT, table_options(file, converter)):
        return "csv"
    if extension(file.path) == ".txt":
        return "text"
    raise InputError(
        f"cannot tell the format of {file.path}; give format= as one of {', '.join(FORMATS)}"
    )


def check_not_trec(file: TextFile) -> None:
    """Refuse SGML that would otherwise pass as one long text."""
    if re.match(r"<DOC[\s>]", file.opening):
        raise InputError(
            f"{file.path} is a TREC collection, which needs Anserini's parsers: install the "
            "'pyserini' extra and use read_collection (--collection) with TrecCollection or "
            "TrecwebCollection"
        )


def text_document(file: TextFile, id: str) -> Document:
    """A whole file as one document."""
    if text := file.text().strip():
        return Document(id, text)
    raise NoTextError(f"{file.path} has no text")
