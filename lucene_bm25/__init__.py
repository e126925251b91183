"""BM25 search on real Apache Lucene.

>>> import lucene_bm25 as lb
>>> with lb.Index.build(["a text", "另一段文字"]) as index:
...     [hit.id for hit in index.search("文字")]
['1']
"""

import importlib
from typing import TYPE_CHECKING

from .analysis import Analyzer
from .checking import crosscheck
from .documents import Document
from .dsl import Dsl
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
from .index import Index
from .inputs import read_corpus, read_qrels, read_queries, read_run
from .results.hits import Highlight, Hit
from .results.run import Run
from .scoring import Scoring
from .search.boosts import Decay, Factor
from .search.explanation import Explanation
from .search.feedback import RM3, Rocchio
from .storage.passages import Passages
from .sync import Changes

if TYPE_CHECKING:
    from .checking.report import Cause, Difference, Mismatch, Report
    from .experiments.comparison import compare
    from .experiments.evaluation import evaluate
    from .experiments.tuning import tune
    from .export import Export, build_snapshot
    from .rag.fusion import fuse
    from .rag.hybrid import Hybrid
    from .rag.sparse import SparseEncoder
    from .servers import ServerIndex, connect

# Imported on first use, so that a search does not wait for them.
_LAZY = {
    "Cause": "checking.report",
    "Difference": "checking.report",
    "Mismatch": "checking.report",
    "Report": "checking.report",
    "Export": "export",
    "Hybrid": "rag.hybrid",
    "ServerIndex": "servers",
    "SparseEncoder": "rag.sparse",
    "build_snapshot": "export",
    "compare": "experiments.comparison",
    "connect": "servers",
    "evaluate": "experiments.evaluation",
    "fuse": "rag.fusion",
    "tune": "experiments.tuning",
}

__all__ = [
    "RM3",
    "Analyzer",
    "Cause",
    "Changes",
    "DamagedIndexError",
    "Decay",
    "Difference",
    "Document",
    "Dsl",
    "EngineError",
    "Error",
    "Explanation",
    "Export",
    "Factor",
    "Highlight",
    "Hit",
    "Hybrid",
    "Index",
    "IndexExistsError",
    "IndexNotFoundError",
    "InputError",
    "LockedError",
    "Mismatch",
    "Passages",
    "Report",
    "Rocchio",
    "Run",
    "Scoring",
    "ServerError",
    "ServerIndex",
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
