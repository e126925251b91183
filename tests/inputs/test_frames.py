from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest
from support import library

from lucene_bm25.documents import Document
from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_qrels, read_queries, read_run

pytestmark = pytest.mark.frameworks

COLUMNS = {
    "id": [1, 2],
    "title": ["T", None],
    "text": ["heat", None],
    "score": [0.5, None],
    "seen": [datetime(2020, 1, 2, 3), None],
    "tags": [["a", "b"], None],
    "metadata": [{"lang": "en"}, {"lang": None}],
}
METADATA = {"score": 0.5, "seen": datetime(2020, 1, 2, 3), "tags": ["a", "b"], "lang": "en"}


def parquet(columns, folder):
    library("pyarrow.parquet").write_table(library("pyarrow").table(columns), folder / "a.parquet")
    return folder / "a.parquet"


MAKERS = {
    "pandas": lambda columns, _: library("pandas").DataFrame(columns),
    "nullable pandas": lambda columns, _: library("pandas").DataFrame(columns).convert_dtypes(),
    "pandas from arrow": lambda columns, _: library("pyarrow").table(columns).to_pandas(),
    "polars": lambda columns, _: library("polars").DataFrame(columns),
    "arrow": lambda columns, _: library("pyarrow").table(columns),
    "parquet": parquet,
    "hugging face": lambda columns, _: library("datasets").Dataset.from_dict(columns),
    "hugging face as numpy": lambda *args: MAKERS["hugging face"](*args).with_format("numpy"),
    "hugging face stream": lambda *args: MAKERS["hugging face"](*args).to_iterable_dataset(),
}


@pytest.fixture(params=MAKERS)
def make(request, tmp_path):
    return lambda columns: MAKERS[request.param](columns, tmp_path)


def test_values_are_plain_and_gaps_are_absent(make):
    corpus = read_corpus(make(COLUMNS))
    # repr tells a Timestamp or NumPy scalar from the Python value that it equals.
    assert repr(list(corpus)) == repr([Document("1", "heat", "T", METADATA), Document("2")])
    assert corpus.repeatable
    assert len(list(corpus)) == 2


def test_a_missing_id_is_named_by_row(make):
    source = make({"id": [*range(1_500), None], "text": ["x"] * 1_501})
    with pytest.raises(InputError, match="row 1501: an id must be"):
        list(read_corpus(source))


def test_queries_qrels_and_runs(make):
    assert read_queries(make({"qid": [1], "query": ["heat"]})) == {"1": "heat"}
    assert read_qrels(make({"qid": [1], "docno": ["a"], "label": [2]})) == {"1": {"a": 2}}
    assert read_run(make({"qid": [1], "docno": ["a"], "score": [2.5]}))["1"][0].score == 2.5


def test_a_pandas_index_of_names_gives_the_ids(tmp_path):
    pandas = library("pandas")
    labelled = pandas.DataFrame({"text": ["x"], "n": [np.int32(1)]}, index=["a"])
    labelled.to_parquet(tmp_path / "a.parquet")
    for source in (labelled, labelled.rename_axis("doc_id"), tmp_path / "a.parquet"):
        assert list(read_corpus(source)) == [Document("a", "x", metadata={"n": 1})]
    assert list(read_corpus(pandas.Series(["x"], name="blurb"))) == [Document(None, "x")]


def test_decimals_are_numbers(tmp_path):
    path = parquet({"id": [Decimal(7)], "text": ["x"], "price": [Decimal("1.50")]}, tmp_path)
    assert list(read_corpus(path)) == [Document("7", "x", metadata={"price": 1.5})]


def test_a_damaged_parquet_file(write):
    library("pyarrow")
    with pytest.raises(InputError, match=r"cannot read .*a\.parquet"):
        list(read_corpus(write("a.parquet", "not Parquet")))


def test_a_split_must_be_chosen():
    datasets = library("datasets")
    with pytest.raises(InputError, match=r"splits \['train'\]"):
        read_corpus(datasets.DatasetDict(train=datasets.Dataset.from_dict({"text": ["x"]})))


@pytest.fixture
def ir_datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "home"))
    return library("ir_datasets")


def test_ir_datasets_by_object_and_by_name(ir_datasets, write):
    dataset = ir_datasets.create_dataset(
        docs_tsv=str(write("docs.tsv", "d\theat\n")),
        queries_tsv=str(write("queries.tsv", "q\tgas\n")),
        qrels_trec=str(write("qrels", "q 0 d 2\n")),
    )
    ir_datasets.registry.register("local/tiny", dataset)
    for source in (dataset, "irds:local/tiny"):
        assert list(read_corpus(source)) == [Document("d", "heat")]
        assert read_queries(source) == {"q": "gas"}
        assert read_qrels(source) == {"q": {"d": 2}}
    with pytest.raises(InputError, match="no data set named 'local/other'"):
        read_corpus("irds:local/other")
    with pytest.raises(InputError, match="has no queries"):
        read_queries("irds:msmarco-passage")


def test_ir_datasets_documents_without_a_text_field(ir_datasets, write):
    kind = library("ir_datasets.datasets.msmarco_document").MsMarcoDocument
    file = ir_datasets.util.LocalDownload(write("docs.tsv", "d\tan address\tT\theat\n"))
    dataset = ir_datasets.Dataset(ir_datasets.formats.TsvDocs(file, doc_cls=kind))
    assert list(read_corpus(dataset)) == [Document("d", "heat", "T", {"url": "an address"})]
