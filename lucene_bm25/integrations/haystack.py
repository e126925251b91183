"""A Haystack document store and its retriever. Needs the `haystack` extra."""

# ruff: noqa: E402
import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from ..documents import Document
from ..errors import InputError, import_extra
from ..search.filters import Where
from ..storage.spelled import as_moment
from . import shared

import_extra("haystack", "haystack")

from haystack import Document as HaystackDocument
from haystack import component, default_from_dict, default_to_dict
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy, FilterPolicy, apply_filter_policy
from haystack.errors import FilterError

__all__ = ["LuceneBM25Retriever", "LuceneDocumentStore"]

Filters = dict[str, Any]

_OPERATORS = shared.COMPARISONS | {"in": "$in", "not in": "$nin"}


class LuceneDocumentStore:
    """An `index`, or its folder, as a document store. `Index.build([], path)` makes an empty one.

    It keeps each document's id, content and meta, and no embeddings.
    """

    def __init__(self, index: shared.IndexLike) -> None:
        self.index = shared.as_index(index)

    def to_dict(self) -> dict[str, Any]:
        """The store, by its folder."""
        return default_to_dict(self, index=shared.lasting_path(self.index))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        return default_from_dict(cls, data)

    def count_documents(self) -> int:
        """How many documents there are."""
        return len(self.index)

    def filter_documents(self, filters: Filters | None = None) -> list[HaystackDocument]:
        """The documents that pass the filters."""
        with _as_filter_errors():
            found = self.index.documents(self._where(filters) if filters else None)
            return [_theirs(each, str(each.id)) for each in found]

    def write_documents(
        self, documents: list[HaystackDocument], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        """Write all of the documents or none, and count them. By default a known id is an error."""
        new: dict[str, Document] = {}
        with self.index.batch():  # no other writer can add an id between the check and the write
            for document in map(_ours, documents):
                id = str(document.id)
                if policy == DuplicatePolicy.OVERWRITE or not (id in new or id in self.index):
                    new[id] = document
                elif policy != DuplicatePolicy.SKIP:
                    raise DuplicateDocumentError(f"the id {id!r} already exists")
            self.index.add(new.values())
        return len(new)

    def delete_documents(self, document_ids: list[str]) -> None:
        """Delete the documents with these ids."""
        self.index.delete(document_ids)

    async def count_documents_async(self) -> int:
        """`count_documents`, in a thread."""
        return await asyncio.to_thread(self.count_documents)

    async def filter_documents_async(
        self, filters: Filters | None = None
    ) -> list[HaystackDocument]:
        """`filter_documents`, in a thread."""
        return await asyncio.to_thread(self.filter_documents, filters)

    async def write_documents_async(
        self, documents: list[HaystackDocument], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        """`write_documents`, in a thread."""
        return await asyncio.to_thread(self.write_documents, documents, policy)

    async def delete_documents_async(self, document_ids: list[str]) -> None:
        """`delete_documents`, in a thread."""
        await asyncio.to_thread(self.delete_documents, document_ids)

    def _where(self, filters: Filters) -> Where:
        operator = filters.get("operator")
        if "conditions" in filters and operator in ("AND", "OR", "NOT"):
            parts = [self._where(each) for each in filters["conditions"]]
            joined = {"$or" if operator == "OR" else "$and": parts}
            return {"$not": joined} if operator == "NOT" else joined
        if operator not in _OPERATORS or not {"field", "value"} <= filters.keys():
            raise FilterError(f"this is neither a comparison nor a logical filter: {filters!r}")
        field, ours, value = filters["field"], _OPERATORS[operator], filters["value"]
        if isinstance(value, list) != ours.endswith("in"):
            raise FilterError(f"'in' and 'not in', and only they, take a list: {filters!r}")
        if operator in (">", ">=", "<", "<=") and isinstance(value, str) and not as_moment(value):
            raise FilterError(f"in Haystack, only a date as text can be compared: {filters!r}")
        if field == "id" and ours in ("$eq", "$in", "$ne", "$nin"):
            return {"$id": value} if ours in ("$eq", "$in") else {"$not": {"$id": value}}
        if field in HaystackDocument.__dataclass_fields__:
            raise FilterError(f"{field!r} cannot be compared with {operator!r}; filter on meta")
        if value is None and ours not in ("$eq", "$ne"):
            return {"$or": []}
        key = field.removeprefix("meta.")
        if "date" in self.index.settings.metadata.get(key, ()):  # equal however they are spelt
            is_list = isinstance(value, list)
            value = list(map(shared.as_instant, value)) if is_list else shared.as_instant(value)
        return shared.condition(self.index, key, ours, value)


@component
class LuceneBM25Retriever:
    """Finds the best `top_k` documents of a store. `search_options` go to `Index.search`."""

    def __init__(
        self,
        document_store: LuceneDocumentStore,
        *,
        filters: Filters | None = None,
        top_k: int = 10,
        filter_policy: FilterPolicy | str = FilterPolicy.REPLACE,
        search_options: shared.Keywords | None = None,
    ) -> None:
        if not isinstance(document_store, LuceneDocumentStore):
            raise InputError("document_store must be a LuceneDocumentStore, which wraps an index")
        self.document_store = document_store
        self.filters = filters
        self.top_k = top_k
        self.filter_policy = FilterPolicy(filter_policy)
        self.search_options = shared.restored(search_options or {})

    def to_dict(self) -> dict[str, Any]:
        """The retriever as plain values, for a saved pipeline."""
        return default_to_dict(
            self,
            document_store=self.document_store,
            filters=self.filters,
            top_k=self.top_k,
            filter_policy=self.filter_policy.value,
            search_options=shared.saved(self.search_options),
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        return default_from_dict(cls, data)

    @component.output_types(documents=list[HaystackDocument])
    def run(
        self, query: str, filters: Filters | None = None, top_k: int | None = None
    ) -> dict[str, list[HaystackDocument]]:
        """The matching `documents`, best first, with their raw scores."""
        store, k = self.document_store, self.top_k if top_k is None else top_k
        filters = apply_filter_policy(self.filter_policy, self.filters, filters)
        where = store._where(filters) if filters else None
        hits = shared.search(store.index, query, k, where, self.search_options)
        return {"documents": [_theirs(hit._loaded(), hit.id, hit.score) for hit in hits]}

    @component.output_types(documents=list[HaystackDocument])
    async def run_async(
        self, query: str, filters: Filters | None = None, top_k: int | None = None
    ) -> dict[str, list[HaystackDocument]]:
        """`run`, in a thread."""
        return await asyncio.to_thread(self.run, query, filters, top_k)


@contextmanager
def _as_filter_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FilterError(str(error)) from None


def _ours(document: HaystackDocument) -> Document:
    if not isinstance(document, HaystackDocument):
        raise InputError(f"expected a Haystack Document, not {document!r:.80}")
    if document.blob is not None:
        raise InputError(f"document {document.id!r} has a blob, which cannot be stored")
    return Document(document.id, document.content or "", metadata=document.meta)


def _theirs(document: Document, id: str, score: float | None = None) -> HaystackDocument:
    meta = shared.metadata_of(document)
    return HaystackDocument(id=id, content=document.text, meta=meta, score=score)
