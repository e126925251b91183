import itertools
from collections import namedtuple
from types import MappingProxyType

import numpy as np
import pytest

from lucene_bm25.documents import Document, Passage
from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_queries


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("a text", Document(None, "a text")),
        ("", Document(None, "")),
        (
            ["New York", "x" * 300],
            Document(text="New York " + "x" * 300, tokens=["New York", "x" * 300]),
        ),
        ([], Document(tokens=[])),
        (np.array(["a", "b"]), Document(text="a b", tokens=["a", "b"])),
        ({"_id": "d", "title": "T", "text": "x"}, Document("d", "x", "T")),
        ({"id": 7, "contents": "x"}, Document("7", "x")),
        ({"id": np.int64(-1), "text": None, "title": float("nan")}, Document("-1")),
        ({"id": 7.0, "text": "x", "title": 1984}, Document("7", "x", "1984")),
        ({"Doc ID": "007", "BODY": "x"}, Document("007", "x")),
        ({"id": "d", "tokens": ["a", "b"]}, Document("d", "a b", tokens=["a", "b"])),
        ({"text": "x", "tokens": 512}, Document(None, "x", metadata={"tokens": 512})),
        (
            {"text": "x", "a": 1, "metadata": {"b": 2}},
            Document(None, "x", metadata={"a": 1, "b": 2}),
        ),
        ({"_id": "d", "id": 1, "text": "x"}, Document("d", "x", metadata={"id": 1})),
        (MappingProxyType({"text": "x"}), Document(None, "x")),
        (namedtuple("Row", "doc_id text")("d", "x"), Document("d", "x")),
        (Document(7, "x", None, None), Document("7", "x")),
        (Document("d#0", passage=Passage("d", 0, 0)), Document("d#0", passage=Passage("d", 0, 0))),
    ],
)
def test_items(item, expected):
    assert list(read_corpus([item])) == [expected]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (None, "must be a str, a dict"),
        (b"bytes", "must be a str, a dict"),
        (("d1", "text"), "a tuple could be"),
        (["a", 1], "list of str"),
        ({"id": None, "text": "x"}, "an id must be"),
        ({"id": "", "text": "x"}, "an id must be"),
        ({"id": True, "text": "x"}, "an id must be"),
        ({"id": 1.5, "text": "x"}, "an id must be"),
        ({"title": "T", "words": "x"}, "no text .*'words'.* text_column="),
        ({"text": ["x"]}, "'text' must be text"),
        ({"text": "x", "a": 1, "metadata": {"a": 2}}, "'a' has one value"),
        (Document("d", "x", metadata=[1]), "metadata must be a dict"),
        (Document("d", tokens="abc"), "list of str"),
    ],
)
def test_a_bad_item_is_named_by_its_position(item, cause):
    with pytest.raises(InputError, match=f"^document 2: .*{cause}"):
        list(read_corpus(["fine", item]))


def test_numpy_strings_become_plain():
    (document,) = read_corpus(np.array(["a text"]))
    assert type(document.text) is str


@pytest.mark.parametrize("gap", [1, 2_500])
def test_some_ids_but_not_all(gap):
    with_ids = [{"id": number, "text": "x"} for number in range(gap)]
    with pytest.raises(InputError, match=f"document {gap + 1} has no id, but document 1 has"):
        list(read_corpus([*with_ids, "x"]))
    with pytest.raises(InputError, match=f"document 1 has no id, but document {gap + 1} has"):
        list(read_corpus([*["x"] * gap, with_ids[0]]))


def test_a_dict_is_one_record_or_documents_by_id():
    assert list(read_corpus({"id": "a", "text": "x"})) == [Document("a", "x")]
    assert list(read_corpus(Document("a", "x"))) == [Document("a", "x")]
    assert list(read_corpus({"a": "x", 2: "y"})) == [Document("a", "x"), Document("2", "y")]
    assert list(read_corpus({"a": {"title": "T", "text": "x"}})) == [Document("a", "x", "T")]


def test_columns_can_be_chosen_or_turned_off():
    record = {"sku": 1, "id": "i", "title": "T", "words": "x"}
    chosen = read_corpus([record], id_column="sku", text_column="WORDS", title_column="")
    assert list(chosen) == [Document("1", "x", metadata={"id": "i", "title": "T"})]
    with pytest.raises(InputError, match="id_column='key' is not among"):
        list(read_corpus([record], id_column="key", text_column="words"))


