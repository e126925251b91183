"""Sets up the two sides of a cross-check against a server."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from ..analysis import Tokenizer
from ..dsl import Dsl
from ..errors import InputError
from ..search.options import SearchOptions
from ..search.queries import Query
from ..search.searcher import Searcher
from ..servers import ServerIndex, connect
from ..servers.addresses import is_url
from ..servers.description import Described
from .local_side import LocalSide
from .pairing import Pairing
from .report import Report
from .requests import requests
from .sample import copy_of_some, fields_of
from .server import Check
from .server_side import ServerSide
from .sides import Side

SAMPLE = "sample"


class Plan(NamedTuple):
    """The arguments of `crosscheck`."""

    queries: Mapping[str, Query]
    k: int
    dfs: bool
    tolerance: float
    server_statistics: bool
    server_fields: Mapping[str, str]
    options: SearchOptions

    def side(
        self, label: str, server: Described, index: Searcher, named: Mapping[str, str]
    ) -> ServerSide:
        """A server as it is asked for what `index` would search."""
        commit = index._latest()
        pairing = Pairing(commit, server, named, self.options)
        return ServerSide(label, pairing, requests(commit, pairing, self.queries, self.options))

    def check(self, ours: Side, theirs: ServerSide) -> Check:
        """The comparison of two sides."""
        asked = {id: theirs.pairing.asked(query) for id, query in self.queries.items()}
        return Check(ours, theirs, asked, self.k, self.dfs, self.tolerance)


def against_server(index: Any, against: Any, name: str | None, plan: Plan) -> Report:
    """`index` is a local one, a server's, or "sample"."""
    with ExitStack() as stack:

        def described(target: Any, name: str | None, tokenizer: Tokenizer | None) -> Described:
            if not isinstance(target, ServerIndex):
                target = stack.enter_context(connect(target, name, tokenizer=tokenizer))
            index: Described = target._index
            return index

        if isinstance(index, Searcher):
            server = described(against, name, index._source.tokenizer)
            theirs = plan.side("the server", server, index, plan.server_fields)
            ours = LocalSide(index, plan.queries, plan.options)
            return plan.check(ours, theirs).run(plan.server_statistics)
        if not (isinstance(index, ServerIndex) or is_url(index) or index == SAMPLE):
            raise InputError(
                f"give an index, a server's URL/NAME or 'sample' to check, not {index!r:.80}"
            )
        if index == SAMPLE:
            return _sample(described(against, name, None), plan, stack)
        if plan.server_statistics or plan.options.get("where"):
            raise InputError(
                "between two servers there is no server_statistics, and a filter goes in the query"
            )
        first, second = described(index, name, None), described(against, name, None)
        fields = stack.enter_context(fields_of(first))
        ours_too = plan.side("the first server", first, fields, {})
        theirs = plan.side("the second server", second, fields, plan.server_fields)
        return plan.check(ours_too, theirs).run(server_statistics=False)


def _sample(server: Described, plan: Plan, stack: ExitStack) -> Report:
    """Copies the server's hits, and scores them with its statistics."""
    if plan.options.get("where"):
        raise InputError("with a sample, a filter goes in the query")
    names = plan.options.get("fields")
    if all(isinstance(query, Dsl) for query in plan.queries.values()):
        # Here they only say which fields to copy.
        plan = plan._replace(options={**plan.options, "fields": None})
    chosen = None if names is None else [names] if isinstance(names, str) else list(names)
    with copy_of_some(server, (), chosen) as empty:  # refuses what it can before the searches
        empty.search_many(plan.queries, 1, **plan.options)
        rankings = plan.side("", server, empty, {}).rankings(list(plan.queries), plan.k, plan.dfs)
    ids = {hit.id: None for hits in rankings.values() for hit in hits}
    sample = stack.enter_context(copy_of_some(server, ids, chosen))
    ours = LocalSide(sample, plan.queries, plan.options, is_sample=True)
    return plan.check(ours, plan.side("the server", server, sample, {})).run(True, rankings)
