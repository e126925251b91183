"""A folder as a corpus, with a warning for each file that is passed over."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from ..documents import Batch, Document
from ..errors import InputError
from .corpus_files import check_not_trec, declared_format, file_batches, text_document
from .extraction import NoTextError, extract
from .json_values import is_json
from .records import Converter
from .sources import beir_file
from .text_files import TextFile, UndecodableError, extension, unreadable

_WHOLE_FILE = ("text", "extracted")
_CLUTTER = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$")
_LUCENE_LOCK = "write.lock"  # stays in every folder that Lucene has written to
_NAMES_SHOWN = 20


def folder_batches(folder: Path, converter: Converter) -> Iterator[Batch]:
    """The documents of every file below a folder: collections first, then single documents."""
    whole: list[Path] = []
    unknown: list[str] = []
    collections: list[Path] = []
    for path in _walk(folder):
        format = declared_format(path, converter) if path.is_file() else None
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
    try:
        for path in collections:
            yield from file_batches(path, converter)
        documents = _whole_files(folder, whole, converter)
        yield from converter.batches(documents, lambda number: str(whole[number]))
    except UndecodableError as error:
        # Given for the sake of one file, it would garble the others, and not always with an error.
        raise error.advising(
            "a folder is read in one encoding, so save this file as UTF-8 or, only if all the "
            "text files share another (such as gbk or big5), name it with encoding="
        ) from None


def _format_without_extension(path: Path) -> str | None:
    with TextFile(path, "latin-1") as file:  # only to look at the first characters
        check_not_trec(file)
        return "json" if is_json(file) else None


def _whole_files(
    folder: Path, paths: list[Path], converter: Converter
) -> Iterator[tuple[int, Document]]:
    options = converter.options
    for number, path in enumerate(paths):
        id = path.relative_to(folder).as_posix()
        try:
            if declared_format(path, converter) == "extracted":
                yield number, extract(path, id, options.encoding)
                continue
            with TextFile(path, options.encoding) as file:
                if options.format is None:
                    check_not_trec(file)
                yield number, text_document(file, id)
        except NoTextError as error:
            warnings.warn(f"skipped a file: {error}", stacklevel=1)


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Files in order of name, less hidden ones and indexes. Links are followed, not in circles."""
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
    if above and _LUCENE_LOCK in names:
        return
    for path in (folder / name for name in names if not _CLUTTER.match(name)):
        yield from _walk(path, above | {real}) if path.is_dir() else [path]
