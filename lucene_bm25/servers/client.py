"""One way to send requests through either product's official client."""

import copy
import importlib.util
import inspect
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from ..errors import InputError, ServerError, UnsupportedError, import_extra
from .addresses import checked_url, without_login

TIMEOUT_SECONDS = 120
# Seconds to wait before each new try of what a busy server turned away with 429.
PAUSES = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32)
NOT_FOUND, TOO_MANY_REQUESTS = 404, 429
SERVERLESS = "serverless offerings are not supported"
# OpenSearch sets this bit in the numbers of its versions, to tell them from Elasticsearch's.
OPENSEARCH_MARK = 0x08000000
# Elasticsearch 8 and 9 both speak version 8 of the API, whichever client is installed.
_ELASTIC_TYPE = "application/vnd.elasticsearch+{}; compatible-with=8"


class RefusalError(ServerError):
    """The server answered with an error: its HTTP status, and its name for the fault."""

    status = 0
    kind = ""


class Client:
    """A server or cluster, reached by a URL, a list of URLs or a ready client."""

    def __init__(self, target: Any) -> None:
        self.may_be_serverless = False
        self._owned = isinstance(target, str | list | tuple)
        if self._owned:
            urls = [checked_url(url) for url in ([target] if isinstance(target, str) else target)]
            if not urls:
                raise InputError("the list of server URLs is empty")
            self.label = ", ".join(map(without_login, urls))
            self._official = _open(urls, self.label)
        else:
            self.label, self._official = "the server", target
        packages = {kind.__module__.partition(".")[0] for kind in type(self._official).__mro__}
        self._elastic = "elasticsearch" in packages
        send = getattr(getattr(self._official, "transport", None), "perform_request", None)
        if not packages & {"elasticsearch", "opensearchpy"} or inspect.iscoroutinefunction(send):
            raise InputError(
                "a server is given as a URL, or as a synchronous Elasticsearch or OpenSearch"
                f" client, not as {type(target).__name__}"
            )

    def check_is_server(self) -> None:
        """Refuse an index's URL, and serverless offerings, whose indexes work otherwise."""
        try:
            version = self.request("GET").get("version")
        except RefusalError as error:
            if error.kind != "index_not_found_exception":
                # A user with privileges on indexes alone gets 403.
                self.may_be_serverless = error.status == NOT_FOUND
                return
            version = None
        if not version:
            raise InputError(f"{self.label} is no server's own URL; leave out the index's name")
        if version.get("build_flavor") == "serverless":
            raise UnsupportedError(f"{self.label} is serverless, and {SERVERLESS}")

    def request(self, method: str, *path: str, body: Any = None, **parameters: str) -> Any:
        """The decoded answer. A body of bytes is NDJSON, and any other is sent as JSON."""
        target = "/" + "/".join(quote(part, safe="") for part in path)
        target += f"?{urlencode(parameters)}" if parameters else ""
        form = "x-ndjson" if isinstance(body, bytes) else "json"
        data = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        for pause in PAUSES:
            try:
                return self._send(method, target, data, form)
            except RefusalError as error:
                if error.status != TOO_MANY_REQUESTS:
                    raise
            time.sleep(pause)
        return self._send(method, target, data, form)

    def without_repeats(self) -> "Client":
        """The same connections, for a request that must not be sent twice unseen.

        The official clients repeat one that got a 502, 503 or 504, which may have been carried out.
        """
        twin = copy.copy(self)
        twin._owned = False
        if self._elastic:
            twin._official = self._official.options(max_retries=0)
        else:
            twin._official = copy.copy(self._official)
            twin._official.transport = copy.copy(self._official.transport)
            twin._official.transport.max_retries = 0
        return twin

    def multi_search(
        self, name: str, header: Mapping[str, Any], bodies: Sequence[Any], **parameters: str
    ) -> list[Any]:
        """The whole answer to each search. Those that a busy server turns away are sent again."""
        answers: dict[int, Any] = {}
        waiting = list(range(len(bodies)))
        for pause in (0, *PAUSES):
            time.sleep(pause)
            lines = ndjson(line for number in waiting for line in (header, bodies[number]))
            found = self.request("POST", name, "_msearch", body=lines, **parameters)["responses"]
            answers.update(zip(waiting, found, strict=True))
            if not (waiting := [number for number in waiting if _was_busy(answers[number])]):
                break
        return list(map(self.whole, answers.values()))

    def _send(self, method: str, target: str, data: bytes | None, form: str) -> Any:
        if self._elastic:
            elastic = import_extra("elasticsearch", "elasticsearch")
            headers = {"accept": _ELASTIC_TYPE.format("json")}
            if data is not None:
                headers["content-type"] = _ELASTIC_TYPE.format(form)
            try:
                return self._official.perform_request(
                    method, target, headers=headers, body=data
                ).body
            except elastic.ApiError as error:
                raise self.refusal(error.meta.status, error.body) from None
            except elastic.TransportError as error:
                raise _unreachable(self.label, error) from None
        exceptions = import_extra("opensearchpy", "opensearch").exceptions
        try:
            answer = self._official.transport.perform_request(method, target, body=data)
        except (exceptions.ConnectionError, exceptions.SerializationError) as error:
            raise _unreachable(self.label, error) from None
        except exceptions.TransportError as error:
            raise self.refusal(error.status_code, error.info or error.error) from None
        if not isinstance(answer, dict):
            raise ServerError(f"{self.label} does not answer as a search server does")
        return answer

    def refusal(self, status: int, answer: Any) -> RefusalError:
        """The error for an answer, or a part of one, that reports a fault."""
        fault = answer.get("error", answer) if isinstance(answer, Mapping) else answer
        if isinstance(fault, Mapping):
            fault = (fault.get("root_cause") or [fault])[0]
        hint = f"; with no root page it looks serverless, and {SERVERLESS}" * self.may_be_serverless
        error = RefusalError(f"{self.label} answered {status}: {describe(fault)}{hint}")
        error.status = status
        error.kind = fault.get("type", "") if isinstance(fault, Mapping) else ""
        return error

    def whole(self, answer: Any) -> Any:
        """An answer that every shard took part in."""
        if "error" in answer:
            raise self.refusal(answer.get("status", 500), answer)
        shards = answer["_shards"]
        if answer.get("timed_out") or answer.get("terminated_early"):
            raise ServerError(f"{self.label} cut the search short, so its answer is only partial")
        if shards["failed"] or shards["successful"] < shards["total"]:
            reasons = "".join(f": {describe(f['reason'])}" for f in shards.get("failures", [])[:1])
            raise ServerError(
                f"only {shards['successful']} of {shards['total']} shards of {self.label}"
                f" answered{reasons}"
            )
        return answer

    def close(self) -> None:
        """Close the connections, unless the caller lent them."""
        if self._owned:
            self._official.close()


