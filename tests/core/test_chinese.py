import hashlib
import random
import re
from itertools import islice

import pytest
from odd_text import format_1_mixed
from support import ROOT, data, ids, library, posix_only, python

import lucene_bm25 as lb
from lucene_bm25.analysis import chinese, preparer


def finds(text, query, analyzer=None, **options):
    with lb.Index.build([text, "unrelated 无关"], analyzer=analyzer) as index:
        return ids(index.search(query, **options)) == ["0"]


@pytest.fixture(scope="module")
def jieba():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)
        module = library("jieba")
    module.setLogLevel(60)
    return module


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我爱北京天安门", "北京"),
        ("我爱北京天安门", "门"),
        ("我爱吃火锅", "火锅"),
        ("珠江桥牌酱油", "珠江桥"),
        ("中华人民共和国", "人民共和国"),
        ("機器學習", "机器学习"),
        ("我们在台湾学习", "臺灣學習"),
        ("這個計畫很著名", "计划很著名"),
        ("設計畫面很漂亮", "画面"),
        ("输电线路严重覆冰", "覆冰"),
        ("ｉＰｈｏｎｅ１５", "iphone15"),
        ("买了一件T恤", "t恤"),
        ("今天A股上涨", "A股"),
        ("to be or not to be", "to be or not to be"),
        ("vitamin A", "vitamin A"),
        ("𨨏是一种元素", "𨨏"),
        ("葛\U000e0100城市", "葛城"),
        ("東京タワーに行きました", "タワー"),
        ("ｶﾞｲﾄﾞﾌﾞｯｸ", "ガイド"),
        ("서울특별시에서 만나요", "서울"),
    ],
)
def test_the_default_finds_it_in_every_mode(text, query):
    assert finds(text, query)
    assert finds(text, query, operator="and")
    assert finds(text, f'"{query}"', syntax=True)


def test_only_required_words_and_highlights_load_jieba():
    code = """
        import sys, lucene_bm25 as lb
        index = lb.Index.build(["我爱北京，南京"])
        print(len(index.search("北京")), "rjieba" in sys.modules)
        print(index.search("北京", highlight=True)[0].highlights["text"].spans)
    """
    assert python(code).stdout == "1 False\n[(2, 4)]\n"


def test_a_phrase_does_not_cross_punctuation_or_change_order():
    assert not finds("其中，国家", '"中国"', syntax=True)
    assert not finds("共和国人民", '"人民共和国"', syntax=True)
    assert not finds("北方的南京", "北京", operator="and")


@pytest.mark.parametrize("analyzer", [lb.Analyzer(jieba_words=True), format_1_mixed()])
def test_tokens_are_characters_pairs_and_words_at_the_original_offsets(analyzer):
    text = "😀𠮷!?圖書館, ＧＰＵs"
    assert [(t.term, t.position, text[t.start : t.end]) for t in analyzer.tokens(text)] == [
        ("😀", 0, "😀"),
        ("𠮷", 1, "𠮷"),
        ("图", 2, "圖"),
        ("图书", 2, "圖書"),
        ("图书馆", 2, "圖書館"),
        ("书", 3, "書"),
        ("书馆", 3, "書館"),
        ("馆", 4, "館"),
        ("gpu", 5, "ＧＰＵs"),
    ]


def test_in_format_1_any_mix_of_scripts_has_offsets_that_give_back_its_terms():
    rng, analyzer = random.Random(5), format_1_mixed()
    for _ in range(500):
        text = "".join(
            rng.choices(
                "中华人民共和國學習\u9fd5\u9fd6㐀𠮷々〇あア한 ，x1😀\ufe0f", k=rng.randint(1, 25)
            )
        )
        tokens, folded = analyzer.tokens(text), chinese.fold(text)
        assert [t.position for t in tokens] == sorted(t.position for t in tokens)
        for term, _, start, end in tokens:
            assert term.replace("\ufe0f", "") == folded[start:end].replace("\ufe0f", "")


def test_the_folding_table_is_that_of_released_indexes():
    """A change to it changes how queries are cut, and needs a new analyzer version."""
    table = (ROOT / "lucene_bm25" / "analysis" / "simplified.txt").read_text("utf-8")
    assert hashlib.sha256(table.encode()).hexdigest()[:16] == "31f04847dd0abac9"
    originals = table.split()[0]
    assert chinese.fold(chinese.fold(originals)) == chinese.fold(originals)


@pytest.mark.parametrize("collection", ["cmrc2018", "drcd"])
def test_rjieba_cuts_han_runs_as_jieba_does(collection, jieba):
    texts = [document.text for document in islice(lb.read_corpus(data(collection)), 300)]
    for prepared in chinese.prepare(texts, lambda: None, folds=True):
        runs = re.findall("[\u4e00-\u9fd5]+", prepared["text"])
        expected = [word for run in runs for word in jieba.cut(run)]
        assert [word for word in prepared["words"].split("|") if word.strip()] == expected


