"""Each cause of a difference, planted on a real server, alone and in pairs."""

import json
import re
import runpy
from itertools import combinations
from pathlib import Path

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main

pytestmark = pytest.mark.servers

CAUSES = [
    "(k1+1) factor",
    "k1 or b",
    "different tokens",
    "field options",
    "per-shard statistics",
    "deleted documents",
    "alias filter",
    "missing documents",
    "extra documents",
    "different text",
]
STANDARD = {"body": {"type": "text"}}


@pytest.fixture(scope="module")
def texts(cranfield):
    return {document.id: document.text for document in cranfield[0][:120]}


@pytest.fixture(scope="module")
def queries(cranfield):
    return list(cranfield[1].values())[:8]


@pytest.fixture(scope="module")
def index(texts):
    return build(texts)


def build(texts, **options):
    documents = [lb.Document(id, text) for id, text in texts.items()]
    return lb.Index.build(documents, analyzer="standard", **options)


def sources(texts):
    return {id: {"body": text} for id, text in texts.items()}


def causes(report):
    return {cause.name for cause in report.causes}


def plant(server, name, texts, planted):
    """Makes what the server has under this name, and returns the scoring to check it with."""
    held, settings, mapping = dict(texts), {}, {"type": "text"}
    if "k1 or b" in planted:
        settings["similarity"] = {"default": {"type": "BM25", "k1": 1.4, "b": 0.6}}
    if "different tokens" in planted:
        mapping["analyzer"] = "whitespace"
    if "field options" in planted:
        mapping["norms"] = False
    if "per-shard statistics" in planted:
        settings["number_of_shards"] = 3
    if "missing documents" in planted:
        del held["13"], held["14"]
    if "extra documents" in planted:
        held["new"] = "the flow of heat in a boundary layer"
    if "different text" in planted:
        held["51"] += " with an appendix on the speed of aircraft"
    alias = {}
    if "alias filter" in planted:
        held["hidden"] = "the heat of a wing"
        alias = {"filter": {"bool": {"must_not": {"ids": {"values": ["hidden"]}}}}}
    server.load(f"{name}-1", sources(held), {"body": mapping}, **settings)
    server("PUT", f"{name}-1/_alias/{name}", alias)
    if "deleted documents" in planted:
        server.write(f"{name}-1", sources({"gone": "the boundary layer of a wing"}))
        server("DELETE", f"{name}-1/_doc/gone?refresh=true")
    other = {"lucene": "elasticsearch", "elasticsearch": "lucene"}[server.scoring]
    return other if "(k1+1) factor" in planted else server.scoring


def follow(report, index, texts, url, options):
    """Does what the remedies say, and returns the index and options to check again with."""
    for cause in report.causes:
        if found := re.search(r"Scoring\('(\w+)', k1=([\d.]+), b=([\d.]+)", cause.remedy):
            options["scoring"] = lb.Scoring(found[1], float(found[2]), float(found[3]))
        elif found := re.search(r"scoring='(\w+)'", cause.remedy):
            options.setdefault("scoring", found[1])
        elif "dfs=True" in cause.remedy:
            options["dfs"] = True
        elif "server_statistics=True" in cause.remedy:
            options["server_statistics"] = True
    if any("Index.build(URL)" in cause.remedy for cause in report.causes):
        return lb.Index.build(url), options
    if of_documents := [one for one in report.causes if one.remedy.startswith("add th")]:
        theirs, index = lb.Index.build(url), build(texts)
        for id in re.findall(r"'(\w+)'", " ".join(one.evidence for one in of_documents)):
            index.add([theirs.get(id)]) if id in theirs else index.delete(id)
        index.compact()
    return index, options


