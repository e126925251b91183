"""What an index remembers of the folders that it has read, committed with their documents."""

import hashlib
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Protocol

import msgspec

from ..documents import Batch, Document
from ..inputs.files.listing import File
from ..inputs.files.parallel import Outcome, Outcomes
from ..inputs.roles import ReadOptions
from ..search.commit import Commit
from ..search.filters import Node, Where
from ..search.searcher import Searcher
from ..search.whole import pages
from ..storage.passages import parent_of
from ..storage.settings import Settings
from .drives import drives_holding

# In each document's metadata. It, and not the ledger, decides what a sync may remove: a document
# can be replaced by hand, and an index can be rebuilt from its own documents.
SOURCE_KEY = "source_folder"
_ELSEWHERE = "../"  # no path below a folder starts so


class Change(Protocol):
    """The part of a transaction that is needed here."""

    settings: Settings

    def attachment(self, name: str) -> bytes | None: ...
    def attach(self, name: str, content: bytes) -> None: ...
    def add(self, batches: Iterable[Batch]) -> int: ...
    def delete(self, filter: Node) -> int: ...
    def uncommitted(self) -> Commit: ...


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A file as it was when it was last read."""

    stamp: File | None  # None if it must be read again
    id: str | None  # of its document, which may hold an earlier text
    problem: str | None = None


Files = dict[str, Entry]  # by their paths below the folder


class Folder(msgspec.Struct):
    """A folder, how it is read, and enough of its files to tell quickly that none has changed."""

    place: bytes  # its real path, which need not be UTF-8
    encoding: str | None = None
    format: str | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    digest: str | None = None  # of the files as they were read; None if one is due again
    documents: int = 0
    problems: dict[str, str] = {}
    drives: list[str] = []  # the mount points below it that files were read from

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.place))

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.format, include=self.include, exclude=self.exclude)

    def summarize(self, files: Files) -> None:
        stamps = [entry.stamp for _, entry in sorted(files.items()) if entry.stamp]
        self.digest = digest_of(stamps) if len(stamps) == len(files) else None
        self.documents = sum(entry.id is not None for entry in files.values())
        self.problems = {name: entry.problem for name, entry in files.items() if entry.problem}
        self.drives = sorted({*self.drives, *drives_holding(self.path, files)})


def digest_of(files: list[File]) -> str:
    """Of their names, sizes and times."""
    return hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()


class Ledger:
    """The folders of an index, by their names in `SOURCE_KEY`. A new index has no arguments."""

    def __init__(
        self, change: Change | Commit | None = None, index: Searcher | None = None
    ) -> None:
        self._change, self._index = change, index
        self._opened: set[str] = set()

    @cached_property
    def folders(self) -> dict[str, Folder]:
        stored = self._change and self._change.attachment("folders")
        return msgspec.json.decode(stored, type=dict[str, Folder]) if stored else {}

    @cached_property
    def files(self) -> dict[str, Files]:
        """Each folder's. They are many, so they are stored apart and loaded only when needed."""
        stored = self._change and self._change.attachment("files")
        return msgspec.json.decode(stored, type=dict[str, Files]) if stored else {}

    def save(self, change: Change) -> None:
        """Has the commit keep the ledger, if a folder was read."""
        for source in self._opened:
            self.folders[source].summarize(self.files[source])
        if self._opened:
            change.attach("folders", msgspec.json.encode(self.folders))
            change.attach("files", msgspec.json.encode(self.files))

    def source_at(self, root: Path) -> str | None:
        """The name of the folder at a path, if it is known."""
        place = os.fsencode(root.resolve())
        return next((name for name, known in self.folders.items() if known.place == place), None)

    def account(self, root: Path) -> "Account":
        """The folder at a path, which is entered if it is new."""
        if (source := self.source_at(root)) is None:
            place = os.fsencode(real := root.resolve())
            digest = hashlib.sha256(place).hexdigest()[:8]
            source = f"{real.name.encode(errors='replace').decode()}-{digest}"
            while source in self.folders:  # one that has moved away keeps its name
                source += "+"
            self.folders[source] = Folder(place)
        self._opened.add(source)
        return Account(self, source)

    def enter_folder(self, root: Path, options: ReadOptions, outcomes: Outcomes) -> Outcomes:
        """Notes the files that a build or an `add` reads."""
        is_new = self.source_at(root) is None
        account = self.account(root)
        account.replaces_unclaimed = is_new  # as any `add` replaces by id
        if not is_new:  # adding a few files must not make the next sync remove the others
            earlier = account.folder.options
            include = earlier.include and options.include and [*earlier.include, *options.include]
            options = options._replace(include=include and [*dict.fromkeys(include)], exclude=None)
            options = options.over(earlier._replace(include=None))
        account.read_with(options)
        return ((file, account.enter(file, outcome)) for file, outcome in outcomes)

    def count(self, source: str) -> int:
        """How many committed documents come from a folder."""
        index, where = self._index, {SOURCE_KEY: source}
        if index is None or index.settings.passages or SOURCE_KEY not in index.settings.metadata:
            return len(self.held(where))
        return index.count(None, where=where)

    def held(self, where: Where | None) -> set[str]:
        """The ids of the committed documents: all, or those that pass a filter on `SOURCE_KEY`."""
        if self._index is None or (where and SOURCE_KEY not in self._index.settings.metadata):
            return set()
        ids = self._index.ids(where)
        return set(map(parent_of, ids) if self._index.settings.passages else ids)


