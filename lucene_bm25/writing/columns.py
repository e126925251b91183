"""Batches of documents as the columns that Batch.java takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from .. import engine, limits
from ..analysis import Preparer
from ..documents import Batch, Document
from ..errors import InputError
from ..storage import metadata, passages
from ..storage.settings import CONTENTS, Settings

_DOCUMENT_SIZE = "the document's size in bytes"
_LARGEST_WEIGHT = 2**24  # a float32 holds whole numbers up to here exactly
_LARGEST_SUM = 2**31 - 1  # Lucene counts a document's tokens in an int
_encode_json = msgspec.json.Encoder(enc_hook=metadata.plain).encode
_Prepare = Callable[[list[str]], Sequence[object]]


class StoredBatch(NamedTuple):
    """Documents or passages as an index has stored them, to be stored again as they are."""

    documents: list[Document]
    locate: Callable[[int], str]
    raws: list[str]


class Columns:
    """Checks and prepares the batches of one input. Use `preparing`."""

    def __init__(self, settings: Settings, prepare: dict[str, _Prepare]) -> None:
        self.metadata = metadata.Indexer(settings.metadata)
        self.fields_with_text: set[str] = set()
        self.batches = settings.batches
        self._settings = settings
        self._prepare = prepare
        self._mapped = None
        if settings.mapping:
            from .mapped import MappedColumns

            self._mapped = MappedColumns(settings, settings.mapping, prepare)
        self._handles = {
            name: Preparer(analyzer).handle() for name, analyzer in settings.fields.items()
        }

    def pack(self, batch: Batch | StoredBatch) -> dict[str, object]:
        """A batch whose documents have ids. An error names the document that causes it."""
        self.batches += 1
        number = {"number": self.batches} if self._settings.format > 1 else {}
        if isinstance(batch, StoredBatch):
            return self._pack(batch.documents, batch.raws) | number
        try:
            return self._pack(self._checked_and_split(batch.documents)) | number
        except (InputError, UnicodeEncodeError) as batch_error:
            for place, document in enumerate(batch.documents):
                try:
                    self._pack(self._checked_and_split([document]))
                except (InputError, UnicodeEncodeError) as error:
                    cause = (
                        error if isinstance(error, InputError) else engine.surrogate_error(error)
                    )
                    raise InputError(f"{batch.locate(place)}: {cause}") from None
            raise batch_error from None

    def _checked_and_split(self, documents: list[Document]) -> list[Document]:
        if self._mapped:
            documents = list(map(self._mapped.shaped, documents))
        ids = [document.id or "" for document in documents]
        _check_sizes("the id's size in bytes", ids, limits.ID_BYTES)
        if not self._settings.vectors and any([one.vector is not None for one in documents]):  # noqa: C419
            raise InputError("this index holds text, so it takes no 'vector'")
        if not self._settings.passages:
            return documents
        _check_sizes(_DOCUMENT_SIZE, self._contents(documents), limits.DOCUMENT_BYTES)
        return list(passages.split(documents, self._settings.passages))

    def _pack(self, documents: list[Document], raws: list[str] | None = None) -> dict[str, object]:
        ids, contents = [document.id or "" for document in documents], self._contents(documents)
        _check_sizes(_DOCUMENT_SIZE, contents, limits.DOCUMENT_BYTES)
        columns: dict[str, object] = {"ids": ids}
        if self._settings.passages:
            columns["parents"] = list(map(passages.parent_of, ids))
        if self._mapped:
            columns["mapped"], filtered = self._mapped.pack(documents)
            columns["metadata"] = list(map(self.metadata.fields, filtered))
        elif any([document.metadata for document in documents]):  # noqa: C419  (faster)
            columns["metadata"] = [
                self.metadata.fields(document.metadata) for document in documents
            ]
        if raws:
            columns["raws"] = raws
        elif self._settings.store:
            columns["raws"] = encoded = list(map(_encode_json, documents))
            limits.check(_DOCUMENT_SIZE, max(map(len, encoded)), limits.DOCUMENT_BYTES)
        field = _vectors if self._settings.vectors else self._texts
        columns["fields"] = [
            {"name": name, "analyzer": handle.number} | field(name, documents, contents)
            for name, handle in self._handles.items()
        ]
        # Packed here, so that text that is not Unicode fails while its document is known.
        return {
            name: msgspec.Raw(msgspec.msgpack.encode(column)) for name, column in columns.items()
        }

    def _contents(self, documents: list[Document]) -> list[str]:
        joint = self._settings.title_joint or "\n"
        return [f"{one.title}{joint}{one.text}" if one.title else one.text for one in documents]

    def _texts(
        self, name: str, documents: list[Document], contents: list[str]
    ) -> dict[str, object]:
        """A field's texts, prepared. Ready tokens take the place of those of the main field."""
        if self._mapped:  # which indexes the tokens; these texts only give the written words
            texts = [self._settings.text(document, name) for document in documents]
            return {"texts": self._prepare[name](texts)}
        has_ready = name == self._settings.field_named(None) and any(
            [document.tokens is not None for document in documents]  # noqa: C419  (faster)
        )
        if name == CONTENTS and not has_ready and self._settings.title_joint:
            return {"texts": self._prepare[name](contents)}
        lists = [self._settings.indexed_texts(document, name) or [""] for document in documents]
        if any(map(any, lists)):
            self.fields_with_text.add(name)
        ready = [document.tokens if has_ready else None for document in documents]
        tokens = [token for own in ready for token in own or ()]
        _check_sizes("a token's size in bytes", tokens, limits.TOKEN_BYTES)
        pairs = list(zip(lists, ready, strict=True))
        rest = [text for texts, own in pairs if own is None for text in texts]
        prepared = iter(self._prepare[name](rest))
        groups = [[*islice(prepared, len(texts))] if own is None else [own] for texts, own in pairs]
        return {"texts": [*chain.from_iterable(groups)], "counts": [*map(len, groups)]}


def _vectors(_name: str, documents: list[Document], _texts: list[str]) -> dict[str, object]:
    """Reading has left only positive whole weights."""
    vectors = []
    for document in documents:
        if document.vector is None:
            raise InputError("this index holds vectors, and the document has no 'vector'")
        tokens, weights = list(document.vector), list(document.vector.values())
        _check_sizes("a token's size in bytes", tokens, limits.TOKEN_BYTES)
        limits.check("a vector's largest weight", max(weights, default=0), _LARGEST_WEIGHT)
        limits.check("the sum of a vector's weights", sum(weights), _LARGEST_SUM)
        vectors.append((tokens, weights))
    return {"vectors": vectors}


@contextmanager
def preparing(settings: Settings, cores: int) -> Iterator[Columns]:
    """A `Columns`, with worker processes if an analyzer needs them."""
    with ExitStack() as stack:
        workers = {
            analyzer: stack.enter_context(Preparer(analyzer).on_cores(cores))
            for analyzer in set(settings.fields.values())
        }
        yield Columns(settings, {name: workers[own] for name, own in settings.fields.items()})


def _check_sizes(what: str, texts: list[str], limit: int) -> None:
    longest = max(map(len, texts), default=0)
    if 4 * longest > limit:
        size = longest if longest > limit else max(len(text.encode()) for text in texts)
        limits.check(what, size, limit)
