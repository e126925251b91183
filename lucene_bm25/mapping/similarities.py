"""The servers' similarities as Lucene's, with the servers' defaults."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..errors import UnsupportedError

# For each type, our name for it, and its numeric parameters.
_TYPES: dict[str, tuple[str, dict[str, float]]] = {
    "BM25": ("lucene", {"k1": 1.2, "b": 0.75}),
    "LegacyBM25": ("elasticsearch", {"k1": 1.2, "b": 0.75}),
    "boolean": ("boolean", {}),
    "LMDirichlet": ("dirichlet", {"mu": 2000}),
    "LMJelinekMercer": ("jelinek_mercer", {"lambda": 0.1}),
}


class Similarity(msgspec.Struct, frozen=True):
    """How one field is scored. For BM25, `name` is that of the equal `Scoring`."""

    name: str
    parameters: tuple[float, ...] = ()

    @property
    def is_bm25(self) -> bool:
        """Whether the parameters are k1 and b."""
        return self.name in ("lucene", "elasticsearch")


def read_similarity(definition: Mapping[str, Any], native: str) -> Similarity:
    """`native` is our name for what the server calls BM25."""
    type = definition["type"]
    if type not in _TYPES:
        raise UnsupportedError(f"its similarity is {type}")
    name, defaults = _TYPES[type]
    numbers = [float(definition.get(key, default)) for key, default in defaults.items()]
    return Similarity(native if type == "BM25" else name, tuple(numbers))
