"""Scores against formulas written here from their definitions."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from support import data, ids, library, pairs, zipf_words

import lucene_bm25 as lb

f32 = np.float32


def stored_length(length):
    """Lucene's one-byte length: above 24, only the four highest bits of the excess survive."""
    excess = length - 24
    dropped = max(0, excess.bit_length() - 4)
    return length if excess < 0 else 24 + (excess >> dropped << dropped)


def lucene_scores(documents, query, k1, b, legacy):
    k1, b = f32(k1), f32(b)
    with_text = sum(map(bool, documents.values()))
    avgdl = f32(sum(map(len, documents.values())) / with_text)
    sums = Counter()
    for term, repeats in Counter(query).items():
        counts = {id: words.count(term) for id, words in documents.items() if term in words}
        idf = f32(math.log(1 + (with_text - len(counts) + 0.5) / (len(counts) + 0.5)))
        weight = (f32(repeats) * (f32(1) + k1) if legacy else f32(repeats)) * idf
        for id, tf in counts.items():
            length = f32(stored_length(len(documents[id])))
            inverse = f32(1) / (k1 * ((f32(1) - b) + b * length / avgdl))
            sums[id] += float(weight - weight / (f32(1) + f32(tf) * inverse))
    return ranked({id: float(f32(total)) for id, total in sums.items()})


def ranked(scores):
    return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0].encode()))


def random_corpus(seed, size=250):
    rng = random.Random(seed)
    lengths = [0, 1, 3, 40, 41, 100, 1000, *(rng.randrange(1, 200) for _ in range(size))]
    documents = {str(id): zipf_words(rng, length) for id, length in enumerate(lengths)}
    return documents, [zipf_words(rng, rng.randint(1, 10)) for _ in range(25)]


def build(documents, **options):
    return lb.Index.build(
        [{"id": id, "text": " ".join(words)} for id, words in documents.items()],
        **options,
        analyzer="standard",
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("scoring", "k1", "b", "legacy"),
    [
        ("lucene", 1.2, 0.75, False),
        ("elasticsearch", 1.2, 0.75, True),
        ("pyserini", 0.9, 0.4, False),
        (lb.Scoring("elasticsearch", k1=1.7, b=1), 1.7, 1, True),
        (lb.Scoring(k1=0.3, b=0), 0.3, 0, False),
    ],
)
def test_lucene_scores_equal_the_reference_bit_for_bit(seed, scoring, k1, b, legacy):
    documents, queries = random_corpus(seed)
    with build(documents) as index, lb.Index.open(index.path, cache=False) as stock:
        run = index.search_many([" ".join(query) for query in queries * 4], 1000, scoring=scoring)
        for number, query in enumerate(queries):
            expected = lucene_scores(documents, query, k1, b, legacy)
            assert pairs(run[number]) == expected
            assert pairs(stock.search(query, 1000, scoring=scoring)) == expected


def okapi(tf, norm, k1):
    return tf * (k1 + 1) / (tf + k1 * norm)


FAMILY = {
    "textbook": lambda tf, norm, n, N, k1: (
        math.log(1 + (N - n + 0.5) / (n + 0.5)) * okapi(tf, norm, k1)
    ),
    "robertson": lambda tf, norm, n, N, k1: (
        max(0, math.log((N - n + 0.5) / (n + 0.5))) * okapi(tf, norm, k1)
    ),
    "atire": lambda tf, norm, n, N, k1: math.log(N / n) * okapi(tf, norm, k1),
    "bm25l": lambda tf, norm, n, N, k1: (
        math.log((N + 1) / (n + 0.5)) * (k1 + 1) * (tf / norm + 0.5) / (k1 + tf / norm + 0.5)
    ),
    "bm25+": lambda tf, norm, n, N, k1: math.log((N + 1) / n) * (okapi(tf, norm, k1) + 1),
    "tfidf": lambda tf, norm, n, N, k1: tf * math.log(N / n),
}


@pytest.mark.parametrize("k3", [None, 0, 2])
@pytest.mark.parametrize("name", FAMILY)
def test_the_family_follows_its_formulas_on_exact_lengths(name, k3):
    documents, queries = random_corpus(7, size=80)
    scoring = lb.Scoring(name, k3=k3)
    with_text = sum(map(bool, documents.values()))
    avgdl = sum(map(len, documents.values())) / with_text
    with build(documents) as index:
        for query in queries:
            expected = Counter()
            for term, qtf in Counter(query).items():
                holders = {id: words for id, words in documents.items() if term in words}
                for id, words in holders.items():
                    norm = 1 - scoring.b + scoring.b * len(words) / avgdl
                    score = FAMILY[name](
                        words.count(term), norm, len(holders), with_text, scoring.k1
                    )
                    expected[id] += score * (qtf if k3 is None else (k3 + 1) * qtf / (k3 + qtf))
            found = dict(pairs(index.search(query, 1000, scoring=scoring)))
            assert found == pytest.approx(dict(expected), rel=1e-6)


