"""A LangChain retriever. Needs the `langchain` extra."""

# ruff: noqa: E402
import os
import uuid
from collections.abc import Iterable
from typing import Any, Self

from ..documents import Document
from ..errors import InputError, import_extra
from ..index import Index
from ..search.filters import Where
from . import shared

import_extra("langchain_core", "langchain")

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document as LangChainDocument
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import ConfigDict, Field, field_serializer, field_validator

__all__ = ["LuceneBM25Retriever"]


class LuceneBM25Retriever(BaseRetriever):
    """Finds the best `k` documents of an `index`, which may be given as its folder.

    `filter` is a `where` filter, and `search_options` are other options of `Index.search`. `invoke`
    takes `k`, `filter` and such options too. A document's score is its metadata's `score_key`.
    """

    # A misspelt filter must not be ignored.
    model_config = ConfigDict(extra="forbid")

    index: Index
    k: int = 4
    filter: dict[str, Any] | None = None
    search_options: dict[str, Any] = Field(default_factory=dict)
    score_key: str = "score"

    @field_validator("index", mode="before")
    @classmethod
    def _open(cls, index: shared.IndexLike) -> Index:
        return shared.as_index(index)

    @field_validator("search_options")
    @classmethod
    def _restore(cls, options: shared.Keywords) -> dict[str, Any]:
        return shared.restored(options)

    @field_serializer("index", when_used="json")
    def _name(self, index: Index) -> str:
        return shared.lasting_path(index)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[LangChainDocument],
        *,
        path: str | os.PathLike[str] | None = None,
        build_options: shared.Keywords | None = None,
        **kwargs: Any,
    ) -> Self:
        """Index documents in `path`, or temporarily. `build_options` go to `Index.build`."""
        return cls(index=Index.build(_ours(documents), path, **build_options or {}), **kwargs)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        metadatas: Iterable[dict[str, Any]] | None = None,
        ids: Iterable[str] | None = None,
        **kwargs: Any,
    ) -> Self:
        """Like `from_documents`."""
        texts = list(texts)
        metadatas = [{}] * len(texts) if metadatas is None else list(metadatas)
        names = [None] * len(texts) if ids is None else list[str | None](ids)
        if not len(texts) == len(metadatas) == len(names):
            raise InputError("texts, metadatas and ids must be equally long")
        documents = (
            LangChainDocument(text, metadata=metadata, id=id)
            for text, metadata, id in zip(texts, metadatas, names, strict=True)
        )
        return cls.from_documents(documents, **kwargs)

    def add_documents(self, documents: Iterable[LangChainDocument]) -> list[str]:
        """Add documents, replacing those with the same ids, and return their ids."""
        return self.index.add(_ours(documents))

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        k: int | None = None,
        filter: Where | None = None,
        **options: Any,
    ) -> list[LangChainDocument]:
        options.pop("verbose", None)  # LangChain's own
        hits = shared.search(
            self.index,
            query,
            self.k if k is None else k,
            self.filter if filter is None else filter,
            self.search_options | options,
        )
        return [
            LangChainDocument(
                hit.text,
                id=hit.id,
                metadata=shared.metadata_of(hit._loaded()) | {self.score_key: hit.score},
            )
            for hit in hits
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[LangChainDocument]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )


def _ours(documents: Iterable[LangChainDocument]) -> list[Document]:
    """The index numbers documents only if none has an id. LangChain allows a mix."""
    given = list(documents)
    has_ids = any(each.id for each in given)
    return [
        Document(
            each.id or (str(uuid.uuid4()) if has_ids else None),
            each.page_content,
            metadata=each.metadata,
        )
        for each in given
    ]
