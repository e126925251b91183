"""What a diagnosis asks of either side, be it a local index or a server's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, Self, TypeAlias

from ..engine.operations.dsl import Statistics
from ..errors import UnsupportedError
from ..mapping import Field, ServerMapping
from ..mapping.similarities import Similarity
from ..results.hits import Hit

# The values of one field of a document, or as a tuple its ready tokens.
Values: TypeAlias = list[str] | tuple[str, ...]
Content: TypeAlias = dict[str, Values]


class Traits(NamedTuple):
    """What decides a field's scores, other than its tokens and statistics."""

    similarity: Similarity
    formula: str = "BM25"
    has_norms: bool = True
    has_frequencies: bool = True
    analyzer: str = ""
    search_analyzer: str = ""

    @classmethod
    def of(cls, mapping: ServerMapping, field: Field) -> Self:
        """Those of a server's field."""
        try:
            similarity = mapping.similarity(field)
            formula = "BM25" if similarity.is_bm25 else f"{similarity.name} similarity"
        except UnsupportedError as error:
            similarity, formula = Similarity("other"), f"a formula that we lack ({error})"
        if mapping.has_constant_terms(field):
            similarity, formula = Similarity("boolean"), f"a constant, as it is {field.type}"
        has_frequencies = field.index_options != "docs"
        names = field.analyzer, field.search_analyzer
        return cls(similarity, formula, field.norms, has_frequencies, *names)

    @property
    def options(self) -> str:
        """`has_norms` and `has_frequencies` in words."""
        norms, counts = ("with" if own else "without" for own in self[2:4])
        return f"{norms} norms and {counts} frequencies"


class Side(Protocol):
    """Fields go by our names for them, on both sides."""

    label: str
    is_local: bool
    has_text: bool
    is_filtered: bool
    shards: int

    def rankings(
        self, query_ids: Sequence[str], k: int, pooled: bool
    ) -> Mapping[str, Sequence[Hit]]:
        """The best hits. `pooled` has shards share their statistics."""

    def rescore(self, query_id: str, ids: list[str], pooled: bool) -> dict[str, float]:
        """The scores of those of the documents that it holds and that match."""

    def size(self) -> int:
        """How many documents a search can find."""

    def deleted(self) -> int | None:
        """How many deleted documents it still holds, or None if it does not tell."""

    def hidden(self, ids: Sequence[str]) -> list[str]:
        """Which of some documents that it does not show are only hidden by an alias."""

    def traits(self, field: str) -> Traits:
        """How it indexes and scores a field."""

    def contents(
        self, fields: Sequence[str], ids: Sequence[str] | None = None
    ) -> Iterator[tuple[str, Content]]:
        """Some fields of the documents with these ids, or of all."""

    def terms(
        self, field: str, texts: Sequence[Values], as_queries: bool
    ) -> Iterable[Counter[str]]:
        """The terms that it makes of each of some values."""

    def statistics(self, field: str, terms: Sequence[str]) -> Statistics:
        """Over all its shards."""
