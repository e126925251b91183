"""Any source of documents as one lazy stream of batches."""

import io
import warnings
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from copy import copy
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

from .. import limits
from ..documents import Batch, Document
from ..errors import InputError
from .corpus_files import FORMATS, file_batches, frame_batches
from .folder_corpus import folder_batches
from .frames import as_ir_dataset, frame_records, ir_dataset_records, is_frame
from .records import Converter, Destination, EnterFolder, keyed_records
from .roles import ReadOptions, as_strings, make_options

_Read = Callable[[Converter], Iterator[Batch]]


class Corpus:
    """Documents that are read as they are needed. `read_corpus` makes one.

    `repeatable` says whether it can be gone through again, which a generator or a pipe cannot.
    """

    def __init__(self, read: _Read, options: ReadOptions, repeatable: bool) -> None:
        self._read, self._options = read, options
        self._started: list[bool] = []  # a list, so that copies with other options share it
        self._parts: Sequence[Corpus] = ()
        self.repeatable = repeatable

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(batch.documents for batch in self.batches())

    @property
    def chosen_columns(self) -> dict[str, Any]:
        """The `id`, `text` and `title` columns that were named in reading it."""
        named = [*(part.chosen_columns for part in self._parts), self._options.named]
        return {
            role: name
            for each in named
            for role, name in each.items()
            if name or (role, name) == ("title", "")  # ids that come later must still replace
        }

    def batches(
        self,
        fields: Collection[str] = (),
        remembered: Mapping[str, Any] | None = None,
        *,
        enter_folder: EnterFolder | None = None,
        cores: int | None = None,
    ) -> Iterator[Batch]:
        """The documents, about a megabyte or 2,000 at a time.

        Keys named in `fields` keep their own names, in the metadata, instead of becoming the text.
        `remembered` is an earlier corpus's `chosen_columns`, for the records that have them.
        """
        return self._start(Destination(fields, remembered or {}, enter_folder, cores))

    def _with(self, options: ReadOptions) -> "Corpus":
        merged = options.over(self._options)
        if merged == self._options:
            return self
        changed = copy(self)
        changed._options = merged
        return changed

    def _start(self, destination: Destination) -> Iterator[Batch]:
        if self._started and not self.repeatable:
            raise InputError("this corpus comes from a generator or pipe that was already read")
        self._started.append(True)
        return self._batches(Converter(self._options, destination))

    def _batches(self, converter: Converter) -> Iterator[Batch]:
        yield from _all_or_no_ids(self._read(converter))
        # Any one record may lack a title, so a misspelt name shows only now.
        if (title := self._options.named.get("title")) and converter.found_title is False:
            warnings.warn(f"no record has title_column={title!r}", stacklevel=1)


def read_corpus(
    source: object,
    *,
    encoding: str | None = None,
    format: str | None = None,
    columns: Sequence[str] | None = None,
    id_column: str | None = None,
    text_column: str | Sequence[str] | None = None,
    title_column: str | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
) -> Corpus:
    """Documents from a file, a folder, a frame, a data set or an iterable.

    An iterable holds texts, dicts, Documents or token lists; or Paths and corpora, which are
    read in turn. `format` is "json", "jsonl", "csv", "tsv", "parquet", "lines" (a document a
    line) or "text" (a document a file). `columns` names the columns of a table with no header.
    The `_column` options choose a column or key; an empty string chooses none. A key may be
    dotted, and `text_column` may list several. `encoding` is UTF-8 unless given. Options given
    with a corpus replace its own. `include` and `exclude` choose among a folder's files, with
    patterns as in .gitignore.
    """
    options = make_options(
        FORMATS, encoding, format, columns, id=id_column, text=text_column, title=title_column
    )
    chosen = as_strings("include", include), as_strings("exclude", exclude)
    return _corpus(source, options._replace(include=chosen[0], exclude=chosen[1]))


