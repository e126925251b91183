"""Tiny corpora on which other BM25 libraries have surprised their users."""

import pytest
from support import ids

import lucene_bm25 as lb


def test_the_only_document_scores_above_zero():
    with lb.Index.build(["a b"]) as index:
        assert index.search("a")[0].score > 0


def test_a_repeated_query_word_counts_each_time_unless_k3_is_zero():
    with lb.Index.build(["dog", "cat"]) as index:
        (once,) = index.score("dog", "0")
        assert index.score("dog dog", "0") == [2 * once]
        assert index.score("dog dog", "0", scoring=lb.Scoring(k3=0)) == [once]


def test_tokens_on_one_position_all_count_toward_the_length():
    with lb.Index.build(["tv 北京"], analyzer=lb.Analyzer(synonyms=["tv, telly"])) as index:
        assert len(index.analyze("tv 北京")) == 5
        (term,) = index.explain("北", "0").terms
        assert (term.length, term.stored_length, term.avgdl) == (5, 5, 5)


@pytest.mark.parametrize("analyzer", ["mixed", "cjk", "english", "standard"])
def test_a_chinese_sentence_is_never_one_word_and_scores_alike_every_way(analyzer, tmp_path):
    lb.Index.build(["我爱北京天安门", "上海"], tmp_path, analyzer=analyzer).close()
    with lb.Index.open(tmp_path) as index:
        hits = index.search("北京")
        assert ids(hits) == ["0"]
        assert hits[0].score == index.score("北京", "0")[0] == index.explain("北京", "0").score


def test_a_run_file_names_the_lucene_that_scored_it(tmp_path):
    with lb.Index.build(["cat"]) as index:
        index.search_many(["cat"]).write(tmp_path / "run")
        assert (tmp_path / "run").read_text().endswith(f"_{index.info().lucene_version}\n")
