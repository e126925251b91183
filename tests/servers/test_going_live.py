"""A failed export changes nothing: through a failing gateway, and under clusters' policies."""

import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit

import pytest

import lucene_bm25 as lb
from lucene_bm25.export import draft

pytestmark = pytest.mark.servers
opensearch3 = pytest.mark.parametrize("server", ["opensearch3"], indirect=True)
DROP = (0, b"")


def refusal(status):
    return status, json.dumps({"error": {"type": "gateway", "reason": "no"}}).encode()


@pytest.fixture(scope="module")
def old():
    return lb.Index.build(["old wing"] * 3, analyzer="standard")


@pytest.fixture(scope="module")
def new():
    return lb.Index.build(["new wing"] * 5, analyzer="standard")


@pytest.fixture
def gateway(server, monkeypatch):
    """Stands before the server. `rule(method, path, forward)` may answer in its place."""
    monkeypatch.setattr(draft, "PAUSES", (0,) * 9)
    place = urlsplit(server.url)

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {}

            def forward():
                connection = HTTPConnection(place.hostname, place.port)
                connection.request(self.command, self.path, body or None, dict(self.headers))
                with connection.getresponse() as answer:
                    headers.update({k.lower(): v for k, v in answer.getheaders()})
                    found = answer.status, answer.read()
                connection.close()
                return found

            status, data = proxy.rule(self.command, self.path, forward) or forward()
            if status:
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", len(data))
                if "x-elastic-product" in headers:
                    self.send_header("x-elastic-product", "Elasticsearch")
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_PUT = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.url = server.url.replace(str(place.port), str(proxy.server_port))
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield proxy
        proxy.shutdown()


def state(server, name):
    """The number of documents under a name, and the settings that serving depends on."""
    (index,) = server("GET", name).values()
    settings = index["settings"]["index"]
    assert "blocks" not in settings
    assert "refresh_interval" not in settings
    return server("GET", f"{name}/_count")["count"], settings["number_of_replicas"]


def indexes(server, name):
    return set(server("GET", f"{name}*/_alias"))