@pytest.mark.parametrize(
    "planted",
    [pair for size in (0, 1, 2, len(CAUSES)) for pair in combinations(CAUSES, size)],
    ids=", ".join,
)
def test_planted_causes_are_named_and_their_remedies_work(
    server, name, index, texts, queries, planted
):
    if len(planted) == 2 and server.name != "opensearch3":
        pytest.skip("pairs are tried on one server")
    scoring, url = plant(server, name, texts, planted), f"{server.url}/{name}"
    report = lb.crosscheck(index, queries, url, 20, scoring=scoring)
    assert causes(report) == set(planted), report
    assert report.identical == (not planted)
    assert all(difference.causes for difference in report.differences)
    if planted and set(planted) <= {"per-shard statistics", "deleted documents", "alias filter"}:
        assert "account for every difference" in str(report)
    mended, options = follow(report, index, texts, url, {})
    if not mended.settings.mapping:
        options.setdefault("scoring", scoring)
    again = lb.crosscheck(mended, queries, url, 20, **options)
    server("DELETE", f"{name}-1")
    assert again.identical, again


def check(server, name, index, queries, **options):
    return lb.crosscheck(index, queries, server.url, name=name, scoring=server.scoring, **options)


def test_pooled_statistics_are_clean(server, name, index, texts, queries):
    plant(server, name, texts, ["per-shard statistics"])
    assert check(server, name, index, queries, dfs=True).identical


@pytest.mark.parametrize(
    "options",
    [
        {"operator": "and"},
        {"minimum_should_match": 2},
        {"syntax": True},
        {"syntax": "lenient"},
        {"prefix": True},
        {"fields": {"title": 2, "body": 1}, "combine": "best", "operator": "and"},
        {"where": {"brand": "Bolt", "year": {"$gte": 1953}}},
        {"where": {"$or": [{"price": {"$gt": 19.99}}, {"at": {"$lte": "2026-01-09"}}]}},
        {"where": {"sold": {"$ne": True}, "$not": {"$id": ["3"]}}},
        {"boost": lb.Decay("year", origin=1955, scale=3)},
        {"template": {"match_phrase": {"body": {"query": "{{query}}", "slop": 9}}}},
    ],
    ids=str,
)
def test_search_options_are_checked(server, name, cranfield, options):
    bodies = runpy.run_path(str(Path(__file__).with_name("random_bodies.py")))
    server.load(name, bodies["catalogue"](cranfield[0][:120]), bodies["PROPERTIES"])
    copy = lb.Index.build(f"{server.url}/{name}")
    queries = ['"boundary layer" +flow -heat', "laminar flow", "supersonc~1 wing", "heat tra"]
    report = lb.crosscheck(copy, queries, f"{server.url}/{name}", 200, **options)
    assert report.identical, report
    assert report.scores == sum(copy.count(query, **options) for query in queries)


def test_another_similarity_is_named(server, name, index, texts, queries):
    server.load(name, sources(texts), {"body": {"type": "text", "similarity": "boolean"}})
    assert causes(check(server, name, index, queries)) == {"similarity"}


def test_no_copy_is_advised_where_none_can_be_made(server, name, index, texts, queries):
    formula = {"default": {"type": "DFI", "independence_measure": "saturated"}}
    server.load(name, sources(texts), STANDARD, similarity=formula)
    (cause,) = check(server, name, index, queries).causes
    assert cause.name == "similarity"
    assert cause.remedy.startswith("none for this field")


def test_a_known_cause_does_not_hide_an_unknown_one(server, name, index, texts, queries):
    if not server.has_english:
        pytest.skip("Elasticsearch has no boost in a mapping")
    server.load(name, sources(texts | {"new": "heat"}), {"body": {"type": "text", "boost": 2}})
    assert causes(check(server, name, index, queries)) == {"extra documents", "unexplained"}


