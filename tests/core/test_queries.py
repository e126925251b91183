"""Fields, operators, syntax, highlights and explanations."""

import pickle

import pytest
from support import ids, pairs

import lucene_bm25 as lb
from lucene_bm25.search.options import check_options

DOCUMENTS = [
    {"id": "a", "title": "Heat transfer", "text": "Radiation of heat in a vacuum"},
    {"id": "b", "title": "Heat", "text": "The transfer of heat & <b>mass</b>, then heat transfer"},
    {"id": "c", "title": "Football", "text": "A transfer fee", "notes": ["Häuser", "Bäume"]},
    {"id": "d", "title": "機器學習", "text": "😀𠮷 機器學習需要學生，也需要機會"},
]


@pytest.fixture(scope="module")
def index():
    fields = {"title": None, "text": None, "notes": "german"}
    with lb.Index.build(DOCUMENTS, fields=fields) as built:
        yield built


def test_fields_are_summed_weighted_or_best_of(index):
    title, text = (index.score("heat", "a", fields=[name])[0] for name in ("title", "text"))

    def score(**options):
        return pytest.approx(index.score("heat", "a", **options)[0])

    assert score() == title + text
    assert score(fields={"title": 2, "text": 1}) == 2 * title + text
    assert score(combine="best", tie_breaker=0.5) == max(title, text) + min(title, text) / 2
    assert ids(index.search("Haus")) == ["c"]
    assert index.search("vacuum", fields={"title": 1}) == []


def test_combined_fields_score_as_one_field_that_repeats_the_title():
    documents = [{"title": "a b", "text": "a c c"}, {"title": "c", "text": "a c b d"}]
    joined = [f"{d['title']} {d['title']} {d['text']}" for d in documents]
    with (
        lb.Index.build(documents, fields=["title", "text"]) as apart,
        lb.Index.build(joined) as one,
    ):
        combined = apart.search("a d", fields={"title": 2, "text": 1}, combine="combined")
        assert pairs(combined) == pairs(one.search("a d"))


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("transfer vacuum", {"operator": "and"}, "a"),
        ("heat transfer fee", {"minimum_should_match": 2}, "abc"),
        ("heat heat vacuum mass", {"minimum_should_match": "67%"}, "ab"),
        ("heat vacuum", {"minimum_should_match": 9}, "a"),
        ("what's 36\" at 9:00? -heat (", {}, "ab"),
        ({"fee": 1, "vacuum": 0}, {}, "c"),
        (["transfer", "fee"], {"operator": "and"}, "c"),
    ],
)
def test_plain_queries(index, query, options, expected):
    assert "".join(sorted(ids(index.search(query, **options)))) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"heat transfer"', "ab"),
        ('text:"heat transfer"', "b"),
        ('"radiation heat"', ""),
        ('"radiation heat"~1', "a"),
        ("+transfer -heat", "c"),
        ("-heat", "cd"),
        ("transfer AND (fee OR vacuum^2)", "ac"),
        ("title:foot*", "c"),
        ("RADIA*", "a"),
        ("vacum~1 footbal~", "ac"),
        ("+机器学习 -北京", "d"),
        ("需要 -学生", ""),
        ("需要 -学校", "d"),
        ("title:机器*", "d"),
        ("", ""),
    ],
)
def test_syntax(index, query, expected):
    hits = index.search(query, syntax=True)
    assert "".join(sorted(ids(hits))) == expected
    assert [index.explain(query, hit.id, syntax=True).score for hit in hits] == [
        hit.score for hit in hits
    ]


