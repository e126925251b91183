"""Pyserini's prebuilt indexes, topics and qrels, through its own downloads and cache."""

import difflib
import io
import math
import sys
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from ..errors import InputError, ServerError
from ..inputs import read_qrels
from .runtime import as_dict, calling, load


def download_index(name: str) -> Path:
    """The folder of a prebuilt BM25 index, such as "msmarco-v1-passage", for `Index.open`."""
    util = load("util")
    _check_name("BM25 index", name, util.TF_INDEX_INFO)
    with _downloading(f"the index {name!r}"):
        return Path(util.download_prebuilt_index(name, verbose=False))


def download_topics(name: str, field: str = "title") -> dict[str, str]:
    """Queries by id, such as those of "dl19-passage". TREC's also have a "description" field."""
    search = load("search._base")
    _check_name("topics", name, search.topics_mapping)
    with _downloading(f"the topics {name!r}"):
        # Pyserini's get_topics turns the id "007" into 7, which the qrels do not have.
        found = search.JTopicReader.getTopicsWithStringIds(search.topics_mapping[name])
        topics = {id: as_dict(fields) for id, fields in as_dict(found).items()}
    for id, topic in topics.items():
        if field not in topic:
            raise InputError(f"topic {id} has no {field!r}, only {', '.join(sorted(topic))}")
    in_order = sorted(topics, key=lambda id: (int(id) if id.isdecimal() else math.inf, id))
    return {id: topics[id][field] for id in in_order}


def download_qrels(name: str) -> dict[str, dict[str, int]]:
    """Relevance grades by query id and document id, such as those of "dl19-passage"."""
    search = load("search._base")
    _check_name("qrels", name, search.qrels_mapping)
    with _downloading(f"the qrels {name!r}"):
        path = search.get_qrels_file(name)
    return read_qrels(Path(path))


def _check_name(what: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        close = difflib.get_close_matches(str(name), known, n=5)
        hint = f"; the nearest are {', '.join(close)}" if close else ""
        raise InputError(f"Pyserini has no {what} named {name!r}{hint}")


@contextmanager
def _downloading(what: str) -> Iterator[None]:
    """Pyserini prints its progress, which belongs on a terminal and nowhere else."""
    shown = sys.stderr if sys.stderr and sys.stderr.isatty() else io.StringIO()
    with calling(f"download {what}", ServerError), redirect_stdout(shown), redirect_stderr(shown):
        try:
            yield
        # It asserts the size and the checksum.
        except (AssertionError, OSError, ValueError, tarfile.TarError) as error:
            raise ServerError(f"Pyserini could not download {what}: {error}") from None
