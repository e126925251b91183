"""What the readers share about paths: BEIR folders, and files that are not plain text."""

from pathlib import Path

from ..errors import InputError
from .text_files import TextFile, extension

_DATA = (".jsonl", ".json", ".tsv", ".csv", ".parquet")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def beir_file(folder: Path, stem: str) -> Path | None:
    """A data file such as corpus.jsonl or corpus.jsonl.gz, if the folder has one."""
    found = (path for path in folder.glob(f"{stem}.*") if extension(path) in _DATA)
    return min(found, key=lambda path: (_DATA.index(extension(path)), path), default=None)


def beir_member(path: Path, stem: str) -> Path:
    """The path itself or, if it is a BEIR folder, its file of the given stem."""
    if not path.is_dir():
        return path
    if member := beir_file(path, stem):
        return member
    raise InputError(f"{path} is a folder without {stem}.jsonl or {stem}.tsv; name a file")


def check_not_packed(file: TextFile) -> None:
    """Say what to do with a workbook or an archive, which no encoding would make readable."""
    if extension(file.path) in _SPREADSHEETS:
        raise InputError(f"{file.path} is a workbook; save the sheet as CSV UTF-8")
    if file.first_block.startswith(b"PK\x03\x04") or file.first_block[257:263] in (
        b"ustar\0",
        b"ustar ",
    ):
        raise InputError(f"{file.path} is an archive; unpack it and give the folder or file")
