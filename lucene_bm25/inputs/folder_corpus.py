"""A folder as a corpus: either of files that are documents, or of shards that hold records."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..documents import Batch, Document
from ..errors import InputError
from .corpus_files import file_batches, read_records
from .files import kinds
from .files.listing import File, Listing, list_files
from .files.parallel import Outcomes, Skipped, read_files
from .files.reading import check_not_trec, is_script
from .json_values import is_json
from .records import Converter
from .roles import ReadOptions
from .sources import beir_file
from .text_files import TextFile, UnreadableError

_NAMES_SHOWN = 20
_PROSE = kinds.KNOWN - kinds.DATA


def folder_batches(folder: Path, converter: Converter) -> Iterator[Batch]:
    """The records of a folder's shards, if it is made of them, and a document a file."""
    options = converter.options
    if corpus := beir_corpus(folder):
        yield from file_batches(corpus, converter)
        return
    listing = list_files(folder, options.include, options.exclude)
    if not listing.files:  # repositories ignore their data sets
        everything = list_files(folder, options.include, options.exclude, gitignore=False)
        if all(kinds.file_type(file.name) in kinds.DATA for file in everything.files):
            listing = everything
    shards = find_shards(folder, listing.files, options)
    files, unknown = sort_by_type(folder, [f for f in listing.files if f not in shards], options)
    if not files and not shards:
        raise nothing_to_read(folder, listing, unknown)
    if shards and listing.unreadable:
        raise InputError(min(listing.unreadable.values()))
    _report(folder, listing, unknown)
    have_ids = True
    for file in _without_beir_queries(folder, shards):
        for batch in file_batches(folder / file.name, converter):
            have_ids = batch.documents[0].id is not None
            yield batch
    if not have_ids:
        for file in files:
            warn_of_skipped(f"{folder / file.name} is not among the shards")
    elif files:
        outcomes = read_files(folder, files, options, converter.destination.cores)
        if enter := converter.destination.enter_folder:
            outcomes = enter(folder, options, outcomes)
        yield from document_batches(folder, _documents(outcomes, bool(shards)), converter)


def document_batches(
    folder: Path, documents: Iterable[Document], converter: Converter
) -> Iterator[Batch]:
    """Batches in which each document's place is its file."""
    for batch in converter.batches(enumerate(documents), str):
        paths = [document.metadata["path"] for document in batch.documents]
        yield Batch(batch.documents, partial(_place, folder, paths))


def _place(folder: Path, paths: list[str], position: int) -> str:
    return str(folder / paths[position])


def beir_corpus(folder: Path) -> Path | None:
    """The corpus file of a folder in BEIR's layout."""
    corpus = beir_file(folder, "corpus")
    is_beir = corpus and (beir_file(folder, "queries") or (folder / "qrels").is_dir())
    return corpus if is_beir else None


def sort_by_type(
    folder: Path, files: Iterable[File], options: ReadOptions
) -> tuple[list[File], list[str]]:
    """The files that may have text, and the names of the others."""
    known, unknown = [], []
    for file in files:
        stem, _, extension = file.name.rpartition(".")  # enough for most files, and quicker
        if (
            (stem and extension in kinds.KNOWN)
            or options.format
            or kinds.file_type(file.name) in kinds.KNOWN
            or is_script(folder / file.name)
        ):
            known.append(file)
        else:
            unknown.append(file.name)
    return known, unknown


def find_shards(folder: Path, files: list[File], options: ReadOptions) -> dict[File, None]:
    """The files that are read as records. A folder of documents has none."""
    if options.format:
        return {} if options.format == "text" else dict.fromkeys(files)
    types = {file: kinds.file_type(file.name) for file in files}
    types |= {
        f: "txt" for f, type in types.items() if kinds.is_bare(type) and is_script(folder / f.name)
    }
    maybe = [file for file, type in types.items() if type in kinds.DATA or kinds.is_bare(type)]
    prose = [file.name for file, type in types.items() if type in _PROSE and file.size]
    documents = sum(not kinds.ABOUT_A_FOLDER.match(name.rpartition("/")[2]) for name in prose)
    names_columns = options.columns or any(options.named.values())
    if len(maybe) < documents and not names_columns:
        return {}
    data = [file for file in maybe if types[file] in kinds.DATA or _is_json(folder / file.name)]
    if prose and not names_columns:
        shards = _without_beir_queries(folder, data)
        paths = (folder / file.name for file in shards if types[file] not in kinds.RECORDS)
        if len(data) <= documents or not all(_has_records(path, options) for path in paths):
            return {}
    return dict.fromkeys(data)


def _is_json(path: Path) -> bool:
    try:
        with TextFile(path, "latin-1") as file:  # only to look at the first characters
            check_not_trec(file)
            return is_json(file)
    except UnreadableError:
        return False


def _has_records(path: Path, options: ReadOptions) -> bool:
    """Whether a JSON file or a table has a column for the text."""
    converter = Converter(options)
    with suppress(InputError):
        next(read_records(path, converter), None)
    return converter.found_text


def _without_beir_queries(folder: Path, shards: Collection[File]) -> list[File]:
    """Of each subfolder in BEIR's layout, only the corpus."""
    corpora = {
        file.name.rpartition("corpus.")[0]: file
        for file in shards
        if "/corpus." in file.name
        and beir_corpus((folder / file.name).parent) == folder / file.name
    }
    return [
        file
        for file in shards
        if file in corpora.values() or not file.name.startswith(tuple(corpora))
    ]


def nothing_to_read(folder: Path, listing: Listing, unknown: list[str]) -> InputError:
    """The error for a folder without a file that could have text."""
    hint = "; hidden files, dependencies and what .gitignore names are left out"
    if unknown:
        hint = f", only {_listed(unknown)}; unpack archives, or give format="
    elif causes := listing.unreadable | listing.passed_over:
        hint = f"; {min(causes.values())}"
    return InputError(f"{folder} holds no file of a known type{hint}")


def warn_of_skipped(cause: object) -> None:
    """Reports one file."""
    warnings.warn(f"skipped a file: {cause}", stacklevel=1)


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)


def _report(folder: Path, listing: Listing, unknown: list[str]) -> None:
    if unknown:
        warnings.warn(
            f"skipped {len(unknown):,} of unknown type among the files in {folder}: "
            + _listed(unknown),
            stacklevel=1,
        )
    for cause in sorted((listing.unreadable | listing.passed_over).values()):
        warn_of_skipped(cause)


def _documents(outcomes: Outcomes, has_others: bool) -> Iterator[Document]:
    """Reports the skipped files. If there is nothing else, the first one's cause is an error."""
    held_back: list[Skipped] = []
    for _, outcome in outcomes:
        if isinstance(outcome, Skipped):
            held_back.append(outcome)
        else:
            has_others = True
            yield outcome
        while has_others and held_back:
            warn_of_skipped(held_back.pop(0).error)
    for skipped in held_back[1:]:
        warn_of_skipped(skipped.error)
    if held_back:
        raise held_back[0].error