def _corpus(source: Any, options: ReadOptions) -> Corpus:
    if isinstance(source, Corpus):
        return source._with(options)
    if (dataset := as_ir_dataset(source)) is not None:
        return _of_rows(partial(ir_dataset_records, dataset, "docs"), options)
    if isinstance(source, str | PathLike):
        path = _existing(source)
        if path.is_dir():
            return Corpus(partial(folder_batches, path), options, True)
        return Corpus(partial(file_batches, path), options, path.is_file())
    if is_frame(source):
        return _of_rows(partial(frame_records, source), options)
    if isinstance(source, Document):
        source = [source]
    if isinstance(source, Mapping):
        return Corpus(partial(_dict_batches, source), options, True)
    if hasattr(type(source), "columns"):  # going through it would give columns, or their names
        raise InputError(
            f"a {type(source).__name__} is no corpus; make it a pandas or Polars DataFrame, an "
            "Arrow table or an iterable of dicts"
        )
    if isinstance(source, bytes | bytearray | memoryview | io.IOBase) or not isinstance(
        source, Iterable
    ):
        raise InputError(f"a corpus is a path or an iterable of documents, not {source!r:.80}")
    if isinstance(source, Sequence) and source and isinstance(source[0], PathLike | Corpus):
        parts = [_part(part, options) for part in source]
        joined = Corpus(partial(_joined, parts), options, all(part.repeatable for part in parts))
        joined._parts = parts
        return joined
    repeatable = isinstance(source, Sequence | Set | ValuesView) or hasattr(source, "ndim")
    return Corpus(partial(_item_batches, source), options, repeatable)


def _existing(source: str | PathLike[str]) -> Path:
    path = Path(source)
    try:
        if source and (str(path) == "-" or path.exists()):
            return path
    except OSError:  # a text, too long to be a name
        pass
    is_prose = " " in str(path) or not (path.suffix or str(path).isascii())  # Chinese has no spaces
    hint = "; a str is a path, so put a text in a list" if is_prose else ""
    raise InputError(f"no such file or folder: {str(source)!r:.300}{hint}")


def _of_rows(rows: Callable[[], Iterable[dict[Any, Any]]], options: ReadOptions) -> Corpus:
    return Corpus(lambda converter: frame_batches(rows(), converter), options, True)


def _part(source: object, options: ReadOptions) -> Corpus:
    if not isinstance(source, PathLike | Corpus):
        raise InputError(f"paths and corpora cannot be mixed with documents: {source!r:.80}")
    return _corpus(source, options)


def _joined(parts: Iterable[Corpus], converter: Converter) -> Iterator[Batch]:
    for part in parts:
        yield from part._with(converter.options)._start(converter.destination)


def _dict_batches(source: Mapping[Any, Any], converter: Converter) -> Iterator[Batch]:
    options = converter.options_for(list(islice(source, limits.METADATA_KEYS)))
    return _item_batches(keyed_records(source, options), converter)


def _item_batches(source: Iterable[object], converter: Converter) -> Iterator[Batch]:
    remaining = iter(source)
    for first in remaining:
        items = chain([first], remaining)
        if isinstance(first, PathLike | Corpus):
            return _joined((_part(item, converter.options) for item in items), converter)
        return converter.batches(enumerate(items, 1), "document {}".format)
    return iter(())


def _all_or_no_ids(batches: Iterable[Batch]) -> Iterator[Batch]:
    first: Batch | None = None
    for batch in batches:
        first = first or batch
        expected = first.documents[0].id is not None
        ids = map(attrgetter("id"), batch.documents)
        if not all(ids) if expected else any(ids):
            odd = [document.id is not None for document in batch.documents].index(not expected)
            places = [first.locate(0), batch.locate(odd)]
            has, lacks = places if expected else reversed(places)
            raise InputError(
                f"{lacks} has no id, but {has} has one; give every document an id, or none"
            )
        yield batch
