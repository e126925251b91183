"""The operations of read/ExternalIndex.java, on indexes that other programs wrote."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec

from .. import call

# Runs an operation on one commit.
Call: TypeAlias = Callable[..., Any]


class Sample(NamedTuple):
    """Evenly spaced documents: Lucene's numbers, the ids, and what is stored."""

    numbers: list[int]
    ids: list[str]
    stored: list[Any]


class FoundField(msgspec.Struct, frozen=True):
    """What an index has of a field. `doc_values` is Lucene's name for their type."""

    indexed: bool
    frequencies: bool
    positions: bool
    doc_values: str


def fields(on: Call) -> dict[str, FoundField]:
    """Every field of the index."""
    return msgspec.convert(on("external.fields"), dict[str, FoundField])


def sample(on: Call) -> Sample:
    """A dozen documents."""
    numbers, (ids, stored) = on("external.sample")
    return Sample(numbers, ids, stored)


def held(on: Call, field: str, terms: Mapping[int, list[str]]) -> int:
    """How many of the terms given for each document's number are indexed for it."""
    return int(on("external.held", field=field, documents=list(terms.items())))


def common_terms(on: Call, field: str) -> dict[str, int]:
    """Terms from all over the dictionary, with their numbers of documents."""
    return dict(on("external.terms", field=field))


def files(on: Call) -> list[str]:
    """The names of the commit's files."""
    return list(on("external.files"))


def replace(source: Path, path: Path, old_files: list[str]) -> None:
    """Commit the segments of `source` in `path`, in place of those of a newer Lucene."""
    call("external.replace", source=source, path=path, old_files=old_files)
