"""Each cause of a difference, planted on a real server, alone and in pairs."""

import json
from itertools import combinations

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main

pytestmark = pytest.mark.servers

CAUSES = [
    "(k1+1) factor",
    "k1 or b",
    "different tokens",
    "per-shard statistics",
    "deleted documents",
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
    """Makes the server's index, and returns the scoring to check it with."""
    held, settings, mapping = dict(texts), {}, {"type": "text"}
    if "k1 or b" in planted:
        settings["similarity"] = {"default": {"type": "BM25", "k1": 1.4, "b": 0.6}}
    if "different tokens" in planted:
        mapping["analyzer"] = "whitespace"
    if "per-shard statistics" in planted:
        settings["number_of_shards"] = 3
    if "missing documents" in planted:
        del held["13"], held["14"]
    if "extra documents" in planted:
        held["new"] = "the flow of heat in a boundary layer"
    if "different text" in planted:
        held["51"] += " with an appendix on the speed of aircraft"
    server.load(name, sources(held), {"body": mapping}, **settings)
    if "deleted documents" in planted:
        server.write(name, sources({"gone": "the boundary layer of a wing"}))
        server("DELETE", f"{name}/_doc/gone?refresh=true")
    other = {"lucene": "elasticsearch", "elasticsearch": "lucene"}[server.scoring]
    return other if "(k1+1) factor" in planted else server.scoring


@pytest.mark.parametrize(
    "planted", [pair for size in (0, 1, 2, 8) for pair in combinations(CAUSES, size)], ids=", ".join
)
def test_planted_causes_are_named(server, name, index, texts, queries, planted):
    scoring = plant(server, name, texts, planted)
    report = lb.crosscheck(index, queries, f"{server.url}/{name}", 20, scoring=scoring)
    server("DELETE", name)
    assert causes(report) == set(planted), report
    assert report.identical == (not planted)
    assert all(difference.causes for difference in report.differences)


def check(server, name, index, queries, **options):
    return lb.crosscheck(index, queries, server.url, name=name, scoring=server.scoring, **options)


def test_pooled_statistics_are_clean(server, name, index, texts, queries):
    plant(server, name, texts, ["per-shard statistics"])
    assert check(server, name, index, queries, dfs=True).identical


def test_the_and_operator(server, name, index, texts):
    server.load(name, sources(texts), STANDARD)
    report = check(server, name, index, ["boundary layer flow"], operator="and")
    assert (
        report.identical_scores
        == report.scores
        == index.count("boundary layer flow", operator="and")
    )
    with pytest.raises(lb.UnsupportedError):
        check(server, name, index, ["heat"], minimum_should_match=1)


@pytest.mark.parametrize(
    "mapping", [{"similarity": "boolean"}, {"norms": False}, {"index_options": "docs"}], ids=str
)
def test_other_causes_are_unexplained(server, name, index, texts, queries, mapping):
    server.load(name, sources(texts), {"body": {"type": "text"} | mapping})
    assert causes(check(server, name, index, queries)) == {"unexplained"}


def test_a_known_cause_does_not_hide_an_unknown_one(server, name, index, texts, queries):
    server.load(name, sources(texts | {"new": "heat"}), {"body": {"type": "text", "norms": False}})
    assert causes(check(server, name, index, queries)) == {"extra documents", "unexplained"}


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
    index.export(server.url, name=name, shards=2)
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
def test_combined_fields_on_several_shards_get_a_clue(server, name):
    pairs = [("wing", "flap"), ("flap", "wing"), ("flap", "wing")]
    documents = [lb.Document(text=text, title=title) for text, title in pairs]
    index = lb.Index.build(documents, analyzer="standard", fields=["title", "text"])
    index.export(server.url, name=name, shards=8)
    (cause,) = check(server, name, index, ["wing"], combine="combined", dfs=True).causes
    assert cause.name == "unexplained"
    assert "only on one shard" in cause.evidence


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
    scoring = plant(server, name, texts, CAUSES)
    reader = server.url.replace("admin:", "reader:")
    assert causes(lb.crosscheck(index, queries, reader, name=name, scoring=scoring)) == set(CAUSES)
    with pytest.raises(lb.ServerError, match="403"):
        index.export(reader, name=f"{name}-new")
