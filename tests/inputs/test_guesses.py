"""Ordinary files that a guess could misread are read rightly, or refused with a remedy."""

import json
import tracemalloc

import pytest

from lucene_bm25 import limits
from lucene_bm25.documents import Document
from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_qrels, read_queries, read_run


def texts(source, **options):
    return {document.id: document.text for document in read_corpus(source, **options)}


@pytest.mark.parametrize(
    "lines",
    [
        ["3,4 benzopyrene toxicity", "1,2 dichloroethane uses"],
        ["B12,folate", "D3,calcium"],
        ["3:1 ratio", "16:9 screens"],
        ["2001: a space odyssey", "1917: review"],
    ],
)
def test_queries_that_start_like_ids(lines, write):
    path = write("q.txt", "\n".join(lines))
    with pytest.raises(InputError, match=r"may be an id.*format='lines'.*format='csv'"):
        read_queries(path)
    assert list(read_queries(path, format="lines").values()) == lines


@pytest.mark.parametrize(
    "rows",
    [
        {"abstract": "existing in thought", "acid": "sour"},
        {"body": "physique", "bone": "hard tissue", "brain": "organ of thought"},
        {"内容": "事物内部所含的实质", "形式": "事物的外表"},
        {"apple": "a fruit", "id": "text", "pear": "another"},
    ],
)
def test_a_glossary_whose_row_looks_like_a_header(rows, write):
    path = write("c.tsv", "".join(f"{word}\t{meaning}\n" for word, meaning in rows.items()))
    with pytest.raises(InputError, match=r"line 1: .*columns="):
        texts(path)
    rows.pop("id", None)  # a repeat of the names, as where files were joined
    assert texts(path, columns="id,text") == rows


@pytest.mark.parametrize("header", ["", "id\ttext\n", "# Exported today\n"])
def test_ids_may_start_with_a_hash(header, write):
    path = write("c.tsv", f"{header}# 1\theat\n# 2\tlift\n3\tdrag\n")
    assert texts(path) == read_queries(path) == {"# 1": "heat", "# 2": "lift", "3": "drag"}
    assert list(read_qrels(write("qrels", "# 1\ta\t1\n# 2\tb\t1\n"))) == ["# 1", "# 2"]


def test_a_row_that_may_be_a_comment(write):
    with pytest.raises(InputError, match="line 1: this could be a comment or a row"):
        texts(write("c.tsv", "#\tnumber sign\n$\tdollar sign\n"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3.1", "3.10"], ["3.1", "3.10"]),
        (["3.9", "3.10", "3.11"], ["3.9", "3.10", "3.11"]),
        (["3.10", "3.11", "3.12"], ["3.10", "3.11", "3.12"]),
        (["1.29", "1.30"], ["1.29", "1.30"]),
        (["3.10", "3.13"], ["3.10", "3.13"]),
        (["9.50", "19.99"], [9.5, 19.99]),
        (["3.05", "3.10", "3.11"], [3.05, 3.1, 3.11]),
        (["9.50", "3.25", "12"], [9.5, 3.25, 12.0]),
        (["123456789012345678", "1.5"], ["123456789012345678", "1.5"]),
        (["1.0", "2.25"], [1.0, 2.25]),
    ],
)
def test_versions_are_not_numbers(cells, values, write):
    path = write("c.csv", "id,text,v\n" + "".join(f"a,x,{cell}\n" for cell in cells))
    assert [document.metadata["v"] for document in read_corpus(path)] == values


@pytest.mark.parametrize(
    ("name", "value"), [("OS version", "22.10"), ("apiVersion", "22.10"), ("conversion", 22.1)]
)
def test_a_column_that_is_named_for_versions_keeps_its_zeros(name, value, write):
    first, _ = read_corpus(write("c.csv", f"text,{name}\nx,22.10\nx,22.04\n"))
    assert first.metadata[name] == value


def test_a_passage_has_its_own_id_not_its_documents(write):
    record = {"pid": "p_0", "passage": "x", "spans": "(0,1)", "docid": "d_0"}
    (document,) = read_corpus(write("c.jsonl", json.dumps(record) + "\n"))
    assert (document.id, document.metadata["docid"]) == ("p_0", "d_0")


def test_options_apply_to_a_corpus(write):
    path = write("c.csv", "id,sku,text,blurb\n1,a,x,中文\n".encode("gbk"))
    plain = read_corpus(path, encoding="gbk")
    for source in (plain, [plain], iter([plain])):
        assert texts(source, id_column="sku", text_column="blurb") == {"a": "中文"}
    assert texts(plain) == {"1": "x"}
    assert texts(read_corpus(path, id_column="sku"), encoding="gbk") == {"a": "x"}
    once = read_corpus(iter([{"id": 1, "words": "x"}]))
    assert texts(once, text_column="words") == {"1": "x"}
    with pytest.raises(InputError, match="already read"):
        texts(once)