def native_scoring(settings: Mapping[str, Any]) -> str:
    """Our name for what a server calls BM25, from the `index` part of one index's settings.

    Whoever may use an index may read these, while the server's root page needs a further privilege.
    """
    version = int(settings["version"].get("upgraded") or settings["version"]["created"])
    is_opensearch_3 = version >= OPENSEARCH_MARK + 3_00_00_00
    return "lucene" if is_opensearch_3 else "elasticsearch"


def _was_busy(answer: Mapping[str, Any]) -> bool:
    """Whether a search, or its part on some shard, was turned away by a full queue."""
    failures = answer.get("_shards", {}).get("failures", [])
    return answer.get("status") == TOO_MANY_REQUESTS or any(
        "rejected_execution" in describe(failure.get("reason")) for failure in failures
    )


def ndjson(lines: Iterable[Any]) -> bytes:
    """Values as lines of JSON."""
    return msgspec.json.Encoder().encode_lines(lines)


def describe(fault: Any) -> str:
    """A server's account of a fault, on one line."""
    if isinstance(fault, Mapping) and "reason" in fault:
        cause = f" ({describe(fault['caused_by'])})" if "caused_by" in fault else ""
        fault = ": ".join(filter(None, [fault.get("type"), fault["reason"]])) + cause
    return " ".join(str(fault).split())[:500]


def _unreachable(label: str, error: Exception) -> ServerError:
    is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
    hint = "; to trust a private authority, name its PEM file in SSL_CERT_FILE" * is_untrusted
    return ServerError(f"no usable answer from {label}: {describe(error)}{hint}")


def _open(urls: list[str], label: str) -> Any:
    """The client of the product that answers at the URLs."""
    has_opensearch = importlib.util.find_spec("opensearchpy")
    if importlib.util.find_spec("elasticsearch"):
        elastic = import_extra("elasticsearch", "elasticsearch")
        # OpenSearch's client reads this variable by itself, and Elastic's does not.
        authority = os.environ.get("SSL_CERT_FILE")
        is_tls = all(url.startswith("https:") for url in urls)
        trust = {"ca_certs": authority} if authority and is_tls else {}
        official = elastic.Elasticsearch(urls, request_timeout=TIMEOUT_SECONDS, **trust)
        try:
            headers = official.perform_request("GET", "/", headers={"accept": "*/*"}).meta.headers
        except elastic.ApiError as error:
            # A user who may only read an index is refused here, but learns the product.
            headers = error.meta.headers
            if error.meta.status == 401:
                official.close()
                raise ServerError(f"{label} answered 401: the login is missing or wrong") from None
        except elastic.TransportError as error:
            official.close()
            raise _unreachable(label, error) from None
        if "x-elastic-product" in headers:
            return official
        official.close()
    elif not has_opensearch:
        raise UnsupportedError(
            "this needs a server's client: install lucene-bm25 with its 'elasticsearch' or"
            " 'opensearch' extra"
        )
    opensearch = import_extra("opensearchpy", "opensearch")
    return opensearch.OpenSearch(urls, timeout=TIMEOUT_SECONDS, pool_maxsize=10)
