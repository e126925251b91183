"""Awkward input, all the way into Lucene and back."""

import json
import shlex
import uuid

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main
from lucene_bm25.errors import InputError

AWKWARD = ["a😀b", "𠮷", "\ufeffid", "\ufffeab", "a\0b", "007", str(uuid.UUID(int=1)) * 3]


def found(index, query, **options):
    return [hit.id for hit in index.search(query, **options)]


def test_ids_texts_and_queries_round_trip(write):
    records = [{"id": text, "text": text, "note": text, "tokens": [text]} for text in AWKWARD]
    with lb.Index.build(write("c.jsonl", "\n".join(map(json.dumps, records)))) as index:
        for text in AWKWARD:
            (hit,) = index.search([text])
            assert (hit.id, hit.text, hit.metadata) == (text, text, {"note": text})
            assert index.get(text).text == text


def test_integer_ids_are_the_same_everywhere(write):
    with lb.Index.build([{"id": -1, "text": "heat"}, {"id": 2, "text": "lift"}]) as index:
        run = index.search_many(lb.read_queries(write("q.json", '[{"id": -1, "text": "lift"}]')))
        qrels = lb.read_qrels(write("qrels.jsonl", '{"qid": -1, "docid": 2, "rel": 1}'))
        assert lb.evaluate(run, qrels, ["RR"]) == {"RR": 1.0}
        assert index.get(-1) == index.get("-1") == lb.Document("-1", "heat")


def test_empty_documents_are_kept():
    with lb.Index.build([""]) as index:
        assert (len(index), index.search("the")) == (1, [])


def test_token_lists_are_indexed_exactly():
    with lb.Index.build([["New York"], ["New", "York"], ["x" * 300]]) as index:
        assert found(index, ["New York"]) == ["0"]
        assert found(index, ["x" * 300]) == ["2"]
        assert found(index, ["x" * 255]) == []


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"id": "a", "text": "again"}, "'a'"),
        ({"id": None, "text": "x"}, "an id must be"),
        ({"id": "b", "words": "x"}, "no text"),
        ({"id": "b", "text": "x\ud83dy"}, "surrogate"),
        ({"id": "字" * 11_000, "text": "x"}, "limit"),
        ({"id": "b", "tokens": ["字" * 11_000]}, "32,766"),
        ({"id": "b", "text": "x", "deep": json.loads("[" * 50 + "]" * 50)}, "nesting"),
    ],
    ids=["twice", "null id", "no text", "surrogate", "long id", "long token", "deep"],
)
def test_a_bad_record_is_named_and_leaves_no_index(record, cause, write, tmp_path):
    path = write("c.jsonl", '{"id": "a", "text": "x"}\n\n' + json.dumps(record) + "\n")
    with pytest.raises(InputError, match=r"c\.jsonl, line 3") as caught:
        lb.Index.build(path, tmp_path / "index")
    assert cause in str(caught.value)
    assert list(tmp_path.iterdir()) == [path]


def test_the_columns_of_a_table_serve_as_fields_and_filters(write):
    path = write("c.csv", "id,title,body,year\na,Heat,gas,2019\nb,Gas,heat,2021\n")
    with lb.Index.build(path, fields=["title", "body"]) as index:
        assert found(index, "heat", fields={"body": 1}) == ["b"]
        assert found(index, "heat", where={"year": {"$lt": 2020}}) == ["a"]


def test_the_first_word_of_a_list_counts(save):
    analyzer = lb.Analyzer("mixed", stopwords=save("stop.txt", "heat\ngas\n"))
    assert analyzer.analyze("heat gas lift") == ["lift"]


def test_the_command_names_its_own_flags_and_skipped_files(write, tmp_path, capsys):
    path = write("docs/c.csv", "id,blurb\n1,中文\n".encode("gbk"))
    write("docs/blank.txt", "")
    command = ["index", str(tmp_path / "index"), str(path.parent)]
    for flag, value in [("--encoding", "gbk"), ("--text-column", "blurb")]:
        with pytest.raises(SystemExit, match="1"):
            main(command)
        assert flag in capsys.readouterr().err
        command += [flag, value]
    with pytest.raises(SystemExit, match="0"):
        main(command)
    assert "blank.txt has no text" in capsys.readouterr().err
    with lb.Index.open(tmp_path / "index") as index:
        assert found(index, "中文") == ["1"]


@pytest.mark.filterwarnings("error")
def test_an_index_inside_its_corpus_folder_is_not_read(write, tmp_path):
    write("a.txt", "heat")
    for _ in range(2):
        with lb.Index.build(tmp_path, tmp_path / "index", overwrite=True) as index:
            assert index.ids() == ["a.txt"]


def test_dates_as_a_chinese_spreadsheet_saves_them_can_be_filtered(write):
    with lb.Index.build(write("c.csv", "id,text,day\na,x,2024/1/9\nb,x,2024-01-10\n")) as index:
        assert found(index, "x", where={"day": {"$lt": "2024-01-10"}}) == ["a"]


def test_the_command_prints_itself_with_the_likeliest_text_column(write, tmp_path, capsys):
    path = write("my hotels.csv", "Key,Long Blurb,Stars\nh1,A quiet house by the sea,4\n")
    with pytest.raises(SystemExit, match="1"):
        main(["index", str(tmp_path / "index"), str(path)])
    program, *arguments = shlex.split(capsys.readouterr().err.rpartition("try: ")[2])
    assert (program, arguments[-1]) == ("lucene-bm25", "Long Blurb")
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
