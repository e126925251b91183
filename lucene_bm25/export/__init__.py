"""Export: an index or a corpus, put on a search server or written to files that one loads."""

from .from_documents import build_snapshot
from .from_index import Export, export

__all__ = ["Export", "build_snapshot", "export"]
