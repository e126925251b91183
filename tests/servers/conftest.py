"""Real servers, one at a time: pytest runs all tests of one before it starts the next.

With LUCENE_BM25_KEEP_SERVERS set they are left running, which saves the next run their start.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from base64 import b64encode
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
import support

import lucene_bm25 as lb

SERVERS = ["opensearch3", "opensearch2", "elasticsearch8", "elasticsearch9"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def server_of(item):
        return getattr(item, "callspec", None) and item.callspec.params.get("server")

    order = [*SERVERS, "solr", "solrcloud"]
    items.sort(key=lambda item: order.index(server_of(item)) if server_of(item) in order else -1)


def script(*arguments):
    command = [sys.executable, support.ROOT / "scripts" / "servers", *arguments]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"scripts/servers {' '.join(arguments)}: {done.stderr}", pytrace=False)
    return done.stdout.split()


def start(*names):
    for library in ("elasticsearch", "opensearchpy", "jgo"):
        support.library(library)
    if not shutil.which("micromamba"):
        support.missing("micromamba")
    return [Server(name, url) for name, url in zip(names, script("start", *names), strict=True)]


class Server:
    """Plain HTTP, so that what the tests see does not depend on the code under test."""

    def __init__(self, name, url):
        self.name, self.url = name, url
        self.scoring = "elasticsearch" if name in SERVERS[1:] else "lucene"
        self.has_english = not name.startswith("elasticsearch")

    def __call__(self, method, path, body=None):
        login, _, place = urlsplit(self.url).netloc.rpartition("@")
        form = "x-ndjson" if isinstance(body, bytes) else "json"
        headers = {"content-type": f"application/{form}"}
        if login:
            headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = Request(f"http://{place}/{path}", data, headers, method=method)
        try:
            with build_opener(ProxyHandler({})).open(request) as answer:
                return json.load(answer)
        except HTTPError as error:
            raise AssertionError(f"{method} {path}: {error.read().decode()}") from None

    def options(self, index):
        """What an export of this index needs: Elasticsearch's test nodes have few analyzers."""
        analyzers = index.settings.fields.values()
        is_basic = all(analyzer.name == "standard" for analyzer in analyzers)
        runs = all(analyzer.runs_on_servers for analyzer in analyzers)
        return {} if runs and (is_basic or self.has_english) else {"pretokenize": True}

    def export(self, index, name, **options):
        return index.export(self.url, name=name, **self.options(index) | options)

    def load(self, name, sources, properties, **settings):
        """An index made as its users would make it, from sources by id."""
        settings = {"number_of_shards": 1, "number_of_replicas": 0} | settings
        self("PUT", name, {"settings": settings, "mappings": {"properties": properties}})
        self.write(name, sources)

    def write(self, name, sources):
        lines = [
            line for id, source in sources.items() for line in ({"index": {"_id": id}}, source)
        ]
        body = "".join(json.dumps(line) + "\n" for line in lines).encode()
        assert not self("POST", f"{name}/_bulk?refresh=true", body)["errors"]

    def restore(self, folder, name):
        settings = {"location": str(folder), "readonly": True}
        self("PUT", f"_snapshot/{name}", {"type": "fs", "settings": settings})
        restored = self("POST", f"_snapshot/{name}/{name}/_restore?wait_for_completion=true")
        assert restored["snapshot"]["shards"]["failed"] == 0

    def indexes(self):
        return {row["index"] for row in self("GET", "_cat/indices?format=json")}

    def stop(self):
        script("stop", self.name)


@pytest.fixture(scope="session", params=SERVERS)
def server(request):
    (started,) = start(request.param)
    yield started
    if not os.environ.get("LUCENE_BM25_KEEP_SERVERS"):
        started.stop()


@pytest.fixture
def nodes():
    started = start("node1", "node2")
    yield started
    for node in started:
        node.stop()


@pytest.fixture
def name():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def repository():
    """A path for a snapshot, where the servers may read."""
    with tempfile.TemporaryDirectory(dir=script("repositories")[0]) as folder:
        Path(folder).chmod(0o755)
        yield Path(folder, "snapshot")


@pytest.fixture(params=["bulk", "snapshot"])
def send(request, server, name, repository):
    """Exports by one route, and connects. Servers that take no snapshot get `_bulk` files."""

    def export(index, **options):
        options = server.options(index) | options
        if request.param == "bulk":
            index.export(server.url, name=name, **options)
        elif server.name == "opensearch3":
            index.export(repository, name=name, format="snapshot", **options)
            server.restore(repository, name)
        else:
            index.export(repository, name=name, **options)
            server("PUT", name, json.loads((repository / "index.json").read_bytes()))
            for file in sorted(repository.glob("bulk-*.ndjson")):
                assert not server("POST", f"{name}/_bulk?refresh=true", file.read_bytes())["errors"]
        return lb.connect(server.url, name)

    return export


@pytest.fixture(scope="session")
def cranfield():
    """Documents with metadata, and queries."""
    lines = support.data("cranfield/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    documents = [
        lb.Document(d["_id"], d["text"], d["title"], {"year": 1950 + n % 12, "odd": bool(n % 2)})
        for n, d in enumerate(map(json.loads, lines))
    ]
    return documents, lb.read_queries(support.data("cranfield/queries.jsonl"))