def test_bm25f_weights_and_corrects_each_field_and_saturates_once():
    rng = random.Random(3)
    documents = [
        {
            "title": zipf_words(rng, rng.randint(0, 6), 30),
            "text": zipf_words(rng, rng.randint(0, 60), 30),
        }
        for _ in range(120)
    ]
    weights, b, k1 = {"title": 3, "text": 0.5}, {"title": 0.2, "text": 0.9}, 1.4
    avgdl = {name: np.mean([len(d[name]) for d in documents if d[name]]) for name in weights}
    total = sum(any(document.values()) for document in documents)
    texts = [{name: " ".join(words) for name, words in d.items()} for d in documents]
    with lb.Index.build(texts, fields=["title", "text"], analyzer="standard") as index:
        for term in ("w1", "w7", "w25"):
            tfs = {
                str(id): sum(
                    weights[f] * d[f].count(term) / (1 - b[f] + b[f] * len(d[f]) / avgdl[f])
                    for f in d
                )
                for id, d in enumerate(documents)
                if term in d["title"] + d["text"]
            }
            idf = math.log(1 + (total - len(tfs) + 0.5) / (len(tfs) + 0.5))
            hits = index.search(
                term, 200, fields=weights, scoring=lb.Scoring("bm25f", k1, field_b=b)
            )
            expected = {id: idf * tf / (k1 + tf) for id, tf in tfs.items()}
            assert dict(pairs(hits)) == pytest.approx(expected, rel=1e-6)


def test_the_textbook_example():
    texts = [
        "谷歌搜索引擎非常强大",
        "百度也是中国的搜索引擎巨头",
        "Python 是一门编程语言",
        "自然语言处理是人工智能的核心",
        "BM25 算法常用于搜索引擎排序",
    ]
    with lb.Index.build(map(list, texts), scoring="textbook") as index:
        found = [
            [(hit.id, round(hit.score, 5)) for hit in index.search(list(query))]
            for query in ("百度", "搜索引擎")
        ]
    assert found == [[("1", 2.81034)], [("0", 2.43388), ("1", 2.18534), ("4", 1.98286)]]


@pytest.mark.frameworks
@pytest.mark.parametrize("name", ["robertson", "atire", "bm25l", "bm25+", "textbook"])
def test_the_family_ranks_as_bm25s_does(name):
    """bm25s also credits bm25l's and bm25+'s floor to the terms that a document lacks, where the
    papers credit nothing. So those two are compared among documents with the same query terms."""
    analyzer = lb.Analyzer("english")
    corpus = analyzer.analyze_many(d.contents for d in lb.read_corpus(data("scifact")))
    scoring = lb.Scoring(name)
    method = "lucene" if name == "textbook" else name
    peer = library("bm25s").BM25(
        method=method, k1=scoring.k1, b=scoring.b, delta=scoring.delta or 0
    )
    peer.index(corpus, show_progress=False)
    queries = analyzer.analyze_many(list(lb.read_queries(data("scifact")).values())[:60])
    with lb.Index.build(corpus, scoring=scoring) as index:
        for query in queries:
            theirs, groups = peer.get_scores(query), {}
            hits = index.search(query, 100)
            for hit in hits:
                held = frozenset(query).intersection(corpus[int(hit.id)]) if scoring.delta else None
                groups.setdefault(held, []).append(theirs[int(hit.id)])
            assert all(np.all(np.diff(scores) <= 1e-4) for scores in groups.values())
            if not scoring.delta:
                assert groups[None] == pytest.approx(np.sort(theirs)[::-1][: len(hits)], rel=1e-5)


def test_ties_go_by_id_in_utf8_order():
    tied = ["10", "9", "2", "\U00010000", "\uffff", "a", "A"]
    with lb.Index.build([{"id": id, "text": "same"} for id in tied]) as index:
        expected = sorted(tied, key=str.encode)
        assert ids(index.search("same")) == expected
        assert ids(index.search_many(["same"] * 200, 3)["199"]) == expected[:3]


def test_only_matching_documents_come_back_with_positive_scores():
    with lb.Index.build(["a b", "c d", "", "the"], analyzer="standard") as index:
        assert [(hit.id, hit.score > 0) for hit in index.search("a", k=50)] == [("0", True)]
        assert index.search("zebra") == index.search("") == index.search("a", k=0) == []
        assert (len(index), index.info().fields["contents"].documents) == (4, 3)
    for nothing in ([], [""]):
        with lb.Index.build(nothing) as index:
            assert index.search("a") == index.search_many(["a"] * 500)["499"] == []


def test_the_default_scoring_is_remembered(tmp_path):
    scoring = lb.Scoring("elasticsearch", k1=2)
    lb.Index.build(["a b", "b"], tmp_path, scoring=scoring).close()
    with lb.Index.open(tmp_path) as index:
        assert index.search("a") == index.search("a", scoring=scoring)
        assert index.search("a") != index.search("a", scoring="elasticsearch")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k1": -1}, "k1 must be"),
        ({"k1": math.inf}, "k1 must be"),
        ({"b": 1.1}, "b must be a number from 0 to 1"),
        ({"b": math.nan}, "b must be"),
        ({"b": "0.4"}, "b must be"),
        ({"name": "okapi"}, "unknown scoring"),
        ({"delta": 1}, "delta belongs"),
    ],
)
def test_bad_parameters_are_refused(arguments, message):
    with pytest.raises(lb.InputError, match=message):
        lb.Scoring(**arguments)
