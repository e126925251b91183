"""The limits that docs/limits.md states."""

from .errors import InputError

DOCUMENT_BYTES = 100_000_000
ROW_CELLS = 20_000
JSON_VALUES = 5_000_000
EMPTY_ITEMS = 100_000
ID_BYTES = 4_096
TOKEN_BYTES = 32_766  # Lucene's own
METADATA_DEPTH = 32
METADATA_KEYS = 2_000
FILTER_DEPTH = 32
DSL_DEPTH = 100
QUERY_CHARACTERS = 1_000_000
HITS = 10_000_000
TYPED_WORDS = 1_000
SORT_KEYS = 32
BOOSTS = 32
FACET_RANGES = 1_000


def check(what: str, size: int, limit: int) -> None:
    """Refuse a size that is past its limit."""
    if size > limit:
        raise InputError(f"{what} is {size:,}; the limit is {limit:,}")
