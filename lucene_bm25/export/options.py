"""What an export is asked for, checked, and what it answers with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from .. import engine, limits
from ..errors import InputError, UnsupportedError
from ..results.rankings import checked_count
from ..scoring import Scoring, as_scoring
from ..servers.addresses import checked_name

_SHARDS = 1024  # the servers' limit


class Export(msgspec.Struct, frozen=True):
    """What an export made.

    `scoring` is the local scoring that gives the server's scores; None for `_bulk` files, whose
    server is not known. `fields` gives the server's name for each text field. Those in
    `pretokenized` hold our tokens, so their queries must be cut by us too, as `connect` does.
    """

    name: str
    documents: int
    shards: int
    scoring: Scoring | None
    fields: dict[str, str]
    pretokenized: list[str]


class ExportOptions(NamedTuple):
    """The options that `Index.export` and `build_snapshot` share. `checked_options` makes them."""

    name: str
    shards: int
    replicas: int | None
    scoring: Scoring
    pretokenize: bool
    settings: dict[str, Any]
    mappings: dict[str, Any]
    overwrite: bool
    threads: int

    def served(self, native: str | None) -> Scoring | None:
        """The scoring that a server gives, whose own BM25 we call `native`."""
        if native is None:
            return None
        name = "elasticsearch" if self.scoring.name == "elasticsearch" else native
        return Scoring(name, self.scoring.k1, self.scoring.b)

    def similarity(self, native: str | None) -> dict[str, Any]:
        """What to ask of that server. OpenSearch 3 dropped the (k1+1) factor, but still has it."""
        is_legacy = (native, self.scoring.name) == ("lucene", "elasticsearch")
        kind = "LegacyBM25" if is_legacy else "BM25"
        return {"type": kind, "k1": self.scoring.k1, "b": self.scoring.b}

    def done(self, fields: dict[str, str], documents: int, served: Scoring | None) -> Export:
        """The account of a finished export."""
        cut = list(fields) if self.pretokenize else []
        return Export(self.name, documents, self.shards, served, fields, cut)


def checked_options(
    *,
    name: str,
    shards: int,
    replicas: int | None,
    scoring: Scoring | str,
    pretokenize: bool,
    settings: Mapping[str, Any] | None,
    mappings: Mapping[str, Any] | None,
    overwrite: bool,
    threads: int | None,
) -> ExportOptions:
    """See `Index.export`."""
    limits.check("the number of shards", checked_count("shards", shards), _SHARDS)
    scoring = as_scoring(scoring)
    if not scoring.is_lucene or scoring.k3 is not None:
        lacking = "k3" if scoring.is_lucene else f"{scoring.name} scoring"
        raise UnsupportedError(f"servers have no {lacking}; export with scoring='lucene'")
    return ExportOptions(
        checked_name(name),
        int(shards),
        None if replicas is None else checked_count("replicas", replicas, least=0),
        scoring,
        bool(pretokenize),
        _json_object("settings", settings),
        _json_object("mappings", mappings),
        bool(overwrite),
        engine.thread_count(threads),
    )


def _json_object(option: str, given: Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        plain = msgspec.json.encode({} if given is None else given)
        return msgspec.json.decode(plain, type=dict[str, Any])
    except (TypeError, ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{option} must be a dict of JSON values: {error}") from None


def cannot_analyze(why: str) -> UnsupportedError:
    """The error for text that a server would not cut as we do. It names both ways out."""
    return UnsupportedError(
        f"{why}. Either build the index with an analyzer that the server runs, so that any client"
        " can search and write it, or pass pretokenize=True (--pretokenize) to send our tokens,"
        " which only lb.connect can search"
    )
