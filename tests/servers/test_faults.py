"""Faults that a real server does not produce on demand, put into its real answers."""

import json

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.export import bulk
from lucene_bm25.servers import client

pytestmark = [
    pytest.mark.servers,
    pytest.mark.parametrize("server", ["opensearch3"], indirect=True),
]

BUSY = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue full"}}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for module in (bulk, client):
        monkeypatch.setattr(module, "PAUSES", (0,) * 5)


@pytest.fixture(scope="module")
def index():
    return lb.Index.build([f"wing {n}" for n in range(8)], analyzer="standard")


def meddling(server, endpoint, meddle):
    """A client whose requests to one endpoint go through `meddle(send, body)`."""
    opensearch = support.library("opensearchpy")

    class Transport(opensearch.Transport):
        def perform_request(self, method, url, body=None):
            def send(body):
                return opensearch.Transport.perform_request(self, method, url, body=body)

            return meddle(send, body) if endpoint in url else send(body)

    return opensearch.OpenSearch(server.url, transport_class=Transport)


def test_documents_turned_away_are_sent_again(server, name, index):
    sizes = []

    def take_three(send, body):
        lines = body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        if len(sizes) == 2:
            raise support.library("opensearchpy").TransportError(429, "busy", BUSY)
        answer = send(b"".join(lines[:6]))
        return {"items": answer["items"] + [{"create": BUSY}] * (len(lines[6:]) // 2)}

    index.export(meddling(server, "_bulk", take_three), name=name)
    assert sizes == [8, 5, 5, 2]
    assert lb.connect(server.url, name).search("wing") == index.search("wing")


def test_a_repeated_request_changes_no_score(server, name, index):
    index.export(meddling(server, "_bulk", lambda send, body: send(body) and send(body)), name=name)
    assert lb.connect(server.url, name).search("wing") == index.search("wing")


@pytest.mark.parametrize(
    ("outcome", "message"), [(BUSY, "queue full"), ({"status": 201}, "holds 0 documents of the 8")]
)
def test_documents_that_never_arrive_fail_the_export(server, name, index, outcome, message):
    def swallow(send, body):
        return {"items": [{"create": outcome}] * (body.count(b"\n") // 2)}

    with pytest.raises(lb.ServerError, match=message):
        index.export(meddling(server, "_bulk", swallow), name=name)
    assert not server("GET", f"{name}*")


@pytest.mark.parametrize(
    "fault",
    [
        {"timed_out": True},
        {"_shards": {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": "disk"}]}},
        BUSY,
    ],
    ids=json.dumps,
)
def test_a_partial_answer_is_an_error(server, name, index, fault):
    def spoil(send, body):
        return {"responses": [answer | fault for answer in send(body)["responses"]]}

    index.export(server.url, name=name)
    remote = lb.connect(meddling(server, "_msearch", spoil), name)
    with pytest.raises(lb.ServerError):
        remote.search("wing")
    with pytest.raises(lb.ServerError):
        lb.crosscheck(index, ["wing"], remote)
