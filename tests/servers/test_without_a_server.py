import json
import socket
from pathlib import Path

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.cli import main
from lucene_bm25.export import bulk

FORMATS = ["bulk", "snapshot"]


@pytest.fixture(scope="module")
def index():
    return lb.Index.build([lb.Document(str(n), "北京 wing", metadata={"n": n}) for n in range(9)])


def test_bulk_files_hold_every_document_in_bounded_requests(index, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "FILE_BYTES", 400)
    done = index.export(tmp_path, name="docs", shards=2, scoring=lb.Scoring(k1=2), pretokenize=True)
    assert (done.documents, done.scoring, done.fields) == (
        9,
        None,
        {"contents": "analyzed.contents"},
    )
    files = sorted(tmp_path.glob("bulk-*.ndjson"))
    assert len(files) > 1
    assert max(file.stat().st_size for file in files) <= 400
    lines = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    assert [line["index"]["_id"] for line in lines[::2]] == index.ids()
    assert lines[1]["analyzed"]["contents"].split() == index.analyze("北京 wing")
    definition = json.loads((tmp_path / "index.json").read_bytes())
    assert definition["settings"]["index"]["similarity"]["default"]["k1"] == 2


@pytest.mark.parametrize("format", FORMATS)
def test_only_an_export_is_replaced_and_only_when_asked(index, tmp_path, format):
    index.export(tmp_path, name="docs", format=format)
    before = set(tmp_path.rglob("*"))
    with pytest.raises(lb.IndexExistsError, match="overwrite"):
        index.export(tmp_path, name="docs", format=format)
    too_long = lb.Index.build([lb.Document("x" * 513, "a")])
    with pytest.raises(lb.UnsupportedError):
        too_long.export(tmp_path, name="docs", format=format, overwrite=True)
    assert set(tmp_path.rglob("*")) == before
    index.export(tmp_path, name="docs", format=format, overwrite=True)
    assert len(set(tmp_path.rglob("*"))) == len(before)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(lb.IndexExistsError, match="left alone"):
        index.export(tmp_path, name="docs", format=format, overwrite=True)


def test_a_folder_that_cannot_take_the_new_export_keeps_the_old(index, tmp_path, monkeypatch):
    index.export(tmp_path, name="docs", format="snapshot")
    before, rename = set(tmp_path.rglob("*")), Path.rename

    def failing(path, destination):
        if destination == tmp_path / "index-0" and path.parent.name != "old":
            raise OSError("no room")
        return rename(path, destination)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="no room"):
        index.export(tmp_path, name="docs", format="snapshot", overwrite=True)
    assert set(tmp_path.rglob("*")) == before


def test_what_stands_in_an_exports_way_is_named(index, tmp_path):
    (tmp_path / ".partial-abc").mkdir()
    with pytest.raises(lb.IndexExistsError, match=r"partial-abc; if it was cut off"):
        index.export(tmp_path, name="docs", overwrite=True)
    (tmp_path / "file").touch()
    unread = iter(["a"])
    with pytest.raises(lb.IndexExistsError, match="is a file"):
        lb.build_snapshot(unread, tmp_path / "file", name="docs")
    assert list(unread) == ["a"]


def test_the_command_says_that_a_bare_host_was_taken_for_a_folder(
    index, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(index.path), "localhost", "--name", "docs"])
    assert "to the folder localhost" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("building", "options", "error", "message"),
    [
        ({"store": False}, {}, lb.UnsupportedError, "does not store"),
        ({"scoring": "bm25l"}, {}, lb.UnsupportedError, "no bm25l"),
        ({}, {"scoring": lb.Scoring(k3=8)}, lb.UnsupportedError, "no k3"),
        ({"analyzer": "jieba"}, {}, lb.UnsupportedError, "build the index with.*pretokenize=True"),
        ({"analyzer": str.split}, {"format": "snapshot"}, lb.UnsupportedError, "pretokenize"),
        (
            {"analyzer": lb.Analyzer(filters=["unique"])},
            {"format": "solr"},
            lb.UnsupportedError,
            "'unique'",
        ),
        (
            {"analyzer": lb.Analyzer(filters=["keyword_repeat"])},
            {"pretokenize": True},
            lb.UnsupportedError,
            "stacks tokens",
        ),
        ({}, {"settings": {"index": {"number_of_shards": 2}}}, lb.InputError, "`shards`"),
        ({}, {"settings": {"similarity.default.b": 0}}, lb.InputError, "`scoring`"),
        ({}, {"settings": {"analysis.analyzer.lucene_bm25.filter": []}}, lb.InputError, "analyzer"),
        ({}, {"settings": ["a"]}, lb.InputError, "dict"),
        ({}, {"mappings": {"title": {}}}, lb.InputError, "properties"),
        ({}, {"mappings": {"properties": {"text": {"norms": False}}}}, lb.InputError, "norms"),
        ({}, {"settings": {"sort.field": "id"}, "format": "snapshot"}, lb.UnsupportedError, "sort"),
        ({}, {"mappings": {"dynamic": True}, "format": "snapshot"}, lb.UnsupportedError, "by bulk"),
        ({}, {"format": "tar"}, lb.InputError, "format"),
        ({}, {"shards": 0}, lb.InputError, "shards"),
        ({}, {"shards": 1025}, lb.InputError, "shards"),
        *[({}, {"name": n}, lb.InputError, "name") for n in ["", "A", "*", "a,b", "_all", ".."]],
    ],
)
def test_refusals_write_nothing(tmp_path, building, options, error, message):
    with pytest.raises(error, match=message):
        lb.Index.build(["a"], **building).export(tmp_path / "out", **{"name": "docs"} | options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "url",
    [
        "http://me:sec/ret@127.0.0.1:19399/docs",
        "http://me:12#secret@127.0.0.1:19399/docs",
        "me:secret@127.0.0.1:19399/docs",
        "ftp://me:secret@127.0.0.1:19399/docs",
        "http://me:secret@127.0.0.1:19399",
        "http://secret@127.0.0.1:19399/docs",
    ],
)
def test_a_bad_url_is_not_repeated(index, url):
    for use in (lb.connect, lambda url: lb.crosscheck(index, ["wing"], url)):
        with pytest.raises(lb.InputError) as raised:
            use(url)
        assert "sec" not in str(raised.value)


@pytest.mark.parametrize(
    ("documents", "fields", "message"),
    [
        ([{"id": "a", "text": "x"}] * 2, None, "more than once"),
        ([{"id": "a", "text": "x"}], ["text", "bodi"], "bodi"),
    ],
)
def test_a_direct_snapshot_refuses_what_a_build_does(tmp_path, documents, fields, message):
    with pytest.raises(lb.InputError, match=message):
        lb.build_snapshot(documents, tmp_path / "out", name="a", analyzer="english", fields=fields)
    assert not (tmp_path / "out").exists()


def test_something_that_is_no_client():
    with pytest.raises(lb.InputError, match="not as dict"):
        lb.connect({}, "docs")


@pytest.mark.servers
def test_a_server_that_is_down():
    support.library("elasticsearch")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(lb.ServerError, match=f"no usable answer from http://{place}") as raised:
            lb.connect(f"http://me:secret@{place}", "docs")
    assert "secret" not in str(raised.value)
