"""A `Dsl` as the query of a search."""

from functools import partial
from typing import Any

from ..dsl import Dsl
from ..dsl.catalog import Catalog
from ..dsl.clauses import compiled
from ..errors import UnsupportedError
from ..mapping import ServerMapping
from ..storage.settings import Settings
from .filters import parse_where
from .options import CheckedOptions

HONOURED = ("scoring", "where", "boost", "template")


def with_mapped_boosts(query: Any, mapping: ServerMapping, options: CheckedOptions) -> Any:
    """Plain text on a field whose mapping has a `boost` is matched as the server matches it."""
    fields = {mapping.by_local_name[name].name: weight for name, weight in options.weights.items()}
    is_plain = {*HONOURED, "fields", "combine", "tie_breaker"}.issuperset(options.asked)
    if not (isinstance(query, str) and is_plain and options.combine != "combined"):
        return query
    if not options.scoring.is_lucene or all(
        "boost" not in mapping.fields[f].options for f in fields
    ):
        return query
    matches = [{"match": {name: {"query": query, "boost": own}}} for name, own in fields.items()]
    return _Plain({"dis_max": {"queries": matches, "tie_breaker": options.tie_breaker}})


class _Plain(Dsl):
    """One that already follows the options about fields."""


def prepare_dsl(query: Dsl, settings: Settings, options: CheckedOptions) -> dict[str, Any]:
    """In the form that Plan.java takes."""
    if not isinstance(query, _Plain):
        options.allow_only("the query DSL", *HONOURED)
    if not options.scoring.is_lucene or options.scoring.k3 is not None:
        raise UnsupportedError("the query DSL needs lucene, elasticsearch or pyserini scoring")
    catalog = Catalog(settings, partial(parse_where, schema=settings.metadata))
    return {"dsl": compiled(catalog, query.clause)}