def test_syntax_boosts_scale_scores(index):
    assert pairs(index.search("heat^3 fee", syntax=True)) == pairs(
        index.search({"heat": 3, "fee": 1})
    )


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ('"heat', {"syntax": True}, "not valid syntax"),
        ("(heat", {"syntax": True}, "not valid syntax"),
        ("(" * 500 + "a" + ")" * 500, {"syntax": True}, "nests"),
        ('"a b"~-1', {"syntax": True}, "not valid syntax"),
        (f"(a^{10**30})^{10**30}", {"syntax": True}, "boosts"),
        ("year:2020", {"syntax": True}, "field 'year'"),
        ("he?t", {"syntax": True}, "wildcard"),
        ("[a TO b]", {"syntax": True}, "ranges"),
        ('"a b"', {"syntax": True, "scoring": "textbook"}, "phrase queries need"),
        ("a", {"fields": ["body"]}, "no field 'body'"),
        ("a", {"fields": {"text": -1}}, "weight of text"),
        ("a", {"combine": "combined"}, "share an analyzer"),
        ("a", {"tie_breaker": 0.1}, "belongs to"),
        ("a", {"operator": "AND"}, "operator must be"),
        ("a", {"k": -1}, "k must be"),
        (5, {}, "a query is"),
        ([1], {}, "list of strings"),
        ("a\ud83d", {}, "lone surrogate"),
        ("北京\ud83d", {}, "lone surrogate"),
    ],
)
def test_bad_searches_are_refused(index, query, options, message):
    with pytest.raises(lb.Error, match=message) as raised:
        index.search(query, **options)
    assert "org.apache" not in str(raised.value)


@pytest.mark.parametrize("queries", ["heat", [("q1", "heat")], {"q1": "heat"}.items()])
def test_queries_that_could_be_misread_are_refused(index, queries):
    with pytest.raises(lb.InputError, match="dict"):
        index.search_many(queries)


def test_a_query_of_5000_distinct_words():
    words = [f"w{number}" for number in range(5000)]
    with lb.Index.build([" ".join(words), "w4999"], fields=["title", "text"]) as index:
        assert ids(index.search(" ".join(words))) == ["0", "1"]
        assert ids(index.search(" ".join(words), syntax=True)) == ["0", "1"]
        assert ids(index.search(" ".join(words), operator="and")) == ["0"]


def marked(index, query, id, field="text", **options):
    (hit,) = index.search(query, highlight=True, where={"$id": id}, **options)
    return hit.highlights[field].marked("[", "]")


def test_highlights_are_on_the_original_text(index):
    assert marked(index, "radiating", "a") == "[Radiation] of heat in a vacuum"
    assert marked(index, "机器学习", "d") == "😀𠮷 [機器學習]需要學生，也需要機會"
    assert marked(index, "𠮷 会", "d") == "😀[𠮷] 機器學習需要學生，也需要機[會]"
    assert marked(index, "生命", "d") == "😀𠮷 機器學習需要學[生]，也需要機會"
    assert marked(index, "baum", "c", "notes") == "Häuser\n[Bäume]"
    assert marked(index, '"heat transfer" mas* -fee', "b", syntax=True) == (
        "The transfer of heat & <b>[mass]</b>, then [heat transfer]"
    )
    assert marked(index, "vacum~1", "a", syntax=True) == "Radiation of heat in a [vacuum]"


def test_highlights_as_html_are_escaped(index):
    html = index.search("mass", highlight=True)[0].highlights["text"].html()
    assert (
        html
        == "The transfer of heat &amp; &lt;b&gt;<mark>mass</mark>&lt;/b&gt;, then heat transfer"
    )


def test_a_snippet_holds_the_densest_matches():
    with lb.Index.build(["cat " + "x " * 200 + "cat cat " + "y " * 200]) as index:
        snippet = index.search("cat", highlight=True)[0].highlights["text"].snippet(19)
    assert snippet.marked("[", "]") == "x x x [cat] [cat] y y y"


def test_an_explanation_has_every_figure():
    with lb.Index.build(["cat cat " + "x " * 98, "cat", "dog"]) as index:
        explanation = index.explain("cat", "0", scoring="elasticsearch")
        exact = index.explain("cat", "0", scoring="textbook").terms[0]
        assert index.term_stats(["cat", "cow"]) == {"cat": (2, 3), "cow": (0, 0)}
        assert index.score("cat", ["2", 0, "0"], scoring="elasticsearch") == [
            0,
            *[explanation.score] * 2,
        ]
    (term,) = explanation.terms
    assert (term.tf, term.n, term.N, term.length, term.stored_length, term.avgdl) == (
        2,
        2,
        3,
        100,
        96,
        34,
    )
    assert (exact.tf, exact.n, exact.N, exact.length, exact.stored_length, exact.avgdl) == (
        2,
        2,
        3,
        100,
        None,
        34,
    )
    assert term.idf == pytest.approx(0.470004, abs=1e-6)
    assert "(k1 + 1) = 2.2" in str(explanation)


