"""For what reads an index and takes its folder as well."""

import os
from typing import TypeAlias

from ..errors import InputError
from ..storage.folders import as_path
from .commit import Source
from .searcher import Searcher

Searchable: TypeAlias = Searcher | str | os.PathLike[str]


def as_searcher(index: Searchable) -> Searcher:
    """The index itself, or the one in a folder, open until the last reference to it goes."""
    if isinstance(index, str | os.PathLike):
        return Searcher(Source(as_path(index)))
    if not hasattr(index, "search_many"):
        raise InputError(f"expected an index or its folder, not {index!r:.80}")
    return index
