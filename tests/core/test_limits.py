"""Past a limit comes a refusal; well past the usual size, things still work."""

import os
from functools import reduce

import pytest
from support import python

import lucene_bm25 as lb
from lucene_bm25 import limits


def nested(key, depth, innermost):
    return reduce(lambda inner, _: {key: inner}, range(depth), innermost)


def circular():
    metadata = {"list": []}
    metadata["list"].append(metadata)
    return metadata


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: {"id": "文" * (limits.ID_BYTES // 3 + 1)}, "id's size"),
        (lambda: {"text": "x" * (limits.DOCUMENT_BYTES + 1)}, "document's size"),
        (lambda: {"tokens": ["文" * 11_000]}, "token's size"),
        (lambda: {"metadata": nested("a", 5000, 1)}, "nesting"),
        (lambda: {"metadata": circular()}, "nesting"),
        (lambda: {"metadata": dict.fromkeys(map(str, range(2001)), 1)}, "metadata keys"),
        (lambda: {"metadata": {"n": "x" * (limits.DOCUMENT_BYTES + 1)}}, "size"),
        (lambda: {"text": "北京\ud83d"}, "lone surrogate"),
        (lambda: {"metadata": {"n": "\ud83d"}}, "lone surrogate"),
    ],
)
def test_a_document_past_a_limit_is_refused_by_its_place(make, message, tmp_path):
    documents = [lb.Document("fine", "text"), lb.Document(**{"id": "bad"} | make())]
    with pytest.raises(lb.InputError, match=f"document 2: .*{message}"):
        lb.Index.build(documents, tmp_path / "index")
    assert not list(tmp_path.iterdir())


def test_a_document_at_the_limits_is_kept():
    metadata = nested("a", limits.METADATA_DEPTH, 1) | {f"k{n}": n for n in range(1900)}
    document = lb.Document(
        "x" * limits.ID_BYTES, "text", metadata=metadata, tokens=["y" * limits.TOKEN_BYTES]
    )
    with lb.Index.build([document]) as index:
        assert (
            index.search(document.tokens, limits.HITS, where={"k1899": 1899})[0].document
            == document
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": "a " * limits.QUERY_CHARACTERS}, "length of the query"),
        ({"query": ["a"] * limits.QUERY_CHARACTERS}, "length of the query"),
        ({"query": ["a" * 40_000]}, "token is longer"),
        ({"query": "a", "k": limits.HITS + 1}, "k is"),
        ({"query": "a", "offset": 2**70}, "k is"),
        ({"query": "a", "where": nested("$not", 5000, {})}, "nesting"),
    ],
)
def test_a_search_past_a_limit_is_refused(arguments, message):
    with lb.Index.build(["a"]) as index, pytest.raises(lb.InputError, match=message):
        index.search(**arguments)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
@pytest.mark.parametrize(
    "job",
    [
        """
        index = lb.Index.build([" ".join(f"w{n % 99_991}" for n in range(7_300_000)) + " needle"])
        assert len(index.search("needle", highlight=True)[0].highlights["text"].spans) == 1
        """,
        """
        characters = random.Random(1).choices("中华人民共和国机器学习的了在𠮷", k=350_000)
        text = "".join(characters) + "北京"
        for analyzer in ("mixed", "cjk", "jieba"):
            assert lb.Index.build([text, "啊" * 350_000], analyzer=analyzer).count("北京") == 1
        """,
        """
        index = lb.Index.build(["tie"] * 1_000_000, store=False)
        expected = sorted(map(str, range(1_000_000)))
        assert [hit.id for hit in index.search("tie", 1_000_000)] == expected
        assert [hit.id for hit in index.search_many(["tie"] * 10)["9"]] == expected[:10]
        """,
        """
        index = lb.Index.build(["w1 w2"])
        assert len(index.search(" ".join(f"w{n}" for n in range(130_000)), highlight=True)) == 1
        """,
    ],
    ids=["50 MB document", "megabyte of Chinese", "million ties", "longest query"],
)
def test_extreme_jobs_fit_a_gigabyte_of_heap_and_a_minute_of_cpu(job):
    preamble = """
        import random, resource, lucene_bm25 as lb
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))"""
    python(preamble + job, env={"LUCENE_BM25_HEAP": "1g"})