@pytest.mark.parametrize(
    "options",
    [{"columns": {"id": 1}}, {"columns": {"id", "text"}}, {"id_column": ["a"]}, {"text_column": 3}],
)
def test_an_option_of_the_wrong_type(options):
    with pytest.raises(InputError, match="must be a"):
        read_corpus([], **options)


def test_one_record_is_one_query():
    assert read_queries({"qid": "7", "query": "heat"}) == {"7": "heat"}
    assert read_queries({"query": "heat", "b": "lift"}) == {"query": "heat", "b": "lift"}


@pytest.mark.parametrize("choice", [["question", "answer"], "question+answer", "Question, Answer"])
def test_several_text_columns(choice, write):
    record = {"id": "1", "question": "Refunds?", "answer": "In a week.", "n": 2}
    table = write("c.csv", "id,question,answer,n\n1,Refunds?,In a week.,2\n")
    for source in ([record], table, write("c.jsonl", json.dumps(record) + "\n")):
        found = list(read_corpus(source, text_column=choice))
        assert found == [Document("1", "Refunds?\nIn a week.", metadata={"n": 2})]
    (batch,) = read_corpus(table, text_column=choice).batches(["answer"])
    assert batch.documents[0].metadata["answer"] == "In a week."


def test_dotted_keys():
    record = {"key": {"n": 7}, "post": {"replies": [{"body": "a"}, {"body": "b"}]}, "x.y": "c"}
    assert texts([record], id_column="key.n", text_column="post.replies.body") == {"7": "a\nb"}
    assert texts([record], text_column="x.y") == {None: "c"}
    with pytest.raises(InputError, match=r"document 1: there is no 'post\.replys'"):
        texts([record], text_column="post.replys")


def test_records_wrapped_in_one_key(write):
    wrapped = {"count": 2, "value": [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]}
    path = write("c.json", json.dumps(wrapped, indent=1))
    assert texts(path) == texts(wrapped) == read_queries(path) == {"1": "a", "2": "b"}
    post = write("p.json", json.dumps({"id": 9, "text": "post", "replies": wrapped["value"]}))
    assert texts(post) == {"9": "post"}


def test_the_likeliest_text_column_is_named(write):
    record = {"Key": "h1", "Url": "https://a.example/one/two/three/four", "About": "By the sea"}
    table = ",".join(record) + "\n" + ",".join(record.values())
    for source in ([record], write("c.csv", table), write("c.json", json.dumps({"v": [record]}))):
        with pytest.raises(InputError, match="the likeliest is text_column='About'"):
            texts(source)


def test_remembered_columns_serve_the_records_that_have_them(write):
    first = read_corpus([read_corpus([], id_column="sku", text_column="blurb")])
    assert first.chosen_columns == {"id": "sku", "text": "blurb"}
    records = [{"sku": "a", "blurb": "x", "text": "y"}, {"id": "b", "text": "z"}]
    for source in (records, [write("a.csv", "sku,blurb\na,x\n"), write("b.tsv", "b\tz\n")]):
        batches = read_corpus(source).batches(remembered=first.chosen_columns)
        found = {each.id: each.text for batch in batches for each in batch.documents}
        assert found == {"a": "x", "b": "z"}
    (batch,) = read_corpus({"sku": "a", "blurb": "x"}).batches(remembered=first.chosen_columns)
    assert batch.documents == [Document("a", "x")]


def test_a_frame_of_another_library_is_not_read_as_its_column_names():
    class Frame:
        columns = ("id", "text")

        def __iter__(self):
            return iter(self.columns)

    with pytest.raises(InputError, match="a Frame is no corpus"):
        read_corpus(Frame())


@pytest.mark.parametrize(
    ("name", "start", "unit", "end", "read"),
    [
        ("c.csv", "id,text\n1,a\n", ",", "\n", texts),
        ("c.csv", "id,text\n1,a\n", '"\n",', "\n", texts),
        ("c.tsv", "1\ta\n", "\t", "\n", texts),
        ("run", "".join(f"1 Q0 {n} 1 2 t\n" for n in range(60)), "ab ", "\n", read_run),
        ("c.jsonl", '{"id": 1, "text": "x", "m": [', "[],", "[]]}\n", texts),
        ("c.json", "[", "[],", "[]]", texts),
    ],
    ids=range(6),
)
def test_too_many_cells_or_values_are_refused_before_they_are_made(
    name, start, unit, end, read, write, monkeypatch
):
    monkeypatch.setattr(limits, "JSON_VALUES", 100_000)
    monkeypatch.setattr(limits, "EMPTY_ITEMS", 3_000)
    path = write(name, start + unit * (9_000_000 // len(unit)) + end)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_commas_inside_a_text_are_not_values(write, monkeypatch):
    monkeypatch.setattr(limits, "JSON_VALUES", 100)
    text = 'a,"[' * 30_000
    records = [{"id": number, "text": text} for number in range(60)]
    assert set(texts(write("c.json", json.dumps(records))).values()) == {text}
    assert texts(write("c.csv", 'id,text\n1,"' + text.replace('"', '""') + '"')) == {"1": text}
