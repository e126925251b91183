import pytest

from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_qrels, read_run


def pairs(run):
    return {query: [(hit.id, hit.score) for hit in hits] for query, hits in run.items()}


@pytest.mark.parametrize(
    "text",
    [
        "1 0 007 2\n1 0 b -1\n2 0 007 0\n",
        "1\tQ0  007 2 \n2 Q0 007\t0\n1 Q0 b -1\n1 Q0 b -1\n",
        "# judged in 2020\nOur judgments\n1 0 007 2\n1 0 b -1\n2 0 007 0\n",
        "qid iter docno rel\n1 0 007 2\n1 0 b -1\n2 0 007 0\n",
        "query-id\tcorpus-id\tscore\n1\t007\t2\n1\tb\t-1\n2\t007\t0\n",
        "1\t007\t2.0\n1\tb\t-1.0\n2\t007\t0.0\n",
        "1, 007, 2\n1, b, -1\n2, 007, 0\n",
        'Judgments;;\n;;\nLabel;Doc ID;Query ID\n2;"007";1\n-1;b;1\n0;007;2\n',
        '{"1": {"007": 2, "b": -1},\n"2": {"007": 0}}\n',
        '{"qid": 1, "docid": "007", "rel": 2}\n{"qid": 1, "docid": "b", "rel": -1}\n'
        '{"qid": 2, "docid": "007", "rel": 0}\n',
    ],
)
def test_every_format_gives_the_same_qrels(text, save):
    qrels = read_qrels(save("qrels", text))
    assert repr(qrels) == repr({"1": {"007": 2, "b": -1}, "2": {"007": 0}})


def test_ids_may_hold_other_delimiters(write):
    assert read_qrels(write("qrels", "1\tmy file.pdf\t1\n")) == {"1": {"my file.pdf": 1}}
    assert read_qrels(write("qrels", "1 0 <a,b,c> 1\n")) == {"1": {"<a,b,c>": 1}}


def test_a_list_of_relevant_pairs(write):
    assert read_qrels(write("qrels.csv", "qid,pid\n1,a\n")) == {"1": {"a": 1}}
    assert read_qrels(write("qrels", "1 a\n"), columns="query_id,doc_id") == {"1": {"a": 1}}


@pytest.mark.parametrize(
    ("text", "queries"),
    [("heat,fins\nlift,wing\n", ["heat", "lift"]), ("asked,answer\n1,a\n", ["1"])],
)
def test_the_first_of_bare_pairs_is_a_header_only_if_it_differs(text, queries, write):
    assert list(read_qrels(write("qrels.csv", text), columns="query_id,doc_id")) == queries


def test_an_unknown_header_is_not_guessed(write):
    path = write("qrels.csv", "answer,asked,points\na,1,2\n")
    with pytest.raises(InputError, match=r"line 1: .*columns="):
        read_qrels(path)
    assert read_qrels(path, columns=["doc_id", "query_id", "relevance"]) == {"1": {"a": 2}}


@pytest.mark.parametrize(
    "text",
    [
        "1 Q0 z 1 2.5 t\n1 Q0 007 2 2.5 t\n1 Q0 a 3 -1e-2 t\n2 Q0 a 1 1 t\n",
        "1 Q0 a 0 -0.01 t\n2 Q0 a 0 1 t\n1 Q0 z 0 2.5 t\n1 Q0 007 0 2.5 t\n",
        "1 Q0 z 1 2.5\n1 Q0 007 2 2.5\n1 Q0 a 3 -0.01\n2 Q0 a 1 1\n",
        "1\tz\t1\t2.5\n1\t007\t2\t2.5\n1\ta\t3\t-0.01\n2\ta\t1\t1\n",
        "1\tz\t2.5\n1\t007\t2.5\n1\ta\t-0.01\n2\ta\t1\n",
        "1;z;2,5\n1;007;2,5\n1;a;-0,01\n2;a;1\n",
        "qid,query,docno,Score\n1,q,z,2.5\n1,q,007,2.5\n1,q,a,-0.01\n2,q,a,1\n",
        '{"1": {"z": 2.5, "007": 2.5, "a": -0.01}, "2": {"a": 1}}',
    ],
)
def test_every_format_gives_the_same_run_with_ties_in_file_order(text, save):
    expected = {"1": [("z", 2.5), ("007", 2.5), ("a", -0.01)], "2": [("a", 1.0)]}
    assert pairs(read_run(save("run", text))) == expected


@pytest.mark.parametrize(
    "text", ["1\tb\t1\n1\ta\t2\n", "1\tb\t0\n1\ta\t1\n", "qid,pid,rank\n1,a,2\n1,b,1\n"]
)
def test_ranks_become_scores(text, write):
    assert pairs(read_run(write("run", text))) == {"1": [("b", 1.0), ("a", 0.5)]}


def test_whole_numbers_that_may_be_ranks_or_scores(write):
    path = write("run", "1\ta\t2\n1\tb\t1\n")
    with pytest.raises(InputError, match=r"ranks or scores.*columns="):
        read_run(path)
    assert read_run(path, columns="query_id,doc_id,score")["1"][0].id == "a"
    assert read_run(path, columns="query_id,doc_id,rank")["1"][0].id == "b"


def test_a_run_may_be_empty(write):
    assert len(read_run(write("run", ""))) == 0


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_qrels, "1 0 a 1\n1 0 a 2\n", "line 2: .*another grade"),
        (read_qrels, "1 0 a 0.5\n", "line 1: relevance must be a whole number"),
        (read_qrels, "1 0 a yes\n1 0 b 1\n", "line 1: relevance must be a finite number"),
        (read_qrels, "1 0 a\n1 0 b 1\n1 0 c 1\n", "line 1: expected 4 cells"),
        (read_qrels, "x,a,yes\n1,b,1\n", "line 1"),
        (read_qrels, "1 Q0 a 1 2.5 t\n", "line 1: this looks like a run"),
        (read_qrels, "qid,pid,points\n1,a,1\n", "no relevance"),
        (read_qrels, '{"1": ["a"]}', "no query_id"),
        (read_qrels, "some words\n", "line 1: expected the columns"),
        (read_qrels, "", "holds no judgments"),
        (read_run, "1 0 a 1\n", "line 1: this looks like qrels"),
        (read_run, "1 Q0 a 1 2 t\n1 Q0 a 2 1 t\n", "line 2: .*'a' twice"),
        (read_run, "1 Q0 a 1 nan t\n", "line 1: score must be a finite number"),
        (read_run, "1 Q0 a 1 2 t\n1 Q0 c 2 2 t\n1 Q0 b 3", "line 3: expected 6 cells"),
    ],
)
def test_faults(read, text, message, write):
    with pytest.raises(InputError, match=message):
        read(write("file", text))
