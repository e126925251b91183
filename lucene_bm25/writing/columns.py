"""Batches of documents as the columns that Layout.java takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import msgspec

from .. import engine, limits
from ..analysis import Preparer
from ..documents import Batch, Document
from ..errors import InputError
from ..storage import metadata, passages
from ..storage.settings import CONTENTS, Settings, field_text

_DOCUMENT_SIZE = "the document's size in bytes"
_encode_json = msgspec.json.Encoder(enc_hook=metadata.plain).encode
_Prepare = Callable[[list[str]], Sequence[object]]


class Columns:
    """Checks and prepares the batches of one input. Use `preparing`."""

    def __init__(self, settings: Settings, prepare: dict[str, _Prepare]) -> None:
        self.metadata = metadata.Indexer(settings.metadata)
        self.fields_with_text: set[str] = set()
        self.added = settings.added
        self._settings = settings
        self._prepare = prepare
        self._handles = {
            name: Preparer(analyzer).handle() for name, analyzer in settings.fields.items()
        }

    def pack(self, batch: Batch) -> dict[str, object]:
        """A batch whose documents have ids. An error names the document that causes it."""
        try:
            return self._pack(batch.documents)
        except (InputError, UnicodeEncodeError) as batch_error:
            for place, document in enumerate(batch.documents):
                try:
                    self._pack([document])
                except (InputError, UnicodeEncodeError) as error:
                    cause = (
                        error if isinstance(error, InputError) else engine.surrogate_error(error)
                    )
                    raise InputError(f"{batch.locate(place)}: {cause}") from None
            raise batch_error from None

    def _pack(self, documents: list[Document]) -> dict[str, object]:
        ids = [document.id or "" for document in documents]
        _check_sizes("the id's size in bytes", ids, limits.ID_BYTES)
        contents = [
            document.contents if document.title else document.text for document in documents
        ]
        _check_sizes(_DOCUMENT_SIZE, contents, limits.DOCUMENT_BYTES)
        columns: dict[str, object] = {}
        if self._settings.passages:
            documents = list(passages.split(documents, self._settings.passages))
            columns["parents"] = [passages.parent_of(str(passage.id)) for passage in documents]
            ids = [str(passage.id) for passage in documents]
            contents = [passage.contents for passage in documents]
        if any([document.metadata for document in documents]):  # noqa: C419  (faster)
            columns["metadata"] = [
                self.metadata.fields(document.metadata) for document in documents
            ]
        if self._settings.store:
            columns["raws"] = raws = list(map(_encode_json, documents))
            limits.check(_DOCUMENT_SIZE, max(map(len, raws)), limits.DOCUMENT_BYTES)
        columns["ids"] = ids
        self.added += len(ids)
        columns["fields"] = [self._field(name, documents, contents) for name in self._handles]
        # Packed here, so that text that is not Unicode fails while its document is known.
        return {
            name: msgspec.Raw(msgspec.msgpack.encode(column)) for name, column in columns.items()
        }

    def _field(self, name: str, documents: list[Document], contents: list[str]) -> object:
        texts = (
            contents if name == CONTENTS else [field_text(document, name) for document in documents]
        )
        if any(texts):
            self.fields_with_text.add(name)
        ready = [document.tokens for document in documents]
        if ready.count(None) == len(ready) or name != self._settings.field_named(None):
            prepared = self._prepare[name](texts)
        else:
            rest = [text for text, tokens in zip(texts, ready, strict=True) if tokens is None]
            cut = iter(self._prepare[name](rest))
            prepared = [next(cut) if tokens is None else tokens for tokens in ready]
            _check_sizes(
                "a token's size in bytes",
                [t for tokens in ready for t in tokens or ()],
                limits.TOKEN_BYTES,
            )
        return {"name": name, "analyzer": self._handles[name].number, "texts": prepared}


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
