"""A copy of a server's index goes back to a server as it was: the same names, types and sources."""

from copy import deepcopy
from functools import partial
from typing import Any

from ..documents import Document
from ..errors import UnsupportedError
from ..mapping import ServerMapping
from ..servers.layout import META_KEY
from ..storage.settings import Settings
from .additions import with_additions
from .bulk import Form
from .definition import add_analysis
from .options import ExportOptions
from .pages import encode


def form_of_copy(settings: Settings, mapping: ServerMapping, options: ExportOptions) -> Form:
    """The original's definition, with whatever analyzer or scoring the user chose instead."""

    def sources(documents: list[Document]) -> list[bytes]:
        return [encode(mapping.source(document)) for document in documents]

    fields = {name: mapping.by_local_name[name] for name in settings.fields}
    # Only these keep the frequencies that a server's term vectors and totals are made of.
    compared = [
        name
        for name, field in fields.items()
        if field.type == "text"
        and not field.parent
        and field.options.get("index_options") != "docs"
    ]
    names = {name: field.name for name, field in fields.items()}
    return Form(names, compared, partial(_definition, settings, mapping, options), sources)


def _definition(
    settings: Settings, mapping: ServerMapping, options: ExportOptions, native: str | None
) -> dict[str, Any]:
    index, mappings = deepcopy(mapping.settings), deepcopy(mapping.mappings)
    similarities = index.setdefault("similarity", {})
    similarities.setdefault("default", {"type": "BM25"})
    for own in similarities.values():
        if own["type"] not in ("BM25", "LegacyBM25"):
            continue
        if options.scoring != mapping.default_scoring:
            own.update(options.similarity(native))
        else:
            has_factor = own["type"] == "LegacyBM25" or mapping.scoring == "elasticsearch"
            own["type"] = "LegacyBM25" if has_factor and native == "lucene" else "BM25"
    for number, (name, analyzer) in enumerate(settings.fields.items()):
        field = mapping.by_local_name[name]
        if not _is_original(settings, mapping, name):
            label = f"{META_KEY}_{number}"
            similarity = options.similarity(native)
            similarities[label] = similarity | {"discount_overlaps": analyzer.discount_overlaps}
            chosen = add_analysis(analyzer, label, index) | {"similarity": label}
            _mapping_of(mappings, field.name).update(chosen, type=field.type)
    return with_additions({"settings": {"index": index}, "mappings": mappings}, options)


def _is_original(settings: Settings, mapping: ServerMapping, name: str) -> bool:
    try:
        return settings.fields[name] == mapping.analyzer(mapping.by_local_name[name])
    except UnsupportedError:  # which is why another was chosen
        return False


def _mapping_of(parent: dict[str, Any], name: str) -> dict[str, Any]:
    """A field's own mapping, through objects and multi-fields."""
    inside: dict[str, dict[str, Any]] = parent.get("properties", {}) | parent.get("fields", {})
    if name in inside:
        return inside[name]
    first = next(key for key in inside if name.startswith(f"{key}."))
    return _mapping_of(inside[first], name.removeprefix(f"{first}."))
