"""Any index or alias on a server: its mapping, its scoring, and requests that only read it."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple, Self

from ..analysis import Tokenizer
from ..errors import IndexNotFoundError, ServerError, UnsupportedError
from ..mapping import ServerMapping
from ..progress import progress
from ..scoring import Scoring
from .addresses import checked_name
from .client import OPENSEARCH_MARK, Client, RefusalError, native_scoring
from .layout import Layout

EVERYTHING: dict[str, Any] = {"match_all": {}}
_SEARCHES_PER_REQUEST = 32
_SCROLL_PAGE = 1000
_SETTINGS_KEPT = ("analysis", "similarity", "query", "max_ngram_diff", "max_shingle_diff")
# Never for an answer with a `_source`, whose empty values the filter would drop.
_LEAN_ANSWER = ",".join(
    f"responses.{part}"
    for part in (
        *("status", "error", "timed_out", "terminated_early", "_shards"),
        *("hits.hits._id", "hits.hits._score", "hits.hits.sort"),
    )
)


class Arithmetic(NamedTuple):
    """All that tells one of Lucene's BM25 scorings from another."""

    has_factor: bool
    parameters: tuple[float, ...]

    @classmethod
    def of(cls, scoring: Scoring) -> Self:
        """With k1 and b as Lucene holds them."""
        return cls(scoring.name == "elasticsearch", tuple(array("f", [scoring.k1, scoring.b])))


class Part(NamedTuple):
    """One of the indexes that a name stands for."""

    name: str
    shards: int
    definition: ServerMapping


class Described:
    """An index or alias on a server, as it was on connecting.

    `settings` and `mapping` are those of its first index, and `definition` joins those of all.
    """

    def __init__(self, client: Client, name: str, tokenizer: Tokenizer | None = None) -> None:
        self.client, self.name = client, checked_name(name)
        try:
            found = client.request("GET", name)
        except RefusalError as error:
            if error.kind != "index_not_found_exception":
                raise
            found = {}
        if not found:
            raise IndexNotFoundError(f"{client.label} has no index {name!r}")
        self.parts = [_part(own, found[own]) for own in sorted(found)]
        first = found[self.parts[0].name]
        self.settings, self.mapping = first["settings"]["index"], first["mappings"]
        self.shards = sum(part.shards for part in self.parts)
        self.is_filtered = any(
            index.get("aliases", {}).get(name, {}).keys() & {"filter", "search_routing"}
            for index in found.values()
        )
        self.definition = reduce(_joined, (part.definition for part in self.parts))
        self.layout = Layout.from_mapping(self.mapping, tokenizer)

    def scoring(self, field: str) -> Scoring | None:
        """How a text field is scored, or None if not by BM25."""
        try:
            similarity = self.definition.similarity(self.definition.fields[field])
        except UnsupportedError:
            return None
        return Scoring(similarity.name, *similarity.parameters) if similarity.is_bm25 else None

    def count(self, query: dict[str, Any]) -> int:
        """How many documents match."""
        answer = self.client.request("POST", self.name, "_count", body={"query": query})
        return int(self.client.whole(answer)["count"])

    def search(
        self,
        bodies: Sequence[dict[str, Any]],
        *,
        dfs: bool,
        lean: bool = False,
        threads: int = 1,
        preference: str | None = None,
    ) -> Iterator[list[Any]]:
        """The hits of each search. `dfs` scores with the statistics of all shards together.

        A `lean` hit has only its id, score and sort values.
        """
        header = {"search_type": "dfs_query_then_fetch" if dfs else "query_then_fetch"}
        header |= {"preference": preference} if preference else {}
        parameters = {"filter_path": _LEAN_ANSWER} if lean else {}

        def send(start: int) -> list[list[Any]]:
            chunk = bodies[start : start + _SEARCHES_PER_REQUEST]
            whole = [{"track_total_hits": False} | body for body in chunk]
            answers = self.client.multi_search(self.name, header, whole, **parameters)
            return [answer.get("hits", {}).get("hits", []) for answer in answers]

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

    def sources_of(self, ids: Iterable[str] | None) -> Iterator[tuple[str, dict[str, Any]]]:
        """Those of the documents with these ids, or of all."""
        if ids is None:
            yield from self.sources()
        rest = iter(ids or ())
        while some := list(islice(rest, _SCROLL_PAGE)):
            yield from self.sources({"ids": {"values": some}})


def _part(name: str, index: Mapping[str, Any]) -> Part:
    settings = index["settings"]["index"]
    definition = ServerMapping(
        {key: settings[key] for key in _SETTINGS_KEPT if key in settings},
        index["mappings"],
        native_scoring(settings),
        is_elasticsearch=int(settings["version"]["created"]) < OPENSEARCH_MARK,
    )
    return Part(name, int(settings["number_of_shards"]), definition)


def _joined(first: ServerMapping, second: ServerMapping) -> ServerMapping:
    """Where they disagree, the first wins."""

    def merged(ours: Any, theirs: Any) -> Any:
        if not (isinstance(ours, dict) and isinstance(theirs, dict)) or _is_leaf(ours):
            return ours
        return theirs | {key: merged(value, theirs.get(key)) for key, value in ours.items()}

    settings = merged(first.settings, second.settings)
    mappings = merged(first.mappings, second.mappings)
    return ServerMapping(settings, mappings, first.scoring, first.is_elasticsearch)


def _is_leaf(definition: dict[str, Any]) -> bool:
    return isinstance(definition.get("type"), str) and "properties" not in definition
