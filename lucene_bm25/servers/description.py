"""Any index on a server: its text fields, its scoring, and requests that only read it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple, Self

from ..analysis import Tokenizer
from ..errors import IndexNotFoundError, InputError, ServerError
from ..progress import progress
from ..scoring import Scoring
from .addresses import checked_name
from .client import Client, RefusalError, native_scoring
from .layout import Layout

EVERYTHING: dict[str, Any] = {"match_all": {}}
_SEARCHES_PER_REQUEST = 32
_SCROLL_PAGE = 1000
# Never for an answer with a `_source`, whose empty values the filter would drop.
_LEAN_ANSWER = ",".join(
    f"responses.{part}"
    for part in (
        *("status", "error", "timed_out", "terminated_early", "_shards"),
        *("hits.hits._id", "hits.hits._score", "hits.hits.sort"),
    )
)


class TextField(NamedTuple):
    """An indexed text field. `sources` are the dotted paths in `_source` that it is made from."""

    sources: list[str]
    analyzer: str
    search_analyzer: str
    similarity: str


class Arithmetic(NamedTuple):
    """All that tells one of Lucene's BM25 scorings from another."""

    has_factor: bool
    parameters: tuple[float, ...]

    @classmethod
    def of(cls, scoring: Scoring) -> Self:
        """With k1 and b as Lucene holds them."""
        return cls(scoring.name == "elasticsearch", tuple(array("f", [scoring.k1, scoring.b])))


class Described:
    """An index on a server, with its settings and mapping as they were on connecting."""

    def __init__(self, client: Client, name: str, tokenizer: Tokenizer | None = None) -> None:
        self.client, self.name = client, checked_name(name)
        try:
            found = client.request("GET", name)
        except RefusalError as error:
            if error.kind == "index_not_found_exception":
                raise IndexNotFoundError(f"{client.label} has no index {name!r}") from None
            raise
        if len(found) != 1:
            raise InputError(f"{name!r} stands for {len(found)} indexes; name one of them")
        (index,) = found.values()
        self.settings, self.mapping = index["settings"]["index"], index["mappings"]
        self.shards = int(self.settings["number_of_shards"])
        self.layout = Layout.from_mapping(self.mapping, tokenizer)
        self.analyzers: dict[str, Any] = self.settings.get("analysis", {}).get("analyzer", {})
        self.text_fields = dict(self._text_fields())

    def _text_fields(self) -> Iterator[tuple[str, TextField]]:
        leaves = list(_leaves(self.mapping.get("properties", {}), ""))
        for name, source, mapping in leaves:
            if mapping.get("type") == "text" and mapping.get("index", True):
                copied = [path for _, path, other in leaves if source in other.get("copy_to", ())]
                copied.sort(key=lambda path: path != "title")
                default = "default" if "default" in self.analyzers else "standard"
                analyzer = mapping.get("analyzer", default)
                searching = "default_search" if "default_search" in self.analyzers else analyzer
                searching = mapping.get("search_analyzer", mapping.get("analyzer", searching))
                similarity = mapping.get("similarity", "default")
                yield name, TextField([source, *copied], analyzer, searching, similarity)

    def filled_text_fields(self) -> list[str]:
        """The text fields that any document has."""
        return [field for field in self.text_fields if self.count({"exists": {"field": field}})]

    def similarity(self, field: str) -> dict[str, Any]:
        """The settings of a text field's similarity."""
        name = self.text_fields[field].similarity
        built_in = {"type": "BM25" if name == "default" else name}
        found: dict[str, Any] = self.settings.get("similarity", {}).get(name, built_in)
        return found

    def scoring(self, field: str) -> Scoring | None:
        """How a text field is scored, or None if not by BM25."""
        similarity = self.similarity(field)
        if similarity["type"] not in ("BM25", "LegacyBM25"):
            return None
        name = native_scoring(self.settings) if similarity["type"] == "BM25" else "elasticsearch"
        return Scoring(name, float(similarity.get("k1", 1.2)), float(similarity.get("b", 0.75)))

    def count(self, query: dict[str, Any]) -> int:
        """How many documents match."""
        answer = self.client.request("POST", self.name, "_count", body={"query": query})
        return int(self.client.whole(answer)["count"])

    def search(
        self, bodies: Sequence[dict[str, Any]], *, dfs: bool, lean: bool = False, threads: int = 1
    ) -> Iterator[list[Any]]:
        """The hits of each search. `dfs` scores with the statistics of all shards together.

        A `lean` hit has only its id, score and sort values.
        """
        header = {"search_type": "dfs_query_then_fetch" if dfs else "query_then_fetch"}
        parameters = {"filter_path": _LEAN_ANSWER} if lean else {}

        def send(start: int) -> list[list[Any]]:
            chunk = bodies[start : start + _SEARCHES_PER_REQUEST]
            chunk = [{"track_total_hits": False} | body for body in chunk]
            answers = self.client.multi_search(self.name, header, chunk, **parameters)
            return [one.get("hits", {}).get("hits", []) for one in answers]

        starts = range(0, len(bodies), _SEARCHES_PER_REQUEST)
        if len(starts) == 1:
            yield from send(0)
            return
        with ThreadPoolExecutor(threads) as pool, progress("queries", len(bodies)) as report:
            for start, found in zip(starts, pool.map(send, starts), strict=True):
                yield from found
                report(start + len(found))

    def sources(self, query: dict[str, Any] = EVERYTHING) -> Iterator[tuple[str, dict[str, Any]]]:
        """The id and `_source` of every matching document, as of one moment."""
        body = {"query": query, "size": _SCROLL_PAGE, "sort": ["_doc"]}
        answer = self.client.request("POST", self.name, "_search", body=body, scroll="10m")
        left = answer["hits"]["total"]["value"]
        try:
            while hits := self.client.whole(answer)["hits"]["hits"]:
                left -= len(hits)
                yield from ((hit["_id"], hit.get("_source", {})) for hit in hits)
                following = {"scroll": "10m", "scroll_id": answer["_scroll_id"]}
                answer = self.client.request("POST", "_search", "scroll", body=following)
        finally:
            with suppress(ServerError, KeyError):  # it expires anyway
                self.client.request(
                    "DELETE", "_search", "scroll", body={"scroll_id": answer["_scroll_id"]}
                )
        if left:
            raise ServerError(f"{self.client.label} left out {left:,} documents of {self.name!r}")

    def texts(self, source: dict[str, Any], field: str) -> list[str]:
        """The values that a text field of a document is made from."""
        found = (_values(source, path) for path in self.text_fields[field].sources)
        return [_as_text(value) for value in chain.from_iterable(found)]


def _leaves(properties: dict[str, Any], prefix: str) -> Iterator[tuple[str, str, Any]]:
    """Each field's name, its path in `_source`, and its mapping."""
    for name, mapping in properties.items():
        path = prefix + name
        if mapping.get("type") != "nested":  # whose fields belong to hidden documents
            yield from _leaves(mapping.get("properties", {}), f"{path}.")
        yield path, path, mapping
        for variant, own in mapping.get("fields", {}).items():
            yield f"{path}.{variant}", path, own


def _values(value: Any, path: str) -> Iterable[Any]:
    if isinstance(value, list):
        return chain.from_iterable(_values(item, path) for item in value)
    if not isinstance(value, dict):
        return [] if path or value is None else [value]
    return chain.from_iterable(
        _values(inner, path[len(key) + 1 :])
        for key, inner in value.items()
        if f"{path}.".startswith(f"{key}.")
    )


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
