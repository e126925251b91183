"""Statistics of an index."""

from typing import NamedTuple

import msgspec

from ..engine.operations import reading
from ..scoring import Scoring
from ..storage.compatibility import opens_in
from .commit import Commit


class TermStats(NamedTuple):
    """How many documents hold a term, and how often it occurs in all."""

    documents: int
    occurrences: int


class FieldInfo(msgspec.Struct, frozen=True):
    """A text field: the documents with a token in it, all its tokens, and its distinct terms."""

    analyzer: str
    documents: int = 0
    tokens: int = 0
    terms: int = 0

    @property
    def average_length(self) -> float:
        """BM25's avgdl."""
        return self.tokens / self.documents if self.documents else 0.0


class Info(msgspec.Struct, frozen=True):
    """The state of an index. `deleted` documents still count in the fields' statistics."""

    path: str
    documents: int
    deleted: int
    segments: int
    bytes: int
    fields: dict[str, FieldInfo]
    metadata: dict[str, list[str]]
    scoring: Scoring
    store: bool
    positions: bool
    writable: bool
    lucene_version: str
    opens_in: dict[str, str]
    format: int


def read_info(commit: Commit) -> Info:
    """Counting the distinct terms reads every field's dictionary."""
    found, settings = reading.info(commit, count_terms=True), commit.settings
    fields = {
        name: FieldInfo(analyzer.name, own.documents, own.tokens, own.terms)
        if (own := found.fields.get(name))
        else FieldInfo(analyzer.name)
        for name, analyzer in settings.fields.items()
    }
    return Info(
        str(commit.source.path),
        commit.size,
        found.deleted,
        found.segments,
        found.bytes,
        fields,
        {key: sorted(kinds) for key, kinds in sorted(settings.metadata.items())},
        settings.scoring,
        settings.store,
        settings.positions,
        commit.is_ours,
        found.lucene_version,
        opens_in(found.lucene_version),
        settings.format,
    )