def test_completions_that_depend_on_the_segments_are_named(server, name):
    server.load(name, sources({"1": "heat wind"}), STANDARD)
    server.write(name, sources({"2": "heat wide"}))
    url, phrase = f"{server.url}/{name}", {"query": "heat wi", "max_expansions": 1}
    copy, body = lb.Index.build(url), {"match_phrase_prefix": {"body": phrase}}
    assert causes(lb.crosscheck(copy, [body], url)) == {"too many completions"}
    phrase["max_expansions"] = 1000
    assert lb.crosscheck(copy, [body], url).identical


def test_nothing_compared_is_no_pass(server, name, index, texts):
    server.load(name, sources(texts), STANDARD)
    report = check(server, name, index, ["zzz"])
    assert (report.identical, report.agrees, causes(report)) == (False, False, {"nothing compared"})
    assert "1 of those rankings are empty" in str(check(server, name, index, ["zzz", "heat"]))


def test_a_body_is_sent_as_one_in_any_form(server, name, texts):
    server.load(name, sources(texts), STANDARD)
    url = f"{server.url}/{name}"
    body = {"query": {"match": {"body": {"query": "haet", "fuzziness": "AUTO"}}}, "size": 3}
    found = server("POST", f"{name}/_search", body)["hits"]["total"]["value"]
    report = lb.crosscheck(lb.Index.build(url), [body, json.dumps(body), lb.Dsl(body)], url, 200)
    assert report.identical_scores == report.scores == 3 * found > 0


def test_a_live_index_agrees_within_a_tolerance(server, name, index, texts, queries):
    plant(server, name, texts, ["deleted documents"])
    strict = check(server, name, index, queries)
    assert 0.9 < strict.overlap <= 1
    assert not check(server, name, index, queries, tolerance=strict.largest_difference / 2).agrees
    loose = check(server, name, index, queries, tolerance=2 * strict.largest_difference)
    assert (loose.agrees, loose.identical, loose.causes) == (True, False, [])


@pytest.mark.parametrize("dfs", [False, True])
def test_a_sample_needs_no_copy(server, name, texts, queries, dfs):
    plant(server, name, texts, CAUSES[1:7])
    template = {"multi_match": {"query": "{{query}}", "fields": ["body^2"]}}
    url = f"{server.url}/{name}"
    for options in ({}, {"template": template}):
        report = lb.crosscheck("sample", queries, url, 5, dfs=dfs, **options)
        assert report.identical_scores == report.scores == 5 * len(queries)
    wrong = lb.crosscheck("sample", queries, url, 5, dfs=dfs, scoring=lb.Scoring(server.scoring))
    assert causes(wrong) == {"k1 or b"}


@pytest.mark.parametrize("planted", CAUSES[2:])
def test_a_large_index_is_diagnosed_from_a_sample(
    server, name, index, texts, queries, planted, monkeypatch
):
    monkeypatch.setattr("lucene_bm25.checking.survey.WHOLE", 50)
    monkeypatch.setattr("lucene_bm25.checking.survey.SAMPLE", 30)
    plant(server, name, texts, [planted])
    asked = [*queries, "appendix"] if planted == "different text" else queries
    assert causes(check(server, name, index, asked)) == {planted}


@pytest.mark.parametrize("planted", [(), *((cause,) for cause in CAUSES[1:])], ids=str)
def test_two_servers(server, name, texts, queries, planted):
    plant(server, f"{name}-old", texts, ())
    plant(server, f"{name}-new", texts, planted)
    old, new = (f"{server.url}/{name}-{which}" for which in ("old", "new"))
    for options in ({}, {"template": {"match": {"body": "{{query}}"}}}):
        report = lb.crosscheck(old, queries, new, 20, **options)
        assert (causes(report), report.identical) == (set(planted), not planted)
        if found := re.search(r"tolerance=([\d.]+)", str(report)):
            assert lb.crosscheck(old, queries, new, 20, tolerance=float(found[1])).agrees


