"""The Lucene chains of an analyzer, for the engine and for a server."""

from copy import deepcopy
from typing import Any

from ..errors import InputError, UnsupportedError
from . import chinese, mixed, names
from .definitions import Definition
from .description import Description
from .server_settings import SUFFIXES, SettingsWriter


def is_mixed(analyzer: Description) -> bool:
    """Whether it is today's default, with whatever options, and not that of format 1."""
    return analyzer.name == "mixed" and analyzer.version == mixed.VERSION


def is_one_chain(analyzer: Description) -> bool:
    """Whether one Lucene analyzer does all its work, for documents and queries."""
    is_lucenes = analyzer.name == "chain" or analyzer.name in names.BUILT_IN
    return is_lucenes and not (analyzer.adds_tokens or analyzer.search or analyzer.quote)


def obstacle(analyzer: Description) -> str | None:
    """What keeps a server from running it."""
    if analyzer.name in names.CUT_IN_PYTHON:
        return "its tokens are made in Python"
    if analyzer.name == "mixed" and not is_mixed(analyzer):
        return "it is the default of format 1; rebuild the index to get today's"
    if analyzer.adds_tokens:
        return "user_words, synonyms, codes, ngrams and jieba_words add tokens that only we make"
    if analyzer.name == "mixed" and any(map(chinese.has_cjk, analyzer.stopwords or ())):
        return "its Chinese stop words need jieba"
    return None


def needs_plugin(analyzer: Description) -> bool:
    """Whether it has a part of analysis-kuromoji."""
    for chain in sides(analyzer).values():
        steps = [
            chain,
            chain.get("tokenizer", ""),
            *chain.get("char_filter", ()),
            *chain.get("filter", ()),
        ]
        kinds = [step if isinstance(step, str) else step["type"] for step in steps]
        if any(kind.startswith(("kuromoji", "ja_stop")) for kind in kinds):
            return True
    return False


def mixed_side(analyzer: Description, side: mixed.Side) -> Definition:
    """A chain of `mixed`. The engine drops CJK stop words itself, once it knows the words."""
    return mixed.definition(
        side, [one for one in analyzer.stopwords or () if not chinese.has_cjk(one)]
    )


def indexing(analyzer: Description) -> Definition:
    """The chain for documents."""
    if analyzer.definition is not None:
        return analyzer.definition
    if is_mixed(analyzer):
        return mixed_side(analyzer, "index")
    name = analyzer.name if analyzer.name in names.BUILT_IN else "whitespace"
    stopwords = analyzer.stopwords
    if analyzer.name == "mixed":
        # Left unstemmed, "was" and "are" do not turn into the abbreviations "wa" and "ar".
        english = {"type": "english", "stem_exclusion": mixed.UNSTEMMED, "stopwords_case": True}
        return english | {"stopwords": list(map(chinese.fold, stopwords or ()))}
    if stopwords is None:
        return {"type": name}
    if name != "whitespace":
        return {"type": name, "stopwords": list(stopwords) or "_none_", "stopwords_case": True}
    stop = {"type": "stop", "stopwords": list(stopwords) or "_none_"}
    return {"type": "custom", "char_filter": [], "tokenizer": "whitespace", "filter": [stop]}


def sides(analyzer: Description) -> dict[str, Definition]:
    """The chains that differ, by a mapping's keys for them."""
    if is_mixed(analyzer):
        chosen: tuple[mixed.Side, ...] = ("index", "search", "quote")
        return {key: mixed_side(analyzer, side) for key, side in zip(SUFFIXES, chosen, strict=True)}
    given = zip(SUFFIXES, (analyzer, analyzer.search, analyzer.quote), strict=True)
    return {key: indexing(side) for key, side in given if side}


def settings(analyzer: Description, name: str) -> dict[str, Any]:
    """See `Analyzer.to_settings`."""
    writer = SettingsWriter(name)
    for key, chain in _server_sides(analyzer, name).items():
        writer.add(
            name + SUFFIXES[key],
            mixed.spelled_out(chain) if is_mixed(analyzer) else deepcopy(chain),
        )
    settings: dict[str, Any] = {"analysis": writer.analysis, **writer.limits}
    if not analyzer.discount_overlaps:
        settings["similarity"] = {name: {"type": "BM25", "discount_overlaps": False}}
    return settings


def mapping(analyzer: Description, name: str) -> dict[str, Any]:
    """See `Analyzer.to_mapping`."""
    named = {key: name + SUFFIXES[key] for key in _server_sides(analyzer, name)}
    if "search_quote_analyzer" in named:
        named.setdefault("search_analyzer", name)  # a server takes none without the other
    has_similarity = not analyzer.discount_overlaps and name != "default"
    return {"type": "text", **named, **({"similarity": name} if has_similarity else {})}


def _server_sides(analyzer: Description, name: str) -> dict[str, Definition]:
    if not isinstance(name, str) or not name or name.startswith("_") or {*name} & {*"., "}:
        raise InputError(f"a server cannot name an analyzer {name!r}")
    if why := obstacle(analyzer):
        raise UnsupportedError(f"no server can run this {analyzer.name} analyzer: {why}")
    return sides(analyzer)
