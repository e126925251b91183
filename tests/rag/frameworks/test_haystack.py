"""The document store and retriever inside Haystack."""

# ruff: noqa: E402
import asyncio
from datetime import datetime

import pytest
import support

support.library("haystack")

from haystack import Document, Pipeline
from haystack.components.builders import PromptBuilder
from haystack.components.caching import CacheChecker
from haystack.components.retrievers import FilterRetriever
from haystack.components.writers import DocumentWriter
from haystack.dataclasses import ByteStream
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.errors import FilterError
from haystack.testing import document_store as standard
from haystack.testing import document_store_async as standard_async
from haystack.utils.filters import document_matches_filter

import lucene_bm25 as lb
from lucene_bm25.integrations.haystack import LuceneBM25Retriever, LuceneDocumentStore

pytestmark = pytest.mark.frameworks

RECENT = {"field": "meta.year", "operator": ">", "value": 2020}
TAGGED = {"field": "meta.tags", "operator": "==", "value": "y"}


class TestStandard(standard.DocumentStoreBaseTests):
    @pytest.fixture
    def document_store(self):
        with lb.Index.build([]) as index:
            yield LuceneDocumentStore(index)

    @staticmethod
    def assert_documents_are_equal(received, expected):
        """The store has no order, and keeps no embeddings."""
        left, right = (
            sorted((each.id, each.content, each.meta) for each in side)
            for side in (received, expected)
        )
        assert left == right

    def test_write_documents(self, document_store):
        old, new = Document(content="old"), Document(content="new")
        assert document_store.write_documents([old]) == 1
        with pytest.raises(DuplicateDocumentError):
            document_store.write_documents([new, old])
        assert document_store.filter_documents() == [old]


def ids(result):
    return [document.id for document in result["documents"]]


def reloaded(pipeline):
    return Pipeline.loads(pipeline.dumps(), allowed_modules=["lucene_bm25.integrations.haystack"])


def test_a_pipeline_is_saved_loaded_and_run(index):
    scoring = lb.Scoring("bm25+", k1=2)
    retriever = LuceneBM25Retriever(
        LuceneDocumentStore(index),
        top_k=1,
        filters=RECENT,
        filter_policy="merge",
        search_options={"scoring": scoring},
    )
    template = "{% for each in documents %}{{ each.content }}{% endfor %}"
    pipeline = Pipeline()
    pipeline.add_component("find", retriever)
    pipeline.add_component("prompt", PromptBuilder(template, required_variables="*"))
    pipeline.connect("find.documents", "prompt.documents")
    loaded = reloaded(pipeline)
    assert loaded.to_dict() == pipeline.to_dict()
    result = loaded.run({"find": {"query": "steel heat"}}, include_outputs_from={"find"})
    (hit,) = index.search("steel heat", 1, where={"year": {"$gt": 2020}}, scoring=scoring)
    assert result == {
        "find": {"documents": [Document("b", hit.text, meta=hit.metadata, score=hit.score)]},
        "prompt": {"prompt": "Heat, heat and heat."},
    }


def test_a_loaded_writer_fills_the_index(tmp_path):
    with lb.Index.build([], tmp_path / "index") as index:
        store, pipeline = LuceneDocumentStore(index), Pipeline()
        retriever = LuceneBM25Retriever(store, filters=RECENT)
        assert retriever.run("北京") == {"documents": []}
        pipeline.add_component("write", DocumentWriter(store))
        documents = [Document("x", "我爱北京天安门", meta={"year": 2024})]
        assert reloaded(pipeline).run({"documents": documents})["write"]["documents_written"] == 1
        assert ids(retriever.run("北京")) == ["x"]


def test_filter_policies_top_k_and_async(index):
    store = LuceneDocumentStore(index.path)
    replacing = LuceneBM25Retriever(store, filters=RECENT)
    merging = LuceneBM25Retriever(store, filters=RECENT, filter_policy="merge")
    assert ids(replacing.run("heat")) == ["b", "c"]
    assert ids(replacing.run("heat", TAGGED)) == ["b", "a"]
    assert ids(merging.run("heat", TAGGED)) == ["b"]
    assert ids(asyncio.run(replacing.run_async("heat", TAGGED, top_k=1))) == ["b"]
    others = {"field": "id", "operator": "not in", "value": ["b"]}
    assert ids(replacing.run("heat", others)) == ["a", "c"]


