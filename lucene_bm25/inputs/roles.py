"""Which column or key holds what, and the options that settle it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..documents import as_id
from ..errors import InputError

# For each role, the names that fill it, best first.
Roles = Mapping[str, Sequence[str]]
# What the caller chose for a role: a column or dotted key, several for the text, or "" for none.
Choice = str | Sequence[str] | None

# A record with both is a passage that also names its document, as in MS MARCO v2.
_DOCUMENT_IDS = ("pid", "passageid", "docid", "docno", "documentid", "corpusid")
_WORD = re.compile(r"[\u3040-\u9fff]|\b[^\W\d_]{2,}\b")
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


class ReadOptions(NamedTuple):
    """What the caller said about an input. None stands for nothing said."""

    encoding: str | None = None
    format: str | None = None
    columns: Sequence[str] | None = None
    named: Mapping[str, Choice] = {}  # by role
    include: Sequence[str] | None = None
    exclude: Sequence[str] | None = None

    def over(self, earlier: "ReadOptions") -> "ReadOptions":
        """These options, and the earlier ones wherever these say nothing."""
        said = {name: value for name, value in self._asdict().items() if value is not None}
        named = {role: choice for role, choice in self.named.items() if choice is not None}
        return earlier._replace(**said)._replace(named={**self.named, **earlier.named, **named})


class NoTextColumnError(InputError):
    """No column is known to be the text. `likeliest` is the one that holds the most words."""

    likeliest: str


def make_options(
    formats: Sequence[str],
    encoding: str | None,
    format: str | None,
    columns: Sequence[str] | None,
    **named: Choice,
) -> ReadOptions:
    """Checked options. Column names may come as one string, with commas between them."""
    if format is not None and format not in formats:
        raise InputError(f"format must be one of {', '.join(formats)}, not {format!r}")
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",")]
    for role, choice in named.items():
        if role == "text" and isinstance(choice, list | tuple) and choice:
            named[role] = as_strings("text_column", choice)
        elif not isinstance(choice, str | None):
            raise InputError(f"{role}_column must be a name, not {choice!r:.80}")
    return ReadOptions(encoding, format, as_strings("columns", columns), named)


def as_strings(option: str, value: object) -> list[str] | None:
    """An option that takes a list of strings, in order, or a single one."""
    if value is None or isinstance(value, str):
        return None if value is None else [value]
    if isinstance(value, Iterable) and not isinstance(value, Mapping | set | frozenset):
        items = list(value)
        if all(isinstance(item, str) for item in items):
            return items
    raise InputError(f"{option} must be a list of strings, not {value!r:.80}")


def simplified(name: object) -> str:
    """A name without the differences that do not count."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def assign(names: Iterable[Any], roles: Roles, options: ReadOptions) -> dict[str, Any]:
    """The name that fills each role, whatever its letter case, spaces and underscores.

    A role that was given a dotted key or several columns gets `Paths`.
    """
    free = list(names)
    simple = {name: simplified(name) for name in free}

    def match(wanted: str) -> Any:
        plain = simplified(wanted)
        return wanted if wanted in free else next((n for n in free if simple[n] == plain), None)

    def path(wanted: str) -> tuple[Any, ...]:
        first, *inner = wanted.split(".")
        return (match(wanted),) if match(wanted) is not None else (match(first), *inner)

    found = {}
    for role in sorted(roles, key=lambda role: not options.named.get(role)):
        chosen = options.named.get(role)
        if chosen is None:
            name = next((name for name in map(match, roles[role]) if name is not None), None)
        elif not chosen:
            continue
        elif not isinstance(chosen, str) or (name := match(chosen)) is None:
            several = re.split(r"\s*[+,]\s*", chosen) if isinstance(chosen, str) else chosen
            paths = Paths(map(path, several))
            if all(first is not None for first, *_ in paths) and (role == "text" or not paths[1:]):
                found[role] = paths
                free = [name for name in free if (name,) not in paths]
            continue
        if name is not None:
            found[role] = name
            free.remove(name)
    return found


class Paths(tuple[tuple[Any, ...], ...]):
    """The ways into a record, key by key, to values that together fill one role."""

    def values(self, record: Mapping[Any, Any]) -> list[Any]:
        """The values, in order. A list on the way gives all its items."""
        return [value for path in self for value in _reached(record, path, path)]


def _reached(value: Any, keys: tuple[Any, ...], path: tuple[Any, ...]) -> list[Any]:
    if isinstance(value, list):
        return [found for item in value for found in _reached(item, keys, path)]
    if value is None or not keys:
        return [value]
    if not isinstance(value, Mapping) or keys[0] not in value:
        raise InputError(f"there is no {'.'.join(map(str, path))!r} in this record")
    return _reached(value[keys[0]], keys[1:], path)


def role_value(record: Mapping[Any, Any], key: Any, separator: str = "\n") -> Any:
    """What a record has under a key that `assign` gave. Several texts are joined."""
    if type(key) is not Paths:
        return record.get(key)
    name = "+".join(".".join(map(str, path)) for path in key)
    return separator.join(filter(None, (cell_text(value, name) for value in key.values(record))))


def lacks(
    role: str,
    names: Iterable[Any],
    roles: Roles,
    options: ReadOptions,
    samples: Iterable[Mapping[Any, Any]] = (),
) -> InputError:
    """The error for a role that none of the names fills. `samples` are records to learn from."""
    present = f"{list(names)!r:.300}"
    if chosen := options.named.get(role):
        return InputError(f"{role}_column={chosen!r} is not among {present}")
    missing = f"no {role} (such as {', '.join(map(repr, roles[role][:3]))}) among {present}"
    if role not in options.named:
        return InputError(f"{missing}; rename the column")
    words = Counter[str]()
    for record in samples:
        _count_words(record, "", words)
    if not +words:
        return InputError(f"{missing}; name it with {role}_column=")
    likeliest = max(words, key=words.__getitem__)
    error = NoTextColumnError(f"{missing}; the likeliest is text_column={likeliest!r}")
    error.likeliest = likeliest
    return error


def _count_words(value: object, key: str, words: Counter[str]) -> None:
    if isinstance(value, str):
        if not re.match(r"\w+://|[\[{]", value):  # addresses and JSON are long, but no text
            words[key] += len(_WORD.findall(value[:10_000]))
    elif isinstance(value, Mapping) and key.count(".") < 3:
        for name, inner in value.items():
            _count_words(inner, f"{key}.{name}" if key else str(name), words)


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
