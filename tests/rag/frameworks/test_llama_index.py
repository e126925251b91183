"""The retriever inside LlamaIndex."""

# ruff: noqa: E402
import asyncio
import pickle

import pytest
import support

support.library("llama_index.core")

from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import IndexNode, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

import lucene_bm25 as lb
from lucene_bm25.integrations.llama_index import LuceneBM25Retriever

pytestmark = pytest.mark.frameworks


def ids(found):
    return [each.node_id for each in found]


def compare(key, operator, value=None):
    return MetadataFilter(key=key, operator=operator, value=value)


@pytest.fixture(scope="module")
def nodes(articles):
    return [TextNode(id_=each.id, text=each.text, metadata=each.metadata) for each in articles]


def test_an_existing_index_gives_our_scores_text_and_metadata(index):
    retriever = LuceneBM25Retriever(index.path, 10, search_options={"scoring": "bm25+"})
    expected = [
        (hit.id, hit.score, hit.text, hit.metadata) for hit in index.search("heat", scoring="bm25+")
    ]
    for found in (
        retriever.retrieve("heat"),
        asyncio.run(retriever.aretrieve("heat")),
        pickle.loads(pickle.dumps(retriever)).retrieve("heat"),
    ):
        assert [(each.node_id, each.score, each.text, each.metadata) for each in found] == expected


@pytest.mark.parametrize("use_async", [False, True])
def test_in_a_fusion_retriever_both_arms_hits_are_joined(nodes, use_async):
    vectors = VectorStoreIndex(nodes, embed_model=MockEmbedding(4), transformations=[])
    dense = vectors.as_retriever(similarity_top_k=4)
    fusion = QueryFusionRetriever(
        [dense, LuceneBM25Retriever.from_defaults(vectors)],
        llm=MockLLM(),
        mode="reciprocal_rerank",
        num_queries=1,
        similarity_top_k=10,
        use_async=use_async,
    )
    found = fusion.retrieve("首都")
    assert ids(found)[0] == "d"
    assert sorted(ids(found)) == ["a", "b", "c", "d"]
    assert found[0].score == pytest.approx(
        1 / 60 + 1 / (60 + ids(dense.retrieve("首都")).index("d"))
    )


def test_nodes_come_back_whole_from_the_folder(tmp_path):
    source = Document(
        id_="book",
        text="Whales sing at night. " * 3 + "Ships sail by day. " * 3,
        metadata={"author": "Melville", "secret": "harpoon"},
        excluded_embed_metadata_keys=["secret"],
    )
    splitter = TokenTextSplitter(chunk_size=70, chunk_overlap=0, tokenizer=list)
    nodes = splitter.get_nodes_from_documents([source])
    LuceneBM25Retriever.from_defaults(nodes=nodes, path=tmp_path / "index").index.close()
    retriever = LuceneBM25Retriever.from_persist_dir(tmp_path / "index", similarity_top_k=50)
    found = {each.node_id: each.node for each in retriever.retrieve("melville")}
    assert len(nodes) > 2
    assert found == {node.node_id: node for node in nodes}
    assert retriever.retrieve("harpoon") == []

    retriever.insert_nodes([Document(id_="note", text="Whales eat krill.")])
    retriever.delete_ref_doc("book")
    assert [(each.node_id, each.text) for each in retriever.retrieve("whales")] == [
        ("note", "Whales eat krill.")
    ]


def test_an_index_node_leads_to_its_object(index):
    pointer = IndexNode(text="articles on heat", index_id="articles")
    inner = LuceneBM25Retriever(index)
    outer = LuceneBM25Retriever.from_defaults(nodes=[pointer], object_map={"articles": inner})
    assert ids(outer.retrieve("heat")) == ["b", "a"]


@pytest.mark.parametrize("condition", ["and", "or", "not"])
def test_filters_agree_with_llama_indexs_own(index, articles, condition):
    singles = [
        *(compare("year", operator, 2021) for operator in ("==", "!=", ">", ">=", "<", "<=")),
        *(compare(key, "in", ["li", "wang"]) for key in ("by", "unknown")),
        *(compare(key, "nin", ["li"]) for key in ("by", "unknown")),
        *(compare("unknown", operator, 1) for operator in ("==", "!=", ">")),
        *(compare("tags", operator, ["x", "y"]) for operator in ("any", "all")),
        compare("tags", "contains", "x"),
        *(compare(key, "is_empty") for key in ("tags", "by", "year", "unknown")),
    ]
    metadata = {each.id: each.metadata for each in articles}
    for chosen in [[], *([one] for one in singles), *zip(singles, singles[3:], strict=False)]:
        filters = MetadataFilters(filters=list(chosen), condition=condition)
        found = LuceneBM25Retriever(index, 10, filters=filters).retrieve("heat 北京")
        passes = build_metadata_filter_fn(metadata.get, filters)
        assert sorted(ids(found)) == list(filter(passes, metadata)), filters


@pytest.mark.parametrize("operator", ["==", "!=", ">", ">=", "<", "<="])
def test_dates_compare_as_in_llama_index(dated_index, operator):
    metadata = {each.id: each.metadata for each in dated_index.documents()}
    filters = MetadataFilters(filters=[compare("at", operator, "2024-03-02")])
    found = LuceneBM25Retriever(dated_index, 10, filters=filters).retrieve("news")
    assert ids(found) == list(filter(build_metadata_filter_fn(metadata.get, filters), metadata))


def test_nested_filters_apply_before_the_top_k(index):
    either = MetadataFilters(
        filters=[compare("year", "==", 2019), compare("year", "==", 2023)], condition="or"
    )
    filters = MetadataFilters(filters=[either, compare("by", "!=", "li")])
    assert ids(LuceneBM25Retriever(index, 1, filters=filters).retrieve("heat")) == ["c"]


def test_passages_are_nodes_of_their_own(split_index):
    assert ids(LuceneBM25Retriever(split_index).retrieve("whales")) == ["doc#0", "doc#1"]
    node = TextNode(id_="doc", text="Whales sing. Whales dive deep.")
    built = LuceneBM25Retriever.from_defaults(nodes=[node], build_options={"passages": 20})
    assert [each.text for each in built.retrieve("whales")] == ["Whales sing.", "Whales dive deep."]


def test_refusals(index, split_index, nodes):
    with pytest.raises(lb.InputError, match="exactly one"):
        LuceneBM25Retriever.from_defaults(nodes=nodes, docstore=SimpleDocumentStore())
    for misplaced in (nodes, index):
        with pytest.raises(lb.InputError, match="pass nodes as nodes="):
            LuceneBM25Retriever.from_defaults(misplaced)
    with pytest.raises(lb.InputError, match="docstore is empty"):
        LuceneBM25Retriever.from_defaults(docstore=SimpleDocumentStore())
    for searched, refused, message in (
        (index, compare("by", "text_match", "l"), "no text_match filter"),
        (split_index, compare("title", "==", "Sea"), "cannot be filtered on"),
    ):
        with pytest.raises(lb.UnsupportedError, match=message):
            LuceneBM25Retriever(searched, filters=MetadataFilters(filters=[refused])).retrieve("x")
