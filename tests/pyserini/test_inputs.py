"""Anserini's parsers, and Pyserini's downloads: from its cache, or from a server of our own."""

import gzip
import hashlib
import json
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from support import data

import lucene_bm25 as lb
from lucene_bm25.cli import main
from lucene_bm25.pyserini import download_index, download_qrels, download_topics, read_collection
from lucene_bm25.pyserini.runtime import java, load

pytestmark = pytest.mark.pyserini


def command(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    assert exit.value.code == 0


@pytest.mark.parametrize(
    ("sample", "collection", "ids", "word"),
    [
        ("trec/collection1", "TrecCollection", ["AP-0001", "doc2"], "headline"),
        ("trec/collection2/trec2", "trec", ["WSJ_1"], "text"),
        ("cacm", "Html", [f"CACM-000{number}" for number in range(1, 5)], "algebraic"),
        ("json/collection3_gz", "JsonCollection", ["doc1", "doc2"], "contents"),
    ],
)
def test_collections(sample, collection, ids, word, capfd):
    index = lb.Index.build(read_collection(data(f"formats/sample_docs/{sample}"), collection))
    assert index.ids() == ids
    assert "<" not in index.search(word)[0].text
    assert capfd.readouterr() == ("", "")


def test_records_that_anserini_leaves_out_are_counted():
    corpus = read_collection(data("formats/sample_docs/trecweb/collection1"), "Trecweb")
    with pytest.warns(UserWarning, match="left out 1 "):
        assert [document.id for document in corpus] == ["WEB-0001", "WEB-0003"]


def test_bad_collections(tmp_path, capfd):
    (tmp_path / "a.json").write_text('{"id": "1", "contents": "a"}\n{"id": "2"}\n')
    for path, collection, message in (
        (tmp_path, "Nonsense", "no collection"),
        (tmp_path, "Document", "could not"),
        (tmp_path / "missing", "Trec", "no such file"),
        (tmp_path, "Trec", "finds no documents"),
        (tmp_path, "Json", r"a\.json.*contents"),
    ):
        with pytest.raises(lb.InputError, match=message):
            list(read_collection(path, collection))
    assert capfd.readouterr() == ("", "")


def test_the_command_reads_collections(tmp_path):
    sample = data("formats/sample_docs/trec/collection1")
    command("index", tmp_path / "index", sample, "--collection", "TrecCollection")
    assert lb.Index.open(tmp_path / "index").ids() == ["AP-0001", "doc2"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Pyserini's cache, as both its Python and its Java see it."""
    folder = tmp_path / "cache"
    system = load("pyclass").autoclass("java.lang.System", include_private=False)
    monkeypatch.setenv("PYSERINI_CACHE", str(folder))
    system.setProperty("pyserini.cache", str(folder))
    used = java("io.anserini.util.CacheDirectoryResolver").getTopicsAndQrelsCachePath()
    assert Path(used.toString()) == folder / "topics-and-qrels"
    yield folder
    system.clearProperty("pyserini.cache")


@pytest.fixture
def served(tmp_path, cache, monkeypatch):
    """Adds an index named "sample" to Pyserini's list, and gives its entry and the requests."""
    archive, requests = tmp_path / "sample.tar.gz", []
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(data("indexes/beir-sample-lucene9.9"), "sample", filter=writable)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        entry = {
            "urls": [f"http://127.0.0.1:{server.server_port}/{archive.name}"],
            "md5": hashlib.md5(archive.read_bytes()).hexdigest(),
        }
        try:
            monkeypatch.setitem(load("util").TF_INDEX_INFO, "sample", entry)
            yield entry, requests
        finally:
            server.shutdown()


def writable(member):
    member.mode |= 0o200
    return member


def test_an_index_is_downloaded_once_into_pyserinis_cache(served, cache, capfd):
    path = download_index("sample")
    assert path.parent == cache / "indexes"
    assert lb.Index.open(path).search("Finland")[0].id == "MED-10"
    assert capfd.readouterr() == ("", "")
    command("download", "index", "sample", "--json")
    assert json.loads(capfd.readouterr().out) == {"path": str(path)}
    assert served[1] == ["/sample.tar.gz"]


@pytest.mark.parametrize("fault", ["md5", "urls"])
def test_a_failed_download(served, fault, capfd):
    entry, _ = served
    entry[fault] = "0" * 32 if fault == "md5" else [entry["urls"][0] + ".missing"]
    with pytest.raises(lb.ServerError, match="could not download the index 'sample'"):
        download_index("sample")
    assert capfd.readouterr() == ("", "")


def test_unknown_names(cache):
    for download, name in (
        (download_index, "msmarco-v1-pasage"),
        (download_topics, "dl19-pasage"),
        (download_qrels, "dl19-pasage"),
    ):
        with pytest.raises(lb.InputError, match=r"nearest are .*passage"):
            download(name)


def test_topics_and_qrels_from_the_cache(cache, tmp_path, capfd):
    search, folder = load("search._base"), cache / "topics-and-qrels"
    (folder / search.topics_mapping["dl19-passage"].path).write_text("10\t北京 ten\n9\tnine\n")
    (folder / search.qrels_mapping["dl19-passage"].path).write_text("9 Q0 007 2\n")
    topics, qrels = {"9": "nine", "10": "北京 ten"}, {"9": {"007": 2}}
    assert list(download_topics("dl19-passage").items()) == list(topics.items())
    assert download_qrels("dl19-passage") == qrels
    with pytest.raises(lb.InputError, match="only title"):
        download_topics("dl19-passage", "description")
    assert capfd.readouterr() == ("", "")
    command("download", "topics", "dl19-passage", "-o", tmp_path / "topics.jsonl")
    command("download", "qrels", "dl19-passage", "-o", tmp_path / "qrels.txt")
    assert lb.read_queries(tmp_path / "topics.jsonl") == topics
    assert lb.read_qrels(tmp_path / "qrels.txt") == qrels


def test_topics_keep_the_ids_that_their_qrels_have(cache):
    name = "beir-v1.0.0-nfcorpus-test"
    file = cache / "topics-and-qrels" / load("search._base").topics_mapping[name].path
    file.write_bytes(gzip.compress(b"x\tlast\n10\tten\n007\tbond\n"))
    assert list(download_topics(name).items()) == [("007", "bond"), ("10", "ten"), ("x", "last")]
