"""BM25 search on real Apache Lucene.

>>> import lucene_bm25 as lb
>>> with lb.Index.build(["a text", "另一段文字"]) as index:
...     [hit.id for hit in index.search("文字")]
['1']
"""

from .analysis import Analyzer
from .comparison import compare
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
from .evaluation import evaluate
from .explanation import Explanation
from .fusion import fuse
from .hits import Highlight, Hit
from .index import Index
from .inputs import read_corpus, read_qrels, read_queries, read_run
from .passages import Passages
from .run import Run
from .scoring import Scoring

__all__ = [
    "Analyzer",
    "DamagedIndexError",
    "Document",
    "EngineError",
    "Error",
    "Explanation",
    "Highlight",
    "Hit",
    "Index",
    "IndexExistsError",
    "IndexNotFoundError",
    "InputError",
    "LockedError",
    "Passages",
    "Run",
    "Scoring",
    "ServerError",
    "UnsupportedError",
    "compare",
    "evaluate",
    "fuse",
    "read_corpus",
    "read_qrels",
    "read_queries",
    "read_run",
]
