"""BM25 search on real Apache Lucene.

>>> import lucene_bm25 as lb
>>> with lb.Index.build(["a text", "另一段文字"]) as index:
...     [hit.id for hit in index.search("文字")]
['1']
"""

import importlib
from typing import TYPE_CHECKING

from .analysis import Analyzer
from .analysis.analyzer import Token
from .checking import crosscheck
from .documents import Document, Passage
from .dsl import Dsl
from .engine.operations.terms import Posting, Term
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
from .inputs.corpus import Corpus
from .results.hits import Highlight, Hit
from .results.run import Run
from .scoring import Scoring
from .search.boosts import Decay, Factor
from .search.explanation import BoostFactor, Explanation, TermScore
from .search.feedback import RM3, Rocchio
from .search.info import FieldInfo, Info, TermStats
from .storage.passages import Passages
from .storage.settings import Settings
from .sync import Changes

if TYPE_CHECKING:
    from .checking.report import Cause, Difference, Mismatch, Report
    from .experiments.comparison import Comparison, Comparisons, Contrast, compare
    from .experiments.evaluation import evaluate
    from .experiments.tuning import Fold, Tuning, tune
    from .export import Export, build_snapshot
    from .rag.fusion import FusedHit, Part, fuse
    from .rag.hybrid import Hybrid
    from .rag.sparse import SparseEncoder, SparseVector
    from .servers import ServerIndex, connect

# Imported on first use, so that a search does not wait for them.
_LAZY = {
    "Cause": "checking.report",
    "Comparison": "experiments.comparison",
    "Comparisons": "experiments.comparison",
    "Contrast": "experiments.comparison",
    "Difference": "checking.report",
    "Export": "export",
    "Fold": "experiments.tuning",
    "FusedHit": "rag.fusion",
    "Hybrid": "rag.hybrid",
    "Mismatch": "checking.report",
    "Part": "rag.fusion",
    "Report": "checking.report",
    "ServerIndex": "servers",
    "SparseEncoder": "rag.sparse",
    "SparseVector": "rag.sparse",
    "Tuning": "experiments.tuning",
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
    "BoostFactor",
    "Cause",
    "Changes",
    "Comparison",
    "Comparisons",
    "Contrast",
    "Corpus",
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
    "FieldInfo",
    "Fold",
    "FusedHit",
    "Highlight",
    "Hit",
    "Hybrid",
    "Index",
    "IndexExistsError",
    "IndexNotFoundError",
    "Info",
    "InputError",
    "LockedError",
    "Mismatch",
    "Part",
    "Passage",
    "Passages",
    "Posting",
    "Report",
    "Rocchio",
    "Run",
    "Scoring",
    "ServerError",
    "ServerIndex",
    "Settings",
    "SparseEncoder",
    "SparseVector",
    "Term",
    "TermScore",
    "TermStats",
    "Token",
    "Tuning",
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
