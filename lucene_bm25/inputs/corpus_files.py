"""Choosing the reader for a corpus file, and for each file of a folder."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..documents import Batch, Document
from ..errors import InputError
from .columns import DOCUMENT
from .extraction import EXTRACTED, NoTextError, extract
from .frames import parquet_records
from .json_corpus import json_batches
from .json_values import is_json
from .records import Converter
from .sources import beir_file, check_not_packed
from .table_corpus import table_batches
from .tables import is_text_table
from .text_files import TextFile, extension, unreadable

FORMATS = ("json", "jsonl", "csv", "tsv", "parquet", "lines", "text")
_BY_EXTENSION = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".md", ".markdown", ".rst", ".txt", ".text"), "text"),
    **dict.fromkeys(EXTRACTED, "extracted"),
}
_WHOLE_FILE = ("text", "extracted")
_CLUTTER = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$")
_NAMES_SHOWN = 20


def path_batches(path: Path, converter: Converter) -> Iterator[Batch]:
    """The documents of a file or folder."""
    if path.is_dir():
        return _folder_batches(path, converter)
    return _file_batches(path, converter)


def _declared_format(path: Path, converter: Converter) -> str | None:
    return converter.options.format or _BY_EXTENSION.get(extension(path))


def _file_batches(path: Path, converter: Converter) -> Iterator[Batch]:
    batch = None
    for batch in _read_file(path, converter):
        yield batch
    if batch is None:
        warnings.warn(f"{path} holds no documents", stacklevel=1)


def _read_file(path: Path, converter: Converter) -> Iterator[Batch]:
    options = converter.options
    format = _declared_format(path, converter)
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
            yield Batch([_text_document(file, path.as_posix())], lambda _: str(path))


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
    _check_not_trec(file)
    if is_json(file):
        return "json"
    if is_text_table(file, DOCUMENT, converter.options):
        return "csv"
    if extension(file.path) == ".txt":
        return "text"
    raise InputError(
        f"cannot tell the format of {file.path}; give format= as one of {', '.join(FORMATS)}"
    )


def _check_not_trec(file: TextFile) -> None:
    if re.match(r"<DOC[\s>]", file.opening):
        raise InputError(
            f"{file.path} is a TREC collection, which needs Anserini's parsers: install the "
            "'pyserini' extra and read it as a TrecCollection or TrecwebCollection"
        )


def _text_document(file: TextFile, id: str) -> Document:
    if text := file.text().strip():
        return Document(id, text)
    raise NoTextError(f"{file.path} has no text")


def _folder_batches(folder: Path, converter: Converter) -> Iterator[Batch]:
    whole: list[Path] = []
    unknown: list[str] = []
    collections: list[Path] = []
    for path in _walk(folder):
        format = _declared_format(path, converter) if path.is_file() else None
        if format is None and path.is_file() and not extension(path).strip(".0123456789"):
            format = _format_without_extension(path)
        if format is None:
            unknown.append(path.relative_to(folder).as_posix())
        else:
            (whole if format in _WHOLE_FILE else collections).append(path)
    listed = ", ".join(map(repr, unknown[:_NAMES_SHOWN])) + ", ..." * (len(unknown) > _NAMES_SHOWN)
    if not whole and not collections:
        hint = f", only {listed}; unpack archives, or give format=" if unknown else ""
        raise InputError(f"{folder} holds no file of a known type{hint}")
    if unknown:
        message = f"skipped {len(unknown):,} of unknown type among the files in {folder}: {listed}"
        warnings.warn(message, stacklevel=1)
    for path in collections:
        yield from _file_batches(path, converter)
    documents = _whole_files(folder, whole, converter)
    yield from converter.batches(documents, lambda number: str(whole[number]))


def _format_without_extension(path: Path) -> str | None:
    with TextFile(path, "latin-1") as file:  # only to look at the first characters
        _check_not_trec(file)
        return "json" if is_json(file) else None


def _whole_files(
    folder: Path, paths: list[Path], converter: Converter
) -> Iterator[tuple[int, Document]]:
    options = converter.options
    for number, path in enumerate(paths):
        id = path.relative_to(folder).as_posix()
        try:
            if _declared_format(path, converter) == "extracted":
                yield number, extract(path, id, options.encoding)
                continue
            with TextFile(path, options.encoding) as file:
                if options.format is None:
                    _check_not_trec(file)
                yield number, _text_document(file, id)
        except NoTextError as error:
            warnings.warn(f"skipped a file: {error}", stacklevel=1)


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Files in order of name, without hidden ones. Links are followed, but not in a circle."""
    real = folder.resolve()
    if real in above:
        return
    if (corpus := beir_file(folder, "corpus")) and (
        beir_file(folder, "queries") or (folder / "qrels").is_dir()
    ):
        yield corpus
        return
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except OSError as error:
        raise unreadable(folder, error) from None
    for path in (folder / name for name in names if not _CLUTTER.match(name)):
        yield from _walk(path, above | {real}) if path.is_dir() else [path]
