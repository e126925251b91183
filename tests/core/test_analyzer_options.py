import pickle

import pytest
from support import ids

import lucene_bm25 as lb


@pytest.mark.parametrize(
    ("word", "text", "term"),
    [
        ("iPhone 15 Pro", "新的ＩＰＨＯＮＥ  15\npro手机", "iphone 15 pro"),
        ("Notepad++", "use notepad++.", "notepad++"),
        ("*ST舜船", "*st舜船复牌", "*st舜船"),
        ("T恤", "一件t恤", "t恤"),
        ("雲計算平台", "云计算平台上线", "云计算平台"),
        ("++", "i ++", "++"),
    ],
)
def test_a_user_word_is_one_token_whatever_its_width_case_or_script(word, text, term):
    assert lb.Analyzer(user_words=[word]).analyze(text).count(term) == 1
    assert term not in lb.Analyzer().analyze(text)


def test_a_user_word_never_splits_a_latin_word_and_ranks_its_documents_first():
    analyzer = lb.Analyzer(user_words=["ens", "CD4+"])
    assert analyzer.analyze("license ensure lens") == lb.Analyzer().analyze("license ensure lens")
    with lb.Index.build(["CD4", "the long book of CD4+"], analyzer=analyzer) as index:
        assert ids(index.search("cd4+")) == ["1", "0"]


def test_codes_are_kept_whole_and_in_parts():
    analyzer = lb.Analyzer(codes=True)
    assert {"600519.sh", "600519", "sh"} <= set(analyzer.analyze("贵州茅台600519.SH上涨"))
    assert {"gpt-4o", "gpt", "sk-ii", ".net", "c#"} <= set(analyzer.analyze("GPT-4o SK-II .NET C#"))
    with lb.Index.build(
        ["iPhone15 Pro", "iPhone 15 Pro", "iphone15pro"], analyzer=analyzer
    ) as index:
        for id in index.ids():
            hits = index.search(index.get(id).text)
            assert (hits[0].id, len(hits)) == (id, 3)


@pytest.mark.parametrize("name", ["mixed", "jieba"])
def test_synonyms_work_in_every_direction(name, tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text("# countries\nusa, united states，美国\n", encoding="utf-8")
    texts = ["the usa", "the united states", "他在美国", "states that are not united"]
    with lb.Index.build(texts, analyzer=lb.Analyzer(name, synonyms=path)) as index:
        for first, query in enumerate(["usa", "united states", "美国"]):
            found = ids(index.search(query, operator="and"))
            assert found[0] == str(first)
            assert set(found) >= {"0", "1", "2"}
        assert "3" not in ids(index.search("usa"))


def test_synonyms_stay_with_their_own_words_and_lines():
    lines = ["c++, cpp", "bank, shore", "bank, lender"]
    analyzer = lb.Analyzer(user_words=["C++"], synonyms=lines)
    with lb.Index.build(
        ["vitamin C", "C++ book", "a lender", "a bank"], analyzer=analyzer
    ) as index:
        assert (ids(index.search("cpp")), ids(index.search("shore"))) == (["1"], ["3"])
    with pytest.raises(lb.InputError, match=r"part of the synonym 'a\+'"):
        lb.Index.build(["a"], analyzer=lb.Analyzer(synonyms=["a+, excellent"]))


def test_stop_words_replace_the_analyzers_own():
    assert lb.Analyzer("english", stopwords=["Cat"]).analyze("the cat") == ["the"]
    assert lb.Analyzer("english", stopwords=[]).analyze("the") == ["the"]
    assert lb.Analyzer("whitespace", stopwords=["a"]).analyze("a A") == ["A"]
    assert lb.Analyzer("jieba", stopwords=["的"]).analyze("我的书") == ["我", "书"]
    assert lb.Analyzer(stopwords=["的", "我們", "of"]).analyze("我们的书 of") == ["书"]


def test_word_ngrams_do_not_bridge_a_stop_word():
    assert lb.Analyzer("english", ngrams=3).analyze("new york city of dreams") == [
        *["new", "new york", "new york citi", "york", "york citi", "citi", "dream"]
    ]


def test_the_analyzer_travels_with_its_index_alone(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("a b\n")
    analyzer = lb.Analyzer("standard", user_words=words)
    lb.Index.build(["a b"], tmp_path / "one", analyzer=analyzer).close()
    lb.Index.build(["Häuser"], tmp_path / "two", analyzer="german").close()
    words.unlink()
    with lb.Index.open(tmp_path / "one") as one, lb.Index.open(tmp_path / "two") as two:
        assert one.analyze("A b") == ["a", "a b", "b"]
        assert two.analyze("A b") == ["a", "b"]
        assert ids(two.search("Haus")) == ["0"]
    with pytest.raises(lb.InputError, match="rebuild"):
        lb.Index.open(tmp_path / "one", analyzer="english")
    assert pickle.loads(pickle.dumps(analyzer)) == analyzer


def test_an_index_is_rebuilt_from_itself_with_new_words(tmp_path):
    index = lb.Index.build(["A+ and A"], tmp_path)
    lb.Index.build(
        index.documents(), tmp_path, analyzer=lb.Analyzer(user_words=["A+"]), overwrite=True
    )
    assert ids(index.search(["a+"])) == ["0"]


def test_a_python_tokenizer_must_be_passed_again(tmp_path):
    def pairs(text):
        return [text[at : at + 2] for at in range(0, len(text), 2)]

    assert ids(lb.Index.build(["abcd"], tmp_path, analyzer=pairs).search("cd")) == ["0"]
    with pytest.raises(lb.InputError, match="tokenizer="):
        lb.Index.open(tmp_path)
    with pytest.raises(lb.InputError, match="differently"):
        lb.Index.open(tmp_path, tokenizer=str.split)
    with lb.Index.open(tmp_path, tokenizer=pairs) as index:
        index.add(["xycd"])
        assert [hit.highlights["text"].spans for hit in index.search("cd", highlight=True)] == [
            [(2, 4)]
        ] * 2


def test_ready_tokens_are_indexed_exactly():
    tokens = ["New York", "x" * 300, "The", "", "a\0b"]
    with lb.Index.build([tokens, ["new"]]) as index:
        assert [ids(index.search([token])) for token in tokens] == [["0"]] * len(tokens)
        assert index.search(["New"]) == []
        assert index.get(0).tokens == tokens
        with pytest.raises(lb.InputError, match="list of tokens"):
            index.search("new")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "klingon"}, "unknown analyzer"),
        ({"ngrams": 0}, "ngrams"),
        ({"mode": "search"}, "takes no mode"),
        ({"name": "jieba", "codes": True}, "takes no codes"),
        ({"user_words": [1]}, "a word is text"),
        ({"synonyms": ["alone"]}, "two or more"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(lb.InputError, match=message):
        lb.Analyzer(**arguments)


def test_a_jieba_dictionary_gives_the_default_analyzer_its_words():
    analyzer = lb.Analyzer(user_words=["云计算平台 5 n", "杭研大厦 nz", "小米 14", "iPhone 15"])
    added = set(analyzer.analyze("云计算平台在杭研大厦，小米 14 和 iPhone 15"))
    added -= set(lb.Analyzer().analyze("云计算平台在杭研大厦，小米 14 和 iPhone 15"))
    assert added == {"云计算平台", "杭研大厦", "小米 14", "iphone 15"}
