"""Which column or key holds what, and the options that settle it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..documents import as_id
from ..errors import InputError

# For each role, the names that fill it, best first.
Roles = Mapping[str, Sequence[str]]

_DOCUMENT_IDS = ("docid", "docno", "documentid", "corpusid", "pid", "passageid")
_QUERY_IDS = ("qid", "queryid", "topicid", "questionid")

DOCUMENT: Roles = {
    "id": ("_id", "id", *_DOCUMENT_IDS, "编号", "編號"),
    "text": (
        *("text", "contents", "content", "body", "passage", "pagecontent", "document", "abstract"),
        *("正文", "内容", "內容", "文本"),
    ),
    "title": ("title", "标题", "標題"),
}
QUERY: Roles = {
    "id": (*_QUERY_IDS, "_id", "id", "number", "num", "编号", "編號"),
    "text": (
        *("query", "question", "text", "querytext", "contents", "title"),
        *("问题", "問題", "查询", "查詢"),
    ),
}
_PAIR: Roles = {
    "query_id": (*_QUERY_IDS, "query", "topic"),
    "doc_id": (*_DOCUMENT_IDS, "did", "doc", "document", "id"),
}
JUDGMENT: Roles = {
    **_PAIR,
    "relevance": ("relevance", "rel", "label", "grade", "judgment", "judgement", "score"),
}
RANKING: Roles = {**_PAIR, "score": ("score",), "rank": ("rank",)}


class Options(NamedTuple):
    """What the caller said about an input."""

    encoding: str = "utf-8"
    format: str | None = None
    columns: Sequence[str] | None = None
    named: Mapping[str, str | None] = {}  # role -> the column chosen for it; "" for none


def make_options(
    formats: Sequence[str],
    encoding: str,
    format: str | None,
    columns: Sequence[str] | None,
    **named: str | None,
) -> Options:
    """Checked options. Column names may come as one string, with commas between them."""
    if format is not None and format not in formats:
        raise InputError(f"format must be one of {', '.join(formats)}, not {format!r}")
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",")]
    return Options(encoding, format, columns, named)


def simplified(name: object) -> str:
    """A name without the differences that do not count."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def assign(names: Iterable[Any], roles: Roles, options: Options) -> dict[str, Any]:
    """The name that fills each role, whatever its letter case, spaces and underscores."""
    free = list(names)
    simple = {name: simplified(name) for name in free}
    found = {}
    for role in sorted(roles, key=lambda role: not options.named.get(role)):
        chosen = options.named.get(role)
        if chosen == "":
            continue
        for wanted in [chosen] if chosen else roles[role]:
            plain = simplified(wanted)
            matches = [wanted] if wanted in free else [n for n in free if simple[n] == plain]
            if matches:
                found[role] = matches[0]
                free.remove(matches[0])
                break
    return found


def lacks(role: str, names: Iterable[Any], roles: Roles, options: Options) -> InputError:
    """The error for a role that none of the names fills."""
    present = f"{list(names)!r:.300}"
    if chosen := options.named.get(role):
        return InputError(f"{role}_column={chosen!r} is not among {present}")
    usual = ", ".join(map(repr, roles[role][:3]))
    fix = f"name it with {role}_column=" if role in options.named else "rename the column"
    return InputError(f"no {role} (such as {usual}) among {present}; {fix}")


def cell_id(value: object) -> str:
    """An id from a table or record, where a gap in the column may have made 12 into 12.0."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return as_id(value)


def cell_text(value: object, name: object) -> str:
    """Text from a table or record: a gap is empty, and a title such as 1984 is its digits."""
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"{name!r} must be text, not {value!r:.80}")
