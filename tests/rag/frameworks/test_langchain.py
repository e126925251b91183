"""The retriever inside LangChain."""

# ruff: noqa: E402
import asyncio
import pickle

import pytest
import support

support.library("langchain_tests")

from langchain_core.documents import Document
from langchain_core.runnables import ConfigurableField
from langchain_core.tools import create_retriever_tool
from langchain_tests.integration_tests import RetrieversIntegrationTests

import lucene_bm25 as lb
from lucene_bm25.integrations.langchain import LuceneBM25Retriever

pytestmark = pytest.mark.frameworks
pytest.mark.asyncio(RetrieversIntegrationTests.test_ainvoke_returns_documents)


class TestStandard(RetrieversIntegrationTests):
    retriever_constructor = LuceneBM25Retriever
    retriever_query_example = "heat"

    @pytest.fixture(autouse=True)
    def keep(self, index):
        self.index = index

    @property
    def retriever_constructor_params(self):
        return {"index": self.index}


def ids(documents):
    return [document.id for document in documents]


def test_documents_have_our_scores_text_and_metadata(index):
    retriever = LuceneBM25Retriever(index=index.path, search_options={"scoring": "bm25+"})
    assert retriever.invoke("heat", verbose=False) == [
        Document(hit.text, id=hit.id, metadata=hit.metadata | {"score": hit.score})
        for hit in index.search("heat", scoring="bm25+")
    ]
    assert ids(retriever.invoke("首都")) == ["d"]


def test_filters_and_options_by_constructor_and_by_call(index):
    retriever = LuceneBM25Retriever(index=index, filter={"year": {"$gt": 2020}})
    assert ids(retriever.invoke("heat")) == ["b", "c"]
    assert ids(retriever.invoke("heat", filter={"tags": "x"})) == ["a"]
    assert ids(retriever.invoke("heat", where={"tags": "y"})) == ["b"]
    assert ids(retriever.invoke("heat sun", operator="and")) == ["c"]
    assert ids(asyncio.run(retriever.ainvoke("heat", k=1, filter={"year": 2023}))) == ["c"]
    with pytest.raises(ValueError, match="filters"):
        LuceneBM25Retriever(index=index, filters={"year": 2019})


def test_in_a_chain_a_batch_and_a_tool(index):
    retriever = LuceneBM25Retriever(index=index)
    chain = retriever.configurable_fields(k=ConfigurableField("k")) | ids
    assert chain.batch(["heat", "sun"], {"configurable": {"k": 2}}) == [["b", "a"], ["c"]]
    assert create_retriever_tool(retriever, "find", "Finds.").invoke("steel") == index.get("a").text


def test_from_documents_and_back_from_the_folder(tmp_path):
    documents = [Document("running dogs", id="1", metadata={"score": 5}), Document("running cats")]
    built = LuceneBM25Retriever.from_documents(
        iter(documents), path=tmp_path / "index", build_options={"analyzer": "standard"}, k=1
    )
    assert built.invoke("run") == []
    assert len(built.invoke("running")) == 1
    assert built.add_documents([Document("running mice", id="2")]) == ["2"]
    opened = LuceneBM25Retriever(index=tmp_path / "index", score_key="bm25")
    assert len(opened.invoke("running")) == 3
    assert opened.invoke("dogs")[0].metadata == {
        "score": 5,
        "bm25": opened.index.score("dogs", 1)[0],
    }


def test_from_texts():
    retriever = LuceneBM25Retriever.from_texts(["a cat", "a dog"], [{"n": 1}, {"n": 2}], ["x", "y"])
    assert ids(retriever.invoke("a", filter={"n": 2})) == ["y"]
    assert ids(LuceneBM25Retriever.from_texts(iter(["a cat", "a dog"])).invoke("dog")) == ["1"]
    with pytest.raises(lb.InputError, match="equally long"):
        LuceneBM25Retriever.from_texts(["a cat", "a dog"], [{}])


@pytest.mark.parametrize(
    "options", [{"scoring": "atire"}, {"scoring": lb.Scoring(k1=2), "feedback": lb.RM3(docs=1)}]
)
def test_json_and_pickle(index, options):
    retriever = LuceneBM25Retriever(index=index, k=1, filter={"year": 2023}, search_options=options)
    from_json = LuceneBM25Retriever.model_validate_json(retriever.model_dump_json())
    for copy in (from_json, pickle.loads(pickle.dumps(retriever))):
        assert copy.invoke("heat") == retriever.invoke("heat") != []


def test_passages_say_where_they_come_from(split_index):
    (found,) = LuceneBM25Retriever(index=split_index).invoke("dive")
    del found.metadata["score"]
    assert (found.id, found.page_content) == ("doc#1", "Whales dive deep.")
    assert found.metadata == {
        "title": "Sea",
        "parent_id": "doc",
        "start_index": 13,
        "end_index": 30,
    }
