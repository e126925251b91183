"""What the readers share: BEIR folders, and sources that are not plain text."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError
from .frames import as_ir_dataset, frame_records, ir_dataset_records, is_frame, parquet_records
from .text_files import TextFile, extension

JSON = (".json", ".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
_DATA = (".jsonl", ".json", ".tsv", ".csv", ".parquet")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def beir_file(folder: Path, stem: str) -> Path | None:
    """A data file such as corpus.jsonl or corpus.jsonl.gz, if the folder has one."""
    found = (path for path in folder.glob(f"{stem}.*") if extension(path) in _DATA)
    return min(found, key=lambda path: (_DATA.index(extension(path)), path), default=None)


def beir_member(source: object, stem: str) -> object:
    """The source itself or, if it is a BEIR folder, its file of the given stem."""
    if not isinstance(source, str | PathLike) or not (path := Path(source)).is_dir():
        return source
    if member := beir_file(path, stem):
        return member
    raise InputError(f"{path} is a folder without {stem}.jsonl or {stem}.tsv; name a file")


def library_rows(
    source: object, part: str, format: str | None = None
) -> tuple[Iterator[tuple[int, dict[Any, Any]]], Callable[[int], str]] | None:
    """The numbered rows of a frame, a Parquet file or a data set's part, and their places."""
    if (dataset := as_ir_dataset(source)) is not None:
        return enumerate(ir_dataset_records(dataset, part), 1), "row {}".format
    if is_frame(source):
        return enumerate(frame_records(source), 1), "row {}".format
    if isinstance(source, str | PathLike):
        path = Path(source)
        if format == "parquet" or (format is None and extension(path) in PARQUET):
            return enumerate(parquet_records(path), 1), lambda number: f"{path}, row {number}"
    return None


def check_not_packed(file: TextFile) -> None:
    """Say what to do with a workbook or an archive, which no encoding would make readable."""
    if extension(file.path) in _SPREADSHEETS:
        raise InputError(f"{file.path} is a workbook; save the sheet as CSV UTF-8")
    if file.first_block.startswith(b"PK\x03\x04") or file.first_block[257:263] in (
        b"ustar\0",
        b"ustar ",
    ):
        raise InputError(f"{file.path} is an archive; unpack it and give the folder or file")