def test_keys_that_name_fields_keep_their_names():
    corpus = read_corpus([{"id": "a", "title": "T", "body": "x"}])
    (batch,) = corpus.batches(["title", "body"])
    assert batch.documents == [Document("a", "", "T", {"body": "x"})]


def test_batches_are_lazy_and_bounded():
    first, second = itertools.islice(read_corpus(itertools.repeat("x")).batches(), 2)
    assert (len(first.documents), second.locate(3)) == (2_000, "document 2004")
    assert len(next(read_corpus(itertools.repeat("x" * 600_000)).batches()).documents) == 2
    words = [f"{number:0100}" for number in range(6_000)]
    for large in ({"a": {"b": words}}, {"tokens": words}, {"vector": dict.fromkeys(words, 1)}):
        assert len(next(read_corpus(itertools.repeat({"text": "x"} | large)).batches())[0]) == 2


def test_a_generator_may_reuse_its_dict():
    def records():
        record = {"metadata": {}}
        for number in range(3):
            record["text"] = str(number)
            record["metadata"]["n"] = number
            yield record

    found = [(document.text, document.metadata["n"]) for document in read_corpus(records())]
    assert found == [("0", 0), ("1", 1), ("2", 2)]


def test_a_generator_is_read_once_and_says_so():
    corpus = read_corpus(text for text in "ab")
    assert not corpus.repeatable
    assert len(list(corpus)) == 2
    with pytest.raises(InputError, match="already read"):
        list(corpus)


def test_paths_and_corpora_are_joined(write):
    first, second = write("a.jsonl", '{"id": 1, "text": "x"}\n'), write("b.tsv", "2\ty\n")
    corpus = read_corpus([first, read_corpus(second)])
    assert read_corpus(corpus) is corpus
    assert corpus.repeatable
    assert list(corpus) == list(corpus) == [Document("1", "x"), Document("2", "y")]
    assert list(read_corpus(iter([first, second]))) == list(corpus)
    assert list(read_corpus([str(first)])) == [Document(None, str(first))]
    with pytest.raises(InputError, match="cannot be mixed"):
        read_corpus([first, "a text"])


@pytest.mark.parametrize("source", ["", "nowhere.jsonl", "a text " * 100, b"bytes", 5, None])
def test_what_is_no_corpus(source):
    with pytest.raises(InputError, match=r"no such file|a corpus is"):
        read_corpus(source)


def test_an_open_file_is_not_taken_for_texts(write):
    with write("a.jsonl", "{}").open() as file, pytest.raises(InputError, match="is a path"):
        read_corpus(file)


@pytest.mark.filterwarnings("error")
def test_a_title_column_that_no_record_has_is_reported():
    records = [{"text": "a"}, {"text": "b", "name": "B"}, {"text": "c", "n": 1}]
    assert [d.title for d in read_corpus(records, title_column="name")] == ["", "B", ""]
    with pytest.warns(UserWarning, match="no record has title_column='nmae'"):
        list(read_corpus(records, title_column="nmae"))


def test_a_bare_chinese_text_gets_the_hint_too():
    with pytest.raises(InputError, match="put a text in a list"):
        read_corpus("再加一篇文档")
    with pytest.raises(InputError, match=r"folder: '文档\.txt'$"):
        read_corpus("文档.txt")


def test_a_dict_under_vector_holds_weights(write):
    record = {"id": "a", "vector": {"heat": 120.0, "gas": 0, "lift": None, "wing": np.int64(3)}}
    expected = [Document("a", vector={"heat": 120, "wing": 3})]
    path = write("c.jsonl", '{"id": "a", "contents": "", "vector": {"heat": 120, "wing": 3}}\n')
    assert list(read_corpus([record])) == list(read_corpus(path)) == expected
    assert list(read_corpus(expected)) == expected
    assert read_queries(path) == {"a": {"heat": 120, "wing": 3}}
    (dense,) = read_corpus([{"text": "x", "vector": [0.5]}])
    assert (dense.vector, dense.metadata) == (None, {"vector": [0.5]})
    for weight, cause in [(0.5, "quantize"), ("1", "whole number"), (-1, "negative")]:
        with pytest.raises(InputError, match=f"document 1: .*{cause}"):
            list(read_corpus([{"vector": {"heat": weight}}]))
