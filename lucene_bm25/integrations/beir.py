"""A retriever for BEIR's `EvaluateRetrieval`. It imports nothing of BEIR's."""

from collections.abc import Mapping
from typing import Any

from ..documents import Document
from . import shared

__all__ = ["Retriever"]


class Retriever:
    """Searches the corpus that BEIR passes, or else an `index` of it, or that index's folder.

    `analyzer`, `scoring` and `fields` are as in `Index.build`, and `fields` may give weights. Other
    options go to `Index.search_many`.
    """

    def __init__(self, index: shared.IndexLike | None = None, **options: Any) -> None:
        self.index = None if index is None else shared.as_index(index)
        self.options = options

    def search(
        self,
        corpus: Mapping[str, Mapping[str, Any]],
        queries: Mapping[str, str],
        top_k: int,
        score_function: str | None = None,
        **for_dense_retrievers: Any,
    ) -> dict[str, dict[str, float]]:
        """Scores by document id by query id."""
        if self.index is not None:
            return self.index.search_many(queries, top_k, **self.options).to_dict(adjusted=True)
        documents = (
            Document(id, row.get("text") or "", row.get("title") or "")
            for id, row in corpus.items()
        )
        index, options = shared.temporary_index(documents, self.options)
        with index:
            return index.search_many(queries, top_k, **options).to_dict(adjusted=True)
