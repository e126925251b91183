"""Choosing the reader for a corpus file."""

import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..documents import Batch
from ..errors import InputError
from .files import kinds
from .files.reading import as_document, check_not_trec, plain_text, read_file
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
}
_WHOLE = kinds.EXTRACTED | kinds.MARKDOWN | {"rst", "text"}


def file_batches(path: Path, converter: Converter) -> Iterator[Batch]:
    """The documents of a file."""
    batch = None
    for batch in read_records(path, converter):
        yield batch
    if batch is None:
        warnings.warn(f"{path} holds no documents", stacklevel=1)


def read_records(path: Path, converter: Converter) -> Iterator[Batch]:
    """The records of a file or, if it is of a kind that has none, the file as one document."""
    options, type = converter.options, kinds.file_type(path.name)
    format = options.format or _BY_EXTENSION.get(extension(path))
    if format == "parquet":
        yield from frame_batches(parquet_records(path), converter, f"{path}, row")
        return
    if format is None and type in _WHOLE:
        if type in kinds.SHEETS and (options.columns or any(options.named.values())):
            raise InputError(f"{path} is a workbook; to read its rows, save the sheet as CSV UTF-8")
        document = read_file(path, path.as_posix(), _modified(path), options)
        yield Batch([document], lambda _: str(path))
        return
    with TextFile(path, options.encoding) as file:
        if options.format is None:
            check_not_packed(file)
            format = format or _format_by_content(file, converter)
        if format in ("json", "jsonl"):
            yield from json_batches(file, converter)
        elif format in ("csv", "tsv"):
            yield from table_batches(file, converter)
        elif format == "lines":
            lines = enumerate(map(str.strip, file.lines()), 1)
            yield from converter.batches((line for line in lines if line[1]), file.place)
        else:
            document = as_document(path, path.as_posix(), _modified(path), "", plain_text(file))
            yield Batch([document], lambda _: str(path))


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.is_file() else time.time_ns()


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
    type = kinds.file_type(file.path.name)
    is_script = kinds.is_bare(type) and file.first_block.startswith(b"#!")
    if (is_script or type in kinds.TEXT - {"txt", "log"}) and not converter.options.columns:
        return "text"  # code that is indented with tabs is no table
    if is_json(file):
        return "json"
    if is_text_table(file, DOCUMENT, table_options(file, converter)):
        return "csv"
    if type in kinds.TEXT:
        return "text"
    raise InputError(
        f"cannot tell the format of {file.path}; give format= as one of {', '.join(FORMATS)}"
    )
