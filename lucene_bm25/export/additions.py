"""A user's own `settings` and `mappings`, added to ours where they leave the scores alone."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..errors import InputError, UnsupportedError
from .options import ExportOptions

# The settings that options give.
_OPTIONS = {"number_of_shards": "shards", "similarity.default": "scoring"}
# What may be added to a field of ours: nothing that changes what it matches, or how well.
_HARMLESS = (
    *("eager_global_ordinals", "fielddata", "fields", "index_phrases"),
    *("index_prefixes", "meta", "store", "term_vector"),
)
_TOP_LEVEL = (
    *("_meta", "date_detection", "dynamic", "dynamic_date_formats"),
    *("dynamic_templates", "numeric_detection", "properties", "runtime", "derived"),
)
# A snapshot's shards are written here, and know nothing of these settings or of more in these keys.
_SHAPING = ("sort.", "number_of_routing_shards", "routing_partition_size", "soft_deletes.")
_IN_SOURCE = (
    *("analyzed", "contents", "fields", "filters"),
    *("id", "metadata", "passage", "text", "title", "tokens"),
)


def flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings by their dotted keys."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _index_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix("index."): value for key, value in flat(settings)}


def with_additions(definition: dict[str, Any], options: ExportOptions) -> dict[str, Any]:
    """The body that creates an index, with its numbers of copies and all that the user adds."""
    index = _index_settings(definition["settings"]) | {"number_of_shards": options.shards}
    components = tuple(
        {".".join(key.split(".")[:3]) + "." for key in index if key.startswith("analysis.")}
    )
    for key, value in _index_settings(options.settings).items():
        option = next((name for start, name in _OPTIONS.items() if key.startswith(start)), None)
        if option and index.get(key) != value:
            raise InputError(f"the setting {key} is made by the option `{option}`")
        if key.startswith(components) and index.get(key) != value:
            raise InputError(f"the setting {key} would change an analyzer of the index")
        index[key] = value
    if options.replicas is not None:
        index["number_of_replicas"] = options.replicas
    if unknown := set(options.mappings) - set(_TOP_LEVEL):
        raise InputError(
            f"mappings take {', '.join(_TOP_LEVEL)}, not {min(unknown)!r}; put fields in properties"
        )
    ours, added = definition["mappings"], options.mappings
    mappings = ours | added | {"properties": _merged(ours.get("properties", {}), added, "")}
    if "_meta" in added:
        mappings["_meta"] = _object(added["_meta"], "_meta") | ours.get("_meta", {})
    return {"settings": {"index": _nested(index)}, "mappings": mappings}


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in sorted(settings.items()):
        level, rest = nested, key
        # A key such as `routing.allocation` may have both a value and keys below it.
        while "." in rest and isinstance(level.get(rest.partition(".")[0], {}), dict):
            parent, _, rest = rest.partition(".")
            level = level.setdefault(parent, {})
        level[rest] = value
    return nested


def _properties(mapping: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The fields directly inside a mapping. A dotted name stands for an object."""
    for name, own in _object(mapping.get("properties", {}), f"{prefix}properties").items():
        first, _, rest = name.partition(".")
        yield first, {"properties": {rest: own}} if rest else _object(own, prefix + name)


def _object(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"in mappings, {name} must be a dict, not {value!r:.80}")
    return value


def _merged(ours: Mapping[str, Any], added: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    merged = dict(ours)
    for name, theirs in _properties(added, prefix):
        own = merged.get(name, {})
        is_leaf = own.get("type", "object") not in ("object", "nested")
        for key, value in theirs.items():
            is_free = key in _HARMLESS if is_leaf else key in ("properties", "dynamic")
            if own and not is_free and own.get(key, "object" if key == "type" else None) != value:
                raise InputError(
                    f"mappings cannot change the {key} of {prefix + name!r}, which searches depend"
                    " on; add a multi-field under its `fields`"
                )
        merged[name] = own | theirs
        if "fields" in own and "fields" in theirs:
            merged[name]["fields"] = _object(theirs["fields"], "fields") | own["fields"]
        if "properties" in theirs:
            inner = _merged(own.get("properties", {}), theirs, f"{prefix}{name}.")
            merged[name]["properties"] = inner
    return merged


def retyped_keys(mappings: Mapping[str, Any], plain: Mapping[str, str]) -> list[str]:
    """The plain metadata keys that the user maps otherwise. Filters then use our own copies."""

    def changed(mapping: Mapping[str, Any], prefix: str) -> Iterable[str]:
        for name, own in _properties(mapping, prefix):
            usual = plain.get(f"{prefix}{name}".removeprefix("metadata."), "object")
            if own.get("type", usual) != usual or own.keys() - {
                *_HARMLESS,
                "type",
                "properties",
                "dynamic",
            }:
                yield f"{prefix}{name}."
            yield from changed(own, f"{prefix}{name}.")

    starts = tuple(changed(mappings, ""))
    return [key for key in plain if f"metadata.{key}.".startswith(starts)]


def check_for_snapshot(options: ExportOptions) -> None:
    """Refuse additions that only a server can apply, while it indexes the documents."""
    named = [key for key in _index_settings(options.settings) if key.startswith(_SHAPING)]
    named += [name for name, _ in _properties(options.mappings, "") if name in _IN_SOURCE]
    if options.mappings.get("dynamic", False) not in (False, "false"):
        named.append("dynamic")
    if named:
        raise UnsupportedError(
            f"the server does not index a snapshot's documents, so it cannot apply {named[0]!r} to"
            " them; export by bulk"
        )