@pytest.mark.parametrize("collection", ["cmrc2018", "drcd"])
def test_the_default_beats_cjk_and_jieba(collection):
    queries, qrels = lb.read_queries(data(collection)), lb.read_qrels(data(collection))
    ndcg = {}
    for name in (None, "cjk", "jieba"):
        with lb.Index.build(data(collection), analyzer=name, store=False) as index:
            ndcg[name] = lb.evaluate(index.search_many(queries), qrels, ["nDCG@10"])["nDCG@10"]
    assert ndcg[None] >= max(ndcg["cjk"], ndcg["jieba"] + 0.015)


@pytest.mark.frameworks
def test_the_script_of_the_queries_makes_no_difference():
    queries, qrels = lb.read_queries(data("drcd")), lb.read_qrels(data("drcd"))
    convert = library("opencc").OpenCC("t2s").convert
    with lb.Index.build(data("drcd")) as index:
        traditional, simplified = (
            lb.evaluate(index.search_many(texts), qrels, ["nDCG@10"])["nDCG@10"]
            for texts in (queries, {id: convert(text) for id, text in queries.items()})
        )
    assert round(traditional, 4) == round(simplified, 4)


@pytest.mark.parametrize("options", [{}, {"mode": "search"}, {"hmm": False}])
def test_the_jieba_analyzer_gives_jiebas_own_tokens(options, jieba):
    text = "他来到了网易杭研大厦，\n中华人民共和国 GPT-4o 与 C++😀"
    cut = jieba.lcut_for_search if options.get("mode") else jieba.lcut
    tokens = lb.Analyzer("jieba", **options).tokens(text)
    assert [t.term for t in tokens] == [
        w for w in cut(text, HMM=options.get("hmm", True)) if w.strip()
    ]
    assert all(text[t.start : t.end] == t.term for t in tokens)


def test_jieba_search_mode_finds_parts_and_keeps_phrases():
    analyzer = lb.Analyzer("jieba", mode="search")
    assert finds("中华人民共和国成立了", "人民", analyzer)
    assert finds("中华人民共和国成立了", '"中华人民共和国成立"', analyzer, syntax=True)


def test_jieba_dictionaries_stay_apart_and_leave_jieba_alone(tmp_path, jieba):
    words = tmp_path / "words.txt"
    words.write_bytes("\ufeff杭研 0\r\n网易大厦 100000 n\r\n".encode())
    text = "他来到了网易大厦和网易杭研大厦"
    before = jieba.lcut(text)
    own = lb.Analyzer("jieba", user_words=words).analyze(text)
    assert "网易大厦" in own
    assert "杭研" not in own
    assert "杭研" in before
    assert lb.Analyzer("jieba").analyze(text) == jieba.lcut(text) == before


def test_jieba_workers_are_quiet_leave_no_cache_and_need_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import lucene_bm25 as lb\n"
        "texts = [f'他来到了网易杭研大厦第{n}层' * 10 for n in range(2500)]\n"
        "with lb.Index.build(texts, analyzer='jieba', threads=2) as index:\n"
        "    print(index.count('杭研'), index.search('77')[0].id)\n",
        encoding="utf-8",
    )
    code = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"
    done = python(code, script, env={"TMPDIR": str(tmp_path), "PYTHONWARNINGS": "default"})
    assert (done.stdout, done.stderr) == ("2500 77\n", "")
    assert list(tmp_path.iterdir()) == [script]


@posix_only
@pytest.mark.slow
def test_jieba_workers_end_with_a_killed_parent():
    code = """
        import os, signal, psutil, lucene_bm25 as lb
        def texts():
            while len(psutil.Process().children()) < 3:  # two workers and loky's resource tracker
                yield "他来到了网易杭研大厦" + " " * 20_000
            os.kill(os.getpid(), signal.SIGKILL)
        lb.Index.build(texts(), analyzer="jieba", threads=2)
    """
    # The workers share the parent's output, so this returns only when they have all ended.
    assert python(code, check=False).returncode == -9


def test_another_segmenter_version_is_refused_for_chinese_only(tmp_path, monkeypatch):
    lb.Index.build(["北京 beijing"], tmp_path, analyzer=lb.Analyzer(jieba_words=True)).close()
    monkeypatch.setattr(preparer, "_installed", lambda package: f"{package} 99")
    with lb.Index.open(tmp_path) as index:
        assert ids(index.search("beijing")) == ["0"]
        for use in (index.search, lambda text: index.add([text])):
            with pytest.raises(lb.UnsupportedError, match=r"cut with rjieba 0.*rjieba 99"):
                use("北京")