def test_tokens_that_differ_in_one_document_only(server, name):
    texts = {str(n): "heat " * (n % 5 + 1) for n in range(1200)} | {"odd": "x-ray"}
    server.load(name, sources(texts), {"body": {"type": "text", "analyzer": "whitespace"}})
    (cause,) = check(server, name, build(texts), ["heat"]).causes
    assert cause.name == "different tokens"
    assert "'odd'" in cause.evidence
    assert "'whitespace' makes ['x-ray']" in cause.evidence


def test_a_search_analyzer_is_different_tokens(server, name, index, texts):
    mapping = {"type": "text", "analyzer": "standard", "search_analyzer": "whitespace"}
    server.load(name, sources(texts), {"body": mapping})
    assert causes(check(server, name, index, ["Heat transfer"])) == {"different tokens"}


def test_local_deletes_are_named_until_compacted(server, name, texts, queries):
    server.load(name, sources(texts), STANDARD)
    index = build(texts | {"gone": "the flow"})
    index.delete("gone")
    (cause,) = check(server, name, index, queries).causes
    assert (cause.name, cause.remedy) == ("deleted documents", "compact the local index")
    index.compact()
    assert check(server, name, index, queries).identical


def test_changes_to_an_exported_chinese_index(server, name):
    index = lb.Index.build(["北京的天气很好", "上海的天气不好", "北京大学在北京"])
    server.export(index, name, shards=2)
    server("DELETE", f"{name}/_doc/1?refresh=true")
    report = check(server, name, index, ["北京天气"])
    assert causes(report) - {"per-shard statistics"} == {"missing documents"}


def test_fields_are_paired_by_name_or_by_the_user(server, name, index, texts, queries):
    both = {id: {"body": text, "note": "x"} for id, text in texts.items()}
    server.load(name, both, STANDARD)
    with pytest.raises(lb.InputError, match="server_fields"):
        check(server, name, index, queries)
    assert check(server, name, index, queries, server_fields={"contents": "body"}).identical


@pytest.mark.parametrize("server", ["opensearch3"], indirect=True)
def test_combined_fields_on_several_shards_are_scored_shard_by_shard(server, name):
    pairs = [("wing", "flap"), ("flap", "wing"), ("flap", "wing")]
    documents = [lb.Document(text=text, title=title) for text, title in pairs]
    index = lb.Index.build(documents, analyzer="standard", fields=["title", "text"])
    index.export(server.url, name=name, shards=8)
    (cause,) = check(server, name, index, ["wing"], combine="combined", dfs=True).causes
    assert cause.name == "per-shard statistics"
    assert "leave out dfs" in cause.remedy
    assert check(
        server, name, index, ["wing"], combine="combined", server_statistics=True
    ).identical


def test_an_empty_server_lacks_the_documents(server, name, index, queries):
    server("PUT", name, {"mappings": {"properties": STANDARD}})
    assert causes(check(server, name, index, queries)) == {"missing documents"}


def test_the_command(server, name, index, texts, tmp_path, capsys):
    plant(server, name, texts, ["k1 or b"])
    (tmp_path / "queries.tsv").write_text("q1\theat transfer\n")
    command = ["crosscheck", str(index.path), str(tmp_path / "queries.tsv")]
    command += ["--against", f"{server.url}/{name}", "--scoring", server.scoring]
    with pytest.raises(SystemExit, match="1"):
        main(command)
    assert "--k1 1.4 --b 0.6" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--k1", "1.4", "--b", "0.6", "--json"])
    assert json.loads(capsys.readouterr().out)["identical"]


@pytest.mark.parametrize("server", ["elasticsearch8"], indirect=True)
def test_a_user_who_may_only_read_gets_the_whole_diagnosis(server, name, index, texts, queries):
    planted = set(CAUSES) - {"alias filter"}
    scoring = plant(server, name, texts, planted)
    reader = server.url.replace("admin:", "reader:")
    assert causes(lb.crosscheck(index, queries, reader, name=name, scoring=scoring)) == planted
    with pytest.raises(lb.ServerError, match="403"):
        index.export(reader, name=f"{name}-new")
