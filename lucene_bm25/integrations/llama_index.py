"""A LlamaIndex retriever. Needs the `llama-index` extra."""

# ruff: noqa: E402
import asyncio
import os
from collections.abc import Iterable
from typing import Any, Self

from ..documents import Document
from ..errors import InputError, UnsupportedError, import_extra
from ..index import Index
from ..results.hits import Hit
from ..search.filters import Where
from . import shared

import_extra("llama_index.core", "llama-index")

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.callbacks import CallbackManager
from llama_index.core.constants import DEFAULT_SIMILARITY_TOP_K
from llama_index.core.indices.base import BaseIndex
from llama_index.core.schema import (
    BaseNode,
    IndexNode,
    MetadataMode,
    NodeWithScore,
    QueryBundle,
    TextNode,
)
from llama_index.core.storage.docstore import BaseDocumentStore
from llama_index.core.vector_stores import FilterCondition, MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import metadata_dict_to_node, node_to_metadata_dict

__all__ = ["LuceneBM25Retriever"]

# A condition on a list holds if it holds for any item.
_OPERATORS = shared.COMPARISONS | {"in": "$in", "nin": "$nin", "any": "$in", "contains": "$eq"}


class LuceneBM25Retriever(BaseRetriever):
    """Finds the best `similarity_top_k` nodes of an `index`, which may be given as its folder.

    `search_options` are options of `Index.search`.
    """

    def __init__(
        self,
        index: shared.IndexLike,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        *,
        filters: MetadataFilters | None = None,
        search_options: shared.Keywords | None = None,
        callback_manager: CallbackManager | None = None,
        objects: list[IndexNode] | None = None,
        object_map: dict[str, Any] | None = None,
        verbose: bool = False,
    ) -> None:
        self.index = shared.as_index(index)
        self.similarity_top_k = similarity_top_k
        self.filters = filters
        self.search_options = dict(search_options or {})
        super().__init__(callback_manager, object_map, objects, verbose)

    @classmethod
    def from_defaults(
        cls,
        index: BaseIndex[Any] | None = None,
        nodes: Iterable[BaseNode] | None = None,
        docstore: BaseDocumentStore | None = None,
        *,
        path: str | os.PathLike[str] | None = None,
        build_options: shared.Keywords | None = None,
        **kwargs: Any,
    ) -> Self:
        """Index `nodes`, or those of a LlamaIndex `index` or `docstore`, in `path` or temporarily.

        `build_options` go to `Index.build`.
        """
        if sum(source is not None for source in (index, nodes, docstore)) != 1:
            raise InputError("pass exactly one of index, nodes and docstore")
        if not isinstance(index, BaseIndex | None):
            raise InputError(
                "index is one of LlamaIndex's; pass nodes as nodes=, and an Index or its folder to"
                " LuceneBM25Retriever itself"
            )
        if nodes is None:
            store = docstore if index is None else index.docstore
            nodes = list(store.docs.values()) if store is not None else []
            if not nodes:
                raise InputError(
                    "the docstore is empty; if a vector store has the text, pass nodes"
                )
        return cls(Index.build(map(_document, nodes), path, **build_options or {}), **kwargs)

    @classmethod
    def from_persist_dir(cls, path: str | os.PathLike[str], **kwargs: Any) -> Self:
        """Open what `from_defaults` built in `path`."""
        return cls(path, **kwargs)

    def insert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        """Add nodes, replacing those with the same ids."""
        self.index.add(map(_document, nodes))

    def delete_ref_doc(self, ref_doc_id: str) -> None:
        """Delete the nodes that were made from a document."""
        self.index.delete(where=shared.condition(self.index, "ref_doc_id", "$eq", ref_doc_id))

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        where = None if self.filters is None else _where(self.index, self.filters)
        hits = shared.search(
            self.index, query_bundle.query_str, self.similarity_top_k, where, self.search_options
        )
        return [NodeWithScore(node=_node(hit), score=hit.score) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _document(node: BaseNode) -> Document:
    """The metadata that an embedding model would see is searched too, as the title."""
    return Document(
        node.node_id,
        node.get_content(MetadataMode.NONE),
        node.get_metadata_str(MetadataMode.EMBED),
        node_to_metadata_dict(node, remove_text=True),
    )


def _node(hit: Hit) -> BaseNode:
    document = hit._loaded()
    if "_node_content" not in document.metadata:
        return TextNode(id_=hit.id, text=document.text, metadata=shared.metadata_of(document))
    node = metadata_dict_to_node(document.metadata, document.text)
    if document.passage:
        node.node_id = hit.id
    return node


def _where(index: Index, filters: MetadataFilters | MetadataFilter) -> Where:
    if isinstance(filters, MetadataFilters):
        parts = [_where(index, each) for each in filters.filters]
        if filters.condition == FilterCondition.NOT:
            return {"$not": {"$or": parts}}
        return {"$or" if parts and filters.condition == FilterCondition.OR else "$and": parts}
    key, operator, value = filters.key, filters.operator.value, filters.value
    values = value if isinstance(value, list) else [value]
    if operator == "all":
        return {"$and": [shared.condition(index, key, "$eq", each) for each in values]}
    if operator == "is_empty":
        has_text = "text" in index.settings.metadata.get(key, ())
        return shared.condition(index, key, "$in", [None, ""] if has_text else [None])
    if operator not in _OPERATORS:
        raise UnsupportedError(f"metadata is matched whole, so there is no {operator} filter")
    ours = _OPERATORS[operator]
    if operator in (">", ">=", "<", "<="):
        return shared.condition(index, key, ours, shared.as_instant(value))
    return shared.condition(index, key, ours, values if ours.endswith("in") else value)
