"""Export: an index or a corpus, put on a search server or written to files that one loads."""

from .from_documents import build_snapshot
from .from_index import export
from .options import Export, checked_options

__all__ = ["Export", "build_snapshot", "checked_options", "export"]
