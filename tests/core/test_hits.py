"""Hits in the programs that receive them."""

import importlib.util
import json
import pickle

import numpy as np
import pytest
from support import ROOT, library

import lucene_bm25 as lb
from lucene_bm25.cli import main


@pytest.fixture(scope="module")
def index():
    documents = [
        {"id": "<a>", "text": "heat <script> " * 500, "year": 2020},
        {"id": "b", "title": "Fins", "text": "heat", "by": [{"name": "Li Wu"}, {"name": "Ng"}]},
    ]
    with lb.Index.build(documents, fields=["title", "text", "by.name"]) as built:
        yield built


def test_a_hit_is_json_and_has_a_short_repr(index):
    long, short = hits = index.search("heat", highlight=True, sort="year")
    assert (
        json.loads(json.dumps(short.to_dict()))
        == dict(short)
        == {
            **{"id": "b", "score": short.score, "rank": 2, "title": "Fins", "text": "heat"},
            "metadata": short.metadata,
            "highlights": {"title": [], "text": [[0, 4]], "by.name": []},
            "sort": [None],
        }
    )
    assert list(index.search("heat", load=False)[0].to_dict()) == ["id", "score", "rank"]
    assert len(repr(long)) < 130
    assert repr(lb.Hit("a", 0.5, 1)) == "Hit(id='a', score=0.5, rank=1)"
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert lb.fuse([hits, hits])[0].to_dict()["parts"]


def test_a_hit_is_not_taken_for_a_list_of_its_keys(index):
    hits = index.search("heat")
    assert np.array(hits).tolist() == hits
    assert index.features("heat", hits[0]).tolist() == index.features("heat", hits[:1]).tolist()
    with pytest.raises(lb.InputError, match="an id must be"):
        index.get_many(hits[0])


def test_a_notebook_gets_a_table_in_which_text_stays_text(index):
    table = index.search("heat", highlight=True)._repr_html_()
    assert table.count("<tr>") == 3
    assert "<mark>heat</mark> &lt;script&gt;" in table
    assert "<script>" not in table and "<a>" not in table


def test_a_dotted_key_is_a_text_field(index):
    (hit,) = index.search("wu", fields="by.name", highlight=True)
    assert hit.highlights["by.name"].html() == "Li <mark>Wu</mark>\nNg"


def test_get_many_keeps_the_order(index):
    assert index.get_many(["b", "nobody", "<a>", "b"]) == [
        index.get(id) for id in ("b", "nobody", "<a>", "b")
    ]


@pytest.mark.frameworks
def test_hits_make_a_frame(index):
    frame = library("pandas").DataFrame(index.search("heat", sort="year"))
    assert list(frame.columns) == ["id", "score", "rank", "title", "text", "metadata", "sort"]
    assert list(frame["id"]) == ["<a>", "b"]


@pytest.mark.frameworks
def test_a_route_returns_hits_with_or_without_a_type(index):
    app = library("fastapi").FastAPI()

    @app.get("/typed")
    def typed() -> list[lb.Hit]:
        return index.search("heat")

    @app.get("/dicts")
    def dicts() -> list[dict]:
        return index.search("heat")

    app.get("/untyped")(lambda: {"hits": index.search("heat")})
    client = library("fastapi.testclient").TestClient(app)
    expected = [hit.to_dict() for hit in index.search("heat")]
    assert client.get("/typed").json() == client.get("/untyped").json()["hits"] == expected
    assert client.get("/dicts").json() == expected
    assert client.get("/openapi.json").status_code == 200


@pytest.mark.frameworks
def test_the_example_service():
    client_class = library("fastapi.testclient").TestClient
    spec = importlib.util.spec_from_file_location("service", ROOT / "examples" / "service.py")
    service = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(service)
    client = client_class(service.app)

    def get(path, **parameters):
        return client.get(path, params=parameters).json()

    assert get("/search", q='haet tra "')["hits"][0]["id"] == "fins"
    first = get("/search", sort="-year")
    second = get("/search", sort="-year", after=first["after"])
    assert sorted(hit["id"] for hit in first["hits"] + second["hits"]) == service.index.ids()
    assert sum(first["facets"]["lang"].values()) == len(service.index)
    assert get("/suggest", q="trnsfer") == ["transfer"]
    assert client.get("/search", params={"sort": "nothing"}).status_code == 400


def test_the_command_has_the_same_names(index, capsys):
    def run(command, *arguments):
        with pytest.raises(SystemExit) as ended:
            main([command, str(index.path), *arguments, "--json"])
        out, error = capsys.readouterr()
        return error if ended.value.code else json.loads(out)

    (first,) = run("search", "--sort=-year,_score", "--collapse", "year", "-k", "1")
    following = run("search", "--sort=-year,_score", "--after", json.dumps(first))
    assert [hit["sort"] for hit in (first, *following)] == [[2020, 1], [None, 1]]
    options = {"prefix": True, "fuzzy": True, "boost": lb.Decay("year", 2000, 9)}
    (expected,) = index.search("haet scr -fins", syntax="lenient", **options)
    flags = [
        "--lenient",
        "--prefix",
        "--fuzzy",
        "--boost",
        '{"key":"year","origin":2000,"scale":9}',
    ]
    assert [hit["score"] for hit in run("search", "haet scr -fins", *flags)] == [expected.score]
    assert "'modifer'" in run("search", "--boost", '{"key": "year", "modifer": "ln"}')
    assert run("facets", "--by", "year,by.name") == {
        "year": {"2020": 1},
        "by.name": {"Li Wu": 1, "Ng": 1},
    }
    assert run("facets", "fins", "--ranges", '{"year": [1]}') == {"year": {"*..1": 0, "1..*": 0}}
    assert run("suggest", "scirpt") == ["script"]
    assert [found and found["title"] for found in run("get", "b", "nobody")] == ["Fins", None]