@pytest.mark.parametrize("server", ["opensearch3", "elasticsearch8"], indirect=True)
@pytest.mark.parametrize("is_forwarded", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("fault", ["403", "504", "down from then on"])
def test_each_request_of_an_overwrite_fails_in_turn(
    server, gateway, name, old, new, fault, is_forwarded
):
    outcomes = set()
    for failing in count():
        if failing == 0 or state(server, name)[0] == len(new):
            old.export(server.url, name=name, replicas=2, overwrite=True)
            server("PUT", f"{name}-*/_alias/also-{name}")
        requests, seen = [], set()

        def rule(method, path, forward, failing=failing, requests=requests, seen=seen):
            requests.append(path)
            seen.add(state(server, name))
            if len(requests) == failing + 1:
                if is_forwarded:
                    forward()
                return refusal(int(fault)) if fault.isdigit() else DROP
            return DROP if len(requests) > failing and not fault.isdigit() else None

        gateway.rule = rule
        try:
            new.export(gateway.url, name=name, replicas=0, overwrite=True)
            allowed = {(5, "0")}
        except lb.ServerError as error:
            allowed = {(3, "2"), (5, "0")} if "serves either" in str(error) else {(3, "2")}
        assert state(server, name) == state(server, f"also-{name}") in allowed, requests
        assert seen <= {(3, "2"), (5, "0")}
        outcomes.add(state(server, name))
        strays = indexes(server, name) - set(server("GET", f"{name}/_alias"))
        assert not strays or not fault.isdigit(), requests
        for stray in strays:
            server("DELETE", stray)
        if len(requests) <= failing:
            break
    assert failing > 7
    assert len(outcomes) == (1 if fault == "504" else 2)


@opensearch3
def test_a_swap_whose_answer_is_lost_is_not_sent_again(server, gateway, name, old, new):
    old.export(server.url, name=name)
    swaps = []

    def rule(method, path, forward):
        if path == "/_aliases":
            swaps.append(forward())
            return refusal(504) if len(indexes(server, name)) == 1 else swaps.pop()
        return None

    gateway.rule = rule
    new.export(gateway.url, name=name, overwrite=True)
    assert (len(swaps), state(server, name)) == (1, (5, "1"))


@opensearch3
def test_a_swap_that_is_carried_out_late_finds_the_new_index(server, gateway, name, old, new):
    old.export(server.url, name=name)
    is_filled, held = [], []

    def rule(method, path, forward):
        is_filled.append("_bulk" in path)
        if path == "/_aliases" and any(is_filled):
            held.append(forward)
            return refusal(504)
        return None

    gateway.rule = rule
    with pytest.raises(lb.ServerError, match="serves either"):
        new.export(gateway.url, name=name, overwrite=True)
    assert state(server, name) == (3, "1")
    held[0]()
    assert state(server, name) == (5, "1")


def test_an_index_of_that_very_name_is_replaced_with_its_aliases(server, name, new):
    server.load(name, {"1": {"text": "a"}}, {})
    own = {"is_write_index": True, "filter": {"term": {"id": "1"}}, "index_routing": "1"}
    server("POST", "_aliases", {"actions": [{"add": own | {"index": name, "alias": f"w{name}"}}]})
    new.export(server.url, name=name, overwrite=True)
    (index,) = server("GET", f"{name}*/_alias").values()
    assert index["aliases"] == {name: {"is_write_index": True}, f"w{name}": own}


@opensearch3
@pytest.mark.parametrize("alias", [{}, {"is_write_index": True}], ids=str)
def test_a_templates_alias_never_shows_two_indexes(server, gateway, name, old, new, alias):
    template = {"aliases": {f"live-{name}": alias}}
    server("PUT", f"_index_template/{name}", {"index_patterns": [f"{name}*"], "template": template})
    old.export(server.url, name=name)
    seen = set()
    gateway.rule = lambda *_: seen.add(server("GET", f"live-{name}/_count")["count"])
    new.export(gateway.url, name=name, overwrite=True)
    assert (seen, state(server, f"live-{name}")) == ({3}, (5, "1"))


@opensearch3
def test_of_two_first_exports_at_once_one_is_refused(server, gateway, name, old, new):
    def rule(method, path, forward):
        if path == "/_aliases":
            old.export(server.url, name=name)

    gateway.rule = rule
    with pytest.raises(lb.ServerError):
        new.export(gateway.url, name=name)
    assert state(server, name) == (3, "1")


@opensearch3
@pytest.mark.parametrize(
    "policy",
    [
        {"default.index.refresh_interval": "10s", "minimum.index.refresh_interval": "5s"},
        {
            "routing.allocation.awareness.balance": True,
            "routing.allocation.awareness.attributes": "zone",
            "routing.allocation.awareness.force.zone.values": "a,b,c",
            "default_number_of_replicas": 2,
        },
    ],
    ids=["refreshes", "replicas"],
)
def test_a_clusters_policy_is_followed(server, name, new, policy):
    settings = {f"cluster.{key}": value for key, value in policy.items()}
    server("PUT", "_cluster/settings", {"persistent": settings})
    try:
        for _ in range(2):
            new.export(server.url, name=name, overwrite=True)
    finally:
        server("PUT", "_cluster/settings", {"persistent": dict.fromkeys(settings)})
    assert state(server, name) == (5, str(policy.get("default_number_of_replicas", 1)))


@opensearch3
@pytest.mark.parametrize("scoring", ["lucene", "elasticsearch"])
def test_nothing_is_asked_of_the_cluster_itself(server, gateway, name, new, scoring):
    def rule(method, path, forward):
        return None if path.startswith((f"/{name}", "/_aliases")) else refusal(403)

    gateway.rule = rule
    for _ in range(2):
        done = new.export(gateway.url, name=name, scoring=scoring, overwrite=True)
    assert done.scoring == lb.Scoring(scoring)
    assert lb.connect(gateway.url, name).search("wing") == new.search("wing", scoring=scoring)


@pytest.mark.parametrize("server", ["elasticsearch8"], indirect=True)
def test_privileges_on_the_indexes_are_enough(server, name, new):
    url = server.url.replace("admin:", "loader:")
    for _ in range(2):
        new.export(url, name=name, overwrite=True)
    assert lb.connect(url, name).search("wing") == new.search("wing", scoring="elasticsearch")
    with pytest.raises(lb.ServerError, match="403"):
        new.export(url, name="not-theirs")


@opensearch3
def test_serverless_offerings_are_named(gateway, name, new):
    root = json.dumps({"version": {"number": "8.11.0", "build_flavor": "serverless"}}).encode()
    gateway.rule = lambda method, path, forward: (200, root) if path == "/" else None
    with pytest.raises(lb.UnsupportedError, match="serverless"):
        new.export(gateway.url, name=name)
    gateway.rule = lambda _, path, forward: (404, b"") if path[-8:] in ("/", "_refresh") else None
    with pytest.raises(lb.ServerError, match="serverless"):
        new.export(gateway.url, name=name)


@opensearch3
@pytest.mark.parametrize("part", ["search", "shard"])
def test_a_search_that_a_busy_server_turns_away_is_sent_again(server, gateway, name, new, part):
    new.export(server.url, name=name)
    busy = {"type": "rejected_execution_exception", "reason": "queue full"}
    shards = {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": busy}]}
    fault = {"status": 429, "error": busy} if part == "search" else {"_shards": shards}
    sizes = []

    def rule(method, path, forward):
        if "_msearch" not in path:
            return None
        answers = json.loads(forward()[1])["responses"]
        sizes.append(len(answers))
        if len(sizes) == 1:
            answers[1] = fault
        return 200, json.dumps({"responses": answers}).encode()

    gateway.rule, queries = rule, ["wing", "new wing", "new new"]
    assert lb.connect(gateway.url, name).search_many(queries) == new.search_many(queries)
    assert sizes == [3, 1]
