"""BM25 search on real Apache Lucene.

>>> import lucene_bm25 as lb
>>> with lb.Index.build(["a text", "另一段文字"]) as index:
...     [hit.id for hit in index.search("文字")]
['1']
"""

import importlib
from typing import TYPE_CHECKING

from .analysis import Analyzer
from .crosscheck import crosscheck
from .documents import Document
from .errors import (
    DamagedIndexError,
    EngineError,
    Error,
    IndexExistsError,
    IndexNotFoundError,
    InputError,
    LockedError,
    ServerError,
    UnsupportedError,
)
from .explanation import Explanation
from .feedback import RM3
from .hits import Highlight, Hit
from .index import Index
from .inputs import read_corpus, read_qrels, read_queries, read_run
from .passages import Passages
from .run import Run
from .scoring import Scoring

if TYPE_CHECKING:
    from .comparison import compare
    from .evaluation import evaluate
    from .fusion import fuse
    from .hybrid import Hybrid
    from .servers import connect
    from .snapshots import build_snapshot
    from .sparse import SparseEncoder
    from .tuning import tune

# Imported on first use, so that a search does not wait for them.
_LAZY = {
    "Hybrid": "hybrid",
    "SparseEncoder": "sparse",
    "build_snapshot": "snapshots",
    "compare": "comparison",
    "connect": "servers",
    "evaluate": "evaluation",
    "fuse": "fusion",
    "tune": "tuning",
}

__all__ = [
    "RM3",
    "Analyzer",
    "DamagedIndexError",
    "Document",
    "EngineError",
    "Error",
    "Explanation",
    "Highlight",
    "Hit",
    "Hybrid",
    "Index",
    "IndexExistsError",
    "IndexNotFoundError",
    "InputError",
    "LockedError",
    "Passages",
    "Run",
    "Scoring",
    "ServerError",
    "SparseEncoder",
    "UnsupportedError",
    "build_snapshot",
    "compare",
    "connect",
    "crosscheck",
    "evaluate",
    "fuse",
    "read_corpus",
    "read_qrels",
    "read_queries",
    "read_run",
    "tune",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
