"""A model for MTEB's retrieval and reranking tasks. Needs the package `mteb`."""

import hashlib
import pickle
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from ..documents import Document
from ..errors import InputError
from ..index import Index
from ..results.run import Run
from . import shared

__all__ = ["Retriever"]


class Retriever:
    """Indexes each task's corpus and searches it: `mteb.evaluate(Retriever(), tasks)`.

    `analyzer`, `scoring` and `fields` are as in `Index.build`, and `fields` may give weights. Other
    options go to `Index.search_many`.
    """

    def __init__(self, **options: Any) -> None:
        from mteb.models import ModelMeta

        self.options = options
        self._built: tuple[Index, dict[str, Any]] | None = None
        # MTEB reuses the results of a model with the same name and revision.
        revision = f"{version('lucene-bm25')}-{_digest(options)}"
        self.mteb_model_meta = ModelMeta.create_empty(
            {"name": "lucene-bm25/bm25", "revision": revision, "model_type": ["sparse"]}
        )

    def index(self, corpus: Any, **task: Any) -> None:
        """Index the columns `id`, `text` and any `title` of a corpus, in place of the last one."""
        if self._built:
            self._built[0].close()
        rows = (Document(row["id"], row["text"] or "", row.get("title") or "") for row in corpus)
        self._built = shared.temporary_index(rows, self.options)

    def search(
        self,
        queries: Any,
        *,
        top_k: int,
        top_ranked: Mapping[str, Sequence[str]] | None = None,
        **task: Any,
    ) -> dict[str, dict[str, float]]:
        """Scores by document id by query id; with `top_ranked`, those of its candidates alone."""
        if self._built is None:
            raise InputError("index a corpus before searching")
        index, options = self._built
        texts = {row["id"]: _text(row) for row in queries}
        if top_ranked is None:
            return index.search_many(texts, top_k, **options).to_dict(adjusted=True)
        rankings = {}
        for query_id, text in texts.items():
            ids = list(top_ranked.get(query_id, ()))
            rankings[query_id] = dict(
                zip(ids, shared.rescored(index, text, ids, options), strict=True)
            )
        run = Run(rankings, index.settings.scoring)
        return run.without({}, top_k).to_dict(adjusted=True)


def _text(query: Mapping[str, Any]) -> str:
    """All the turns of a conversation, and then any instruction, as MTEB's own BM25 adds it."""
    turns = query["text"] if isinstance(query["text"], list) else [query["text"]]
    parts = [turn["content"] if isinstance(turn, Mapping) else turn for turn in turns]
    return " ".join(filter(None, [*parts, query.get("instruction")]))


def _digest(options: Mapping[str, Any]) -> str:
    try:
        state = pickle.dumps(sorted(options.items()))
    except (pickle.PicklingError, AttributeError, TypeError):  # a lambda, say
        state = repr(options).encode()
    return hashlib.sha256(state).hexdigest()[:12]