class Account:
    """One folder's part of the ledger."""

    def __init__(self, ledger: Ledger, source: str) -> None:
        self.source, self.folder, self._ledger = source, ledger.folders[source], ledger
        self.files = ledger.files.setdefault(source, {})
        self.held = ledger.held({SOURCE_KEY: source})
        # Whether a file may take the id of a document that came from no known folder.
        self.replaces_unclaimed = False

    def spare_others(self, change: Change, files: list[File]) -> None:
        """Keeps these files from replacing documents that were added by hand, in this change too.

        Format 1 did not note where a document came from. So at a folder's first sync, an index of
        that format, or one that has the ids of most of the files, is taken to have read it before.
        """
        if all(file.name in self._held_by_name for file in files):
            return
        ids = {id for ids, _ in pages(change.uncommitted(), None, False) for id in ids}
        ids = set(map(parent_of, ids)) if change.settings.passages else ids
        same = sum(file.name in ids for file in files)
        was_read = change.settings.format == 1 or same > max(2, len(files) // 2)
        self.replaces_unclaimed = was_read and not self.files and not self.held
        if not self.replaces_unclaimed:
            pending = {entry.id for entry in self.files.values()} - self._taken
            self._taken.update(ids - self.held - pending)

    def read_with(self, options: ReadOptions) -> None:
        """Remembers options. Those that change a file's text make all files due again."""
        folder = self.folder
        if (options.encoding or "utf-8", options.format) != (
            folder.encoding or "utf-8",
            folder.format,
        ):
            for entry in self.files.values():
                entry.stamp = None
        folder.encoding, folder.format = options.encoding, options.format
        folder.include = list(options.include) if options.include else None
        folder.exclude = list(options.exclude) if options.exclude else None

    def id_of(self, name: str) -> str | None:
        """The id that a file's document has been given, unless another has taken it since."""
        id = entry.id if (entry := self.files.get(name)) else None
        if id and (id in self.held or id not in self._taken):
            return id
        return self._held_by_name.get(name)

    def names(self) -> set[str]:
        """The paths of the files that the index knows."""
        return {*self.files, *self._held_by_name}

    def enter(self, file: File, outcome: Outcome) -> Outcome:
        """Notes a file that was read, and gives its document an id and its source."""
        id = self.id_of(file.name)
        if isinstance(outcome, Document):
            outcome.id = id or self._new_id(file.name)
            outcome.metadata[SOURCE_KEY] = self.source
            self.files[file.name] = Entry(file, outcome.id)
        elif is_unicode(file.name):
            problem = str(outcome.error).encode(errors="replace").decode()
            is_due = outcome.may_pass or (outcome.is_blank and id is not None)
            self.files[file.name] = Entry(None if is_due else file, id, problem)
        return outcome

    def _new_id(self, name: str) -> str:
        """The file's path, unless another document has that id."""
        if name not in self._taken:
            return name
        short = f"{_ELSEWHERE}{self.source.rpartition('-')[0] or self.source}/{name}"
        return short if short not in self._taken else f"{_ELSEWHERE}{self.source}/{name}"

    @cached_property
    def _held_by_name(self) -> dict[str, str]:
        return {id.split("/", 2)[-1] if id.startswith(_ELSEWHERE) else id: id for id in self.held}

    @cached_property
    def _taken(self) -> set[str | None]:
        others = (files for files in self._ledger.files.values() if files is not self.files)
        claimed = {SOURCE_KEY: {"$exists": True}} if self.replaces_unclaimed else None
        committed = self._ledger.held(claimed) - self.held
        return {*committed, *(entry.id for files in others for entry in files.values())}


def is_unicode(name: str) -> bool:
    """False for a file's name in a legacy encoding, which no id or JSON can hold."""
    return name.encode(errors="replace").decode() == name