def test_a_miss_shows_both_sides_tokens(index):
    explanation = index.explain("running", "c", fields=["text"])
    assert (explanation.matched, explanation.score) == (False, 0)
    assert str(explanation).splitlines()[-1].split() == ["run", "a", "transfer", "fee"]
    with pytest.raises(lb.InputError, match="no document 'z'"):
        index.explain("running", "z")


def test_results_are_plain_and_picklable(index):
    results = (
        index.search("heat", highlight=True),
        index.explain("heat", "a"),
        index.info(),
        index.search_many(["heat"]),
    )
    assert pickle.loads(pickle.dumps(results)) == results


def test_a_lean_index_says_what_it_lacks():
    with lb.Index.build([{"text": "a b", "n": 1}], store=False, positions=False) as lean:
        (hit,) = lean.search("a", where={"n": 1})
        for use, lacking in [
            (lambda: hit.text, "store=False"),
            (lambda: lean.get("0"), "does not store"),
            (lambda: lean.search("a", highlight=True), "does not store"),
            (lambda: lean.search('"a b"', syntax=True), "positions"),
        ]:
            with pytest.raises(lb.UnsupportedError, match=lacking):
                use()


def test_a_misspelt_option_is_named():
    with lb.Index.build(["a"]) as index, pytest.raises(lb.InputError, match=r"'filter'.*where"):
        index.search("a", filter={"n": 1})


@pytest.mark.parametrize("documents", [3, 1900])
def test_phrases_hold_across_long_gaps_and_at_far_positions(documents):
    """The larger case has too many documents and positions to pack both into one int."""
    far = 2**21 if documents > 3 else 40
    texts = ["cat dog"] * (documents - 1) + [f"cat {'a ' * far}dog cat {'a ' * 20}hen"]
    with lb.Index.build([*texts, *["cat dog"] * 150], analyzer="english", threads=1) as index:
        index.verify()
        last = [str(documents - 1)]
        assert ids(index.search('"dog cat"', syntax=True)) == last
        assert ids(index.search(f'"cat {"a " * 20}hen"', syntax=True)) == last
        assert not index.search(f'"cat {"a " * 19}hen"', syntax=True)
        assert index.count('"cat dog"', syntax=True) == len(index) - 1


def test_several_queries_given_as_one_are_refused(index):
    for query in (["running dogs", "cats"], {"heat transfer": 1}, ("heat", "a vacuum", "x")):
        with pytest.raises(lb.InputError, match="search_many"):
            index.search(query)
        with pytest.raises(lb.InputError, match="has a space"):
            index.search_many(["heat", query])


def test_a_token_may_have_a_space_where_the_index_has_such_tokens():
    with lb.Index.build(["red wine"], analyzer=lb.Analyzer("standard", ngrams=2)) as pairs_too:
        assert ids(pairs_too.search(pairs_too.analyze("red wine")[::-1])) == ["0"]
        assert pairs_too.search(pairs_too.analyze("white cat")) == []
    with lb.Index.build([lb.Document("a", tokens=["new york"])], analyzer="english") as ready:
        assert ids(ready.search(["new york"])) == ["a"]
    with lb.Index.build([["new york"]]) as only_tokens:
        assert only_tokens.search(["los angeles"]) == []


def test_queries_that_cannot_be_numbered_or_read_twice(index):
    with pytest.raises(lb.InputError, match="a dict by id or a list"):
        index.search_many({"heat", "mass"})
    assert index.explain(iter(["zebra"]), "a").query_tokens["text"] == ["zebra"]


@pytest.mark.parametrize("fields", [5, b"text", [None], [["title"]]])
def test_fields_that_are_not_names_are_refused(index, fields):
    with pytest.raises(lb.InputError, match="fields takes names"):
        index.search("heat", fields=fields)


def test_a_route_refuses_each_option_that_it_does_not_name(index):
    options = check_options(index.settings, operator="and", syntax=False, where={}, fields="text")
    options.allow_only("this route", "operator", "fields")
    with pytest.raises(lb.UnsupportedError, match="this route cannot be used with operator;"):
        options.allow_only("this route", "fields")


def test_none_among_many_queries_is_a_missing_value(index):
    with pytest.raises(lb.InputError, match="not None"):
        index.search_many({"q1": "heat", "q2": None})
