"""TREC and CACM topic files, which are SGML with few closing tags."""

import html
import re
from collections.abc import Iterator

from .text_files import TextFile

_TOPIC = re.compile(r"<(top|topic|doc)(\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][\w-]*)(?:\s[^<>]*)?>", re.IGNORECASE)
_NUMBER = re.compile(r"""\b(?:number|num|id)\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_LABEL = re.compile(r"^(number|topic|description|narrative|summary) ?:", re.IGNORECASE)
_KEYS = {"num": "id", "docno": "id", "desc": "description", "narr": "narrative", "query": "title"}


def is_topics(file: TextFile) -> bool:
    """Whether a file holds tagged topics."""
    return any(_TOPIC.match(line.lstrip()) for line in file.head) or (
        file.opening.startswith("<") and bool(_TOPIC.search(file.opening))
    )


def topic_records(file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
    """Each topic's parts by name. The short form of the query is always "title"."""
    text = file.text()
    starts = list(_TOPIC.finditer(text))
    if not starts and text.strip():
        raise file.error(1, "found no <top>, <topic> or <DOC> element")
    line, counted = 1, 0
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        record = _parts(text[start.end() : following.start() if following else None])
        if number := _NUMBER.search(start[2] or ""):
            record["id"] = number[1]
        if not record.get("id"):
            raise file.error(line, "the topic has no number")
        # The early topics are numbered 051, while their judgments say 51.
        if start[1].lower() == "top" and record["id"].isdecimal():
            record["id"] = record["id"].lstrip("0") or "0"
        if "title" in record:
            record["query"] = record["title"]  # the default, even beside a <question>
        yield line, record


def _parts(body: str) -> dict[str, str]:
    pieces = _TAG.split(body)
    record: dict[str, str] = {}
    for closing, tag, content in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        tag = tag.lower()
        text = " ".join(
            re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), content).split()
        )
        if not closing:
            record.setdefault(_KEYS.get(tag, tag), _LABEL.sub("", text).strip())
        elif tag == "docno" and text:  # CACM's text follows the number, with no tag of its own
            record["title"] = text
    return record