@pytest.mark.parametrize("operator", ["==", "!=", ">", ">=", "<", "<=", "in", "not in"])
def test_dates_compare_as_in_haystack(dated_index, operator):
    store = LuceneDocumentStore(dated_index)
    for time in ("2024-03-02", "2024-03-03", "2024-03-02 10:00", datetime(2024, 3, 2)):
        value = [time, "never"] if operator.endswith("in") else time
        filters = {"field": "meta.at", "operator": operator, "value": value}
        expected = [
            one for one in store.filter_documents() if document_matches_filter(filters, one)
        ]
        assert store.filter_documents(filters) == expected, filters


def test_a_date_is_only_text_to_a_key_without_dates(index):
    filters = {"field": "meta.by", "operator": "==", "value": "2024-03-02"}
    assert LuceneDocumentStore(index).filter_documents(filters) == []


def test_a_filter_on_titles_is_refused_though_the_first_document_has_none():
    with lb.Index.build([{"text": "a"}, {"text": "b", "title": "Sea"}]) as index:
        filters = {"field": "meta.title", "operator": "==", "value": "Sea"}
        with pytest.raises(lb.UnsupportedError, match="cannot be filtered on"):
            LuceneDocumentStore(index).filter_documents(filters)


def test_feedback_and_scoring_are_saved(index):
    options = {"feedback": lb.RM3(docs=1), "scoring": lb.Scoring("bm25f", field_b={"text": 0.5})}
    pipeline = Pipeline()
    retriever = LuceneBM25Retriever(LuceneDocumentStore(index), search_options=options)
    pipeline.add_component("find", retriever)
    assert reloaded(pipeline).get_component("find").search_options == options


def test_best_passages(split_index):
    store = LuceneDocumentStore(split_index)
    retriever = LuceneBM25Retriever(store, search_options={"best_passage": True})
    (found,) = retriever.run("whales dive")["documents"]
    assert (found.id, found.content, found.meta["start_index"]) == ("doc", "Whales dive deep.", 13)


def test_refusals(index, split_index, tmp_path):
    store = LuceneDocumentStore(index)
    with pytest.raises(lb.UnsupportedError, match="temporary index"):
        LuceneDocumentStore(split_index).to_dict()
    with pytest.raises(lb.IndexNotFoundError):
        LuceneDocumentStore(tmp_path / "absent")
    with pytest.raises(lb.InputError, match="must be a LuceneDocumentStore"):
        LuceneBM25Retriever(index)
    with pytest.raises(lb.InputError, match="blob"):
        store.write_documents([Document(blob=ByteStream(b"x"))])
    with pytest.raises(FilterError, match="filter on meta"):
        store.filter_documents({"field": "content", "operator": "==", "value": "x"})


class TestStandardAsync(
    standard_async.CountDocumentsAsyncTest,
    standard_async.WriteDocumentsAsyncTest,
    standard_async.DeleteDocumentsAsyncTest,
    standard_async.FilterDocumentsAsyncTest,
):
    assert_documents_are_equal = staticmethod(TestStandard.assert_documents_are_equal)

    @pytest.fixture
    def document_store(self):
        with lb.Index.build([]) as index:
            yield LuceneDocumentStore(index)

    @pytest.mark.asyncio
    async def test_write_documents_async(self, document_store):
        """Haystack's own components, with several writes under way at once."""
        documents = [Document(id=str(n), content="heat", meta={"year": 2018 + n}) for n in range(6)]
        writer = DocumentWriter(document_store)
        await asyncio.gather(*(writer.run_async([each]) for each in documents))
        with pytest.raises(DuplicateDocumentError):
            await writer.run_async(documents[:1])
        found = await FilterRetriever(document_store).run_async(RECENT)
        self.assert_documents_are_equal(found["documents"], documents[3:])
        checked = await CacheChecker(document_store, "year").run_async([2018, 1999])
        assert checked == {"hits": documents[:1], "misses": [1999]}
