import pytest

from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_queries

TOPICS = """<top>
<num> Number: 051
<title> Topic: AT&T &amp; rates
<desc> Description:
Find prices
of calls.
<narr> Narrative:
Any x < 5 counts.
</top>
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.tsv", "007\theat, gas\n2\t中文\n"),
        ("topics.txt", "007\theat, gas\n2\t中文\n"),
        ("topics.txt", "007:heat, gas\n2:中文\n"),
        ("topics.txt", "007;heat, gas\n2;中文\n"),
        ("topics.txt", 'QID,Query\n007,"heat, gas"\n2,中文\n'),
        ("q.csv", "Test set\n\nQuery ID;Answer;Question\n007;a;heat, gas\n2;b;中文\n"),
        ("q.jsonl", '{"_id": "007", "text": "heat, gas"}\n{"_id": 2, "text": "中文", "n": 1}\n'),
        ("q.json", '[{"qid": "007", "query": "heat, gas"},\n{"qid": 2, "query": "中文"}]\n'),
        ("q.json", '{"007": "heat, gas",\n"2": "中文"}\n'),
        ("q.json", '{"007": {"title": "heat, gas"}, "2": {"title": "中文"}}\n'),
        (
            "cacm",
            "<DOC>\n<DOCNO> 007 </DOCNO>\nheat,\ngas\n</DOC><DOC><DOCNO>2</DOCNO>中文</DOC>\n",
        ),
        (
            "web.xml",
            '<?xml version="1.0"?>\n<topics><topic number="007"><query>heat, gas</query>\n'
            '<question>no</question></topic><topic number="2"><query>中文</query></topic></topics>',
        ),
    ],
)
def test_every_format_gives_the_same_queries(name, text, save):
    assert list(read_queries(save(name, text)).items()) == [("007", "heat, gas"), ("2", "中文")]


@pytest.mark.parametrize(
    "queries",
    [
        ["heat, gas", "wing, lift"],
        ["query", "the question, text, or title"],
        ["2020 elections"],
        ["1,000 genomes", "10,000 steps"],
        ["10:30 train", "12:45 bus"],
        ['["a" TO "b"]', "lift"],
    ],
)
def test_plain_lines_are_numbered(queries, write):
    expected = {str(number): text for number, text in enumerate(queries)}
    assert read_queries(write("q.txt", "\n\n".join(queries))) == expected


@pytest.mark.parametrize(
    "lines", [["1 heat", "2 lift"], ["q1: heat", "q2: lift"], ["1、火锅", "2、北京"]]
)
def test_lines_that_may_start_with_ids(lines, write):
    path = write("q.txt", "\n".join(lines))
    with pytest.raises(InputError, match="format='lines'"):
        read_queries(path)
    assert read_queries(path, format="lines") == {"0": lines[0], "1": lines[1]}


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (None, "AT&T & rates"),
        ("title", "AT&T & rates"),
        ("description", "Find prices of calls."),
        ("narrative", "Any x < 5 counts."),
        ("title+description", "AT&T & rates Find prices of calls."),
    ],
)
def test_the_parts_of_a_trec_topic(part, text, save):
    assert read_queries(save("topics", TOPICS), text_column=part) == {"51": text}


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("q.tsv", "1\ta\n1\tb\n", {}, "line 2: the id '1' was already given"),
        ("q.txt", "1\ta\n2 b\n3 c\n", {}, "line 2|line 1"),
        ("q.jsonl", '{"id": 1, "text": "a"}\n{"text": "b"}', {}, "line 2: some queries have"),
        ("q.jsonl", '{"id": null, "text": "a"}', {}, "line 1: an id must be"),
        ("q.jsonl", '{"id": 1, "words": "a"}', {}, "line 1: no text .* text_column="),
        ("topics", TOPICS, {"text_column": "summary"}, "line 1: .*'summary'.*'narrative'"),
        ("topics", TOPICS + "<top><title>a</top>", {}, "line 10: the topic has no number"),
        ("q.tsv", "\n", {}, "holds no queries"),
    ],
)
def test_faults(name, text, options, message, write):
    with pytest.raises(InputError, match=message):
        read_queries(write(name, text), **options)


def test_python_values():
    assert read_queries({-1: "a", "2": "b"}) == {"-1": "a", "2": "b"}
    assert read_queries(["a", "b"]) == {"0": "a", "1": "b"}
    assert read_queries([{"n": 5, "q": "a"}], id_column="n", text_column="q") == {"5": "a"}


@pytest.mark.filterwarnings("error")
def test_ids_under_an_unknown_name_are_not_replaced_in_silence(write):
    path = write("q.csv", "序号,问题\n1,火锅\n")
    with pytest.warns(UserWarning, match="numbered from 0.*id_column='序号'"):
        assert read_queries(path) == {"0": "火锅"}
    assert read_queries(path, id_column="序号") == {"1": "火锅"}
    assert read_queries(path, id_column="") == {"0": "火锅"}
    for harmless in ["question,answer\n火锅,1\n", ",question\n0,火锅\n"]:
        assert read_queries(write("q.csv", harmless)) == {"0": "火锅"}


def test_a_row_of_totals_is_no_query(write):
    with pytest.warns(UserWarning, match="line 3: skipped a row of totals"):
        assert read_queries(write("q.csv", "qid,query,hits\n1,heat,5\nTotal,,5\n")) == {"1": "heat"}
