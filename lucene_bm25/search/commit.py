"""One commit of an index, held open. All the steps of one search see the same commit."""

import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from .. import engine
from ..analysis import Analyzer, Tokenizer
from ..documents import Document
from ..errors import IndexNotFoundError, InputError, UnsupportedError
from ..storage.folders import missing_index
from ..storage.settings import COMMIT_KEY, Settings
from .foreign import VIA_KEY, foreign_document, foreign_options, foreign_settings
from .options import Options, SearchOptions, check_options
from .queries import engine_options

_decode_document = msgspec.json.Decoder(Document).decode


class Source(NamedTuple):
    """The arguments of `Index.open`."""

    path: Path
    analyzer: Analyzer | None = None
    tokenizer: Tokenizer | None = None
    cache: bool = True


class Commit:
    """The latest commit at the time of opening. It closes when the last reference goes."""

    def __init__(self, source: Source, previous: "Commit | None" = None) -> None:
        self.source = source
        self.engine: engine.Engine = previous.engine if previous else engine.CURRENT
        number, self.file, data, self.size, self.lucene_version = self._open(previous)
        self.handle = engine.Handle(self.engine, number)
        self._path = str(source.path / self.file)
        self._stamp = self._read_stamp()
        self.is_ours = COMMIT_KEY in data
        self.settings = self._read_settings(data)
        self._analyzers = {
            name: analyzer._handle(self.engine) for name, analyzer in self.settings.fields.items()
        }
        self._latest_options: tuple[bytes, tuple[Options, msgspec.Raw]] | None = None

    def _open(self, previous: "Commit | None") -> Any:
        path = self.source.path
        if not path.is_dir():  # Lucene would create it
            raise missing_index(path)
        try:
            try:
                # Snapshot.reopen calls a method that the newest Lucene has changed.
                can_reuse = self.engine is engine.CURRENT
                reused = previous.handle.number if previous and can_reuse else None
                return self.engine.call("open", path=str(path), index=reused)
            except engine.IndexTooNewError:
                self.engine = engine.NEWEST
                return self.engine.call("open", path=str(path))
        except IndexNotFoundError:
            raise missing_index(path) from None

    def _read_settings(self, data: dict[str, str]) -> Settings:
        stored = data.get(COMMIT_KEY) or data.get(VIA_KEY)
        if stored is None:
            return foreign_settings(self.source.path, self.call, self.source.analyzer)
        settings = Settings.from_json(stored, self.source.tokenizer)
        if self.source.analyzer not in (None, *settings.fields.values()):
            raise InputError(
                "this index has another analyzer, and remembers it; to change it, rebuild the index"
            )
        return settings

    def _read_stamp(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116  (twice as fast, and on every search)
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def is_latest(self) -> bool:
        """Lucene deletes a commit's file before the next commit returns."""
        return self._stamp is not None and self._stamp == self._read_stamp()

    def call(self, op: str, **request: object) -> Any:
        """Run an operation of the engine on this commit."""
        return self.engine.call(op, index=self.handle.number, **request)

    def options(self, given: SearchOptions) -> tuple[Options, msgspec.Raw]:
        """Search options, checked, and packed for the engine."""
        try:
            key = pickle.dumps(given)  # unlike ==, it tells 1 from True
        except (TypeError, AttributeError, RecursionError, pickle.PicklingError):
            return self._check(given)
        latest = self._latest_options
        if latest is None or latest[0] != key:
            latest = self._latest_options = key, self._check(given)
        return latest[1]

    def _check(self, given: SearchOptions) -> tuple[Options, msgspec.Raw]:
        asked = given if self.is_ours else foreign_options(self.settings, given)
        options = check_options(self.settings, **asked)
        message = engine_options(options, self.settings, self._analyzers, self.source.cache)
        return options, msgspec.Raw(engine.pack(message))

    def require_text(self, purpose: str) -> None:
        """Refuse an index that stores no text."""
        if not self.settings.store:
            raise UnsupportedError(f"{purpose} needs the text, and this index does not store it")

    def documents(self, ids: Sequence[str], stored: Sequence[Any]) -> list[Document]:
        """Documents from what the engine loaded for these ids."""
        if self.is_ours:
            return list(map(_decode_document, stored))
        return list(map(foreign_document, ids, stored))
