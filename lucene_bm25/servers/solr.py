"""Requests to Solr, which has no official Python client."""

import http.client
import re
from base64 import b64encode
from contextlib import closing
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

import msgspec

from ..errors import InputError, ServerError
from .addresses import checked_url, is_url, without_login
from .client import TIMEOUT_SECONDS, RefusalError, describe

_ROOT = "/solr"
_FORM = "application/x-www-form-urlencoded"


def is_solr(target: object) -> bool:
    """Whether a target is Solr's own URL, which ends in /solr."""
    return is_url(target) and str(target).rstrip("/").endswith(_ROOT)


class Solr:
    """A Solr, given by its URL. No request is ever sent twice."""

    def __init__(self, url: object) -> None:
        if not is_solr(url):
            raise InputError("Solr is given by its URL, which ends in /solr")
        self._url = urlsplit(checked_url(str(url)))
        self.label = without_login(self._url.geturl())

    def ask(self, *path: str, **parameters: object) -> Any:
        """The answer of a handler under /solr. A list stands for a repeated parameter."""
        # Solr would expand ${name} in a user's text.
        form = urlencode(parameters | {"wt": "json", "expandMacros": "false"}, doseq=True)
        return self._send("POST", _ROOT, path, form.encode(), _FORM)

    def schema(self, name: str) -> Any:
        """The fields and field types of a core or collection."""
        return self._send("GET", _ROOT, (name, "schema"), None, _FORM)["schema"]

    def update(self, name: str, body: bytes) -> None:
        """Send documents or commands as JSON."""
        self._send("POST", _ROOT, (name, "update"), body, "application/json")

    def config_set(self, method: str, name: str, archive: bytes | None = None) -> None:
        """PUT or DELETE a config set. Only this newer API takes one outside SolrCloud."""
        self._send(method, "/api", ("configsets", name), archive, "application/octet-stream")

    def _send(
        self, method: str, api: str, path: tuple[str, ...], body: bytes | None, form: str
    ) -> Any:
        url, headers = self._url, {"content-type": form, "accept": "application/json"}
        if url.username is not None:
            login = f"{unquote(url.username)}:{unquote(url.password or '')}"
            headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        place = "/".join([url.path.removesuffix(_ROOT) + api, *(quote(p, safe="") for p in path)])
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        try:
            with closing(kind(url.hostname or "", url.port, timeout=TIMEOUT_SECONDS)) as connection:
                connection.request(method, place, body, headers)
                response = connection.getresponse()
                status, data = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise ServerError(f"no usable answer from {self.label}: {describe(error)}") from None
        try:
            answer = msgspec.json.decode(data, type=dict[str, Any])
        except msgspec.DecodeError:
            answer = {"error": {"msg": re.sub("<[^>]*>", " ", data.decode(errors="replace"))}}
        # SolrCloud may report a node's failure in an answer of 200.
        if fault := answer.get("error") or answer.get("failure") or status != http.client.OK:
            said = fault.get("msg", fault) if isinstance(fault, dict) else fault
            refusal = RefusalError(f"{self.label} answered {status}: {describe(said)}")
            refusal.status = status
            raise refusal
        if answer.get("responseHeader", {}).get("partialResults"):
            raise ServerError(f"{self.label} cut the search short, so its answer is only partial")
        return answer

    def count(self, name: str) -> int:
        """How many documents a core or collection holds."""
        return int(
            self.ask(name, "select", q="*:*", rows=0, defType="lucene")["response"]["numFound"]
        )

    def terms(self, name: str, field: str, text: str, *, as_query: bool) -> list[str]:
        """What a field's analyzer makes of a text."""
        given = {"analysis.fieldname": field, "analysis.fieldvalue": "" if as_query else text}
        given |= {"analysis.query": text} if as_query else {}
        found = self.ask(name, "analysis", "field", **given)["analysis"]["field_names"][field]
        *_, last = found["query" if as_query else "index"]
        return [token["text"] for token in last]
