"""Runs as trec_eval reads them: Pyserini's score adjustment, and the lines of a run file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any, BinaryIO, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

Array: TypeAlias = NDArray[Any]

_HITS_ADJUSTED_AT_ONCE = 1 << 21
_HITS_FORMATTED_AT_ONCE = 1 << 14
_BYTES_WRITTEN_AT_ONCE = 1 << 22
_UNWRITABLE = re.compile(r"[\s\0\ud800-\udfff]")


def pyserini_scores(rankings: Iterable[Sequence[float]]) -> Iterator[Array]:
    """Each ranking's scores as Anserini's ScoreTiesAdjusterReranker leaves them."""
    for group in _groups(rankings, _HITS_ADJUSTED_AT_ONCE):
        # A score depends on the one above it, so one step takes one rank of all the queries.
        table = np.zeros((len(group), max(map(len, group))), np.float32)
        for row, scores in zip(table, group, strict=True):
            row[: len(scores)] = scores
        by_rank = np.ascontiguousarray(table.T)
        duplicates = np.zeros(len(group), np.float32)
        above = np.full(len(group), np.inf, np.float32)
        for row in by_rank:
            # Anserini rounds in double precision; the steps for ties are in float32.
            row[:] = np.floor(row.astype(np.float64) * 1e4 + 0.5) / 1e4
            duplicates = (duplicates + np.float32(1)) * (above - row <= np.float32(1e-4))
            row -= np.float32(1e-6) * duplicates
            above = row
        table[:] = by_rank.T
        yield from (row[: len(scores)] for row, scores in zip(table, group, strict=True))


def fit_columns(words: Iterable[str]) -> bool:
    """Whether each of the words can be one column of a run file."""
    text = "".join(words)
    if text.isascii():  # far quicker than the pattern
        return "\0" not in text and (not text or text.split(maxsplit=1) == [text])
    return not _UNWRITABLE.search(text)


def check_columns(what: str, words: Iterable[str]) -> None:
    """Refuse the first word that cannot be one column of a run file."""
    for word in words:
        if not word or _UNWRITABLE.search(word):
            raise InputError(
                f"a TREC run cannot hold the {what} {word!r:.80}: its columns are non-empty UTF-8"
                " text without white space or NUL"
            )


def run_lines(
    query_ids: Iterable[str],
    ids: Iterable[tuple[str, ...]],
    scores: Iterable[Sequence[float]],
    tag: str,
) -> Iterator[bytes]:
    """Each query's lines of `query Q0 id rank score tag`."""
    end = f" {tag}\n".encode()
    for query_id, hits, template in zip(query_ids, ids, _templates(scores), strict=True):
        if hits:
            start = f"{query_id} Q0 ".encode()
            yield start
            yield (template[:-1] % hits).encode().replace(b"\n", end + start)
            yield end


def write_behind(file: BinaryIO, pieces: Iterable[bytes]) -> None:
    """Has another thread write and compress, which take as long as making the lines."""
    with ThreadPoolExecutor(1) as writer:
        written, waiting, size = writer.submit(int), [], 0
        for piece in pieces:
            waiting.append(piece)
            size += len(piece)
            if size > _BYTES_WRITTEN_AT_ONCE:
                written.result()
                written, waiting, size = writer.submit(file.write, b"".join(waiting)), [], 0
        written.result()
    file.write(b"".join(waiting))


def _templates(rankings: Iterable[Sequence[float]]) -> Iterator[str]:
    """For each ranking, the lines `%s rank score`, made in NUL-padded columns and closed up."""
    for group in _groups(rankings, _HITS_FORMATTED_AT_ONCE):
        lengths = list(map(len, group))
        ranks = _ranks(1 << max(lengths).bit_length())
        scores = _decimals(np.concatenate(group, dtype=np.float64))
        lines = np.empty(
            len(scores), [("rank", ranks.dtype), ("score", scores.dtype), ("\n", "S1")]
        )
        lines["rank"] = np.concatenate([ranks[:length] for length in lengths])
        lines["score"], lines["\n"] = scores, b"\n"
        start = 0
        for length in lengths:
            yield lines[start : start + length].tobytes().translate(None, b"\0").decode()
            start += length


def _decimals(scores: Array) -> Array:
    """Scores as text that reads back the same: six places if they are enough, or nine, or all."""
    in_range = np.where((scores >= 0) & (scores < 9_999), scores, 0)
    six, nine = np.rint(in_range * 1e6), np.rint(in_range * 1e9)
    nanos = np.where(_reads_back(six / 1e6, in_range), six * 1e3, nine).astype(np.int64)
    wholes, triples, last_triples = _digit_tables()
    digits = np.empty((len(scores), 5), np.uint32)
    micros, millis, units = nanos // 10**3, nanos // 10**6, nanos // 10**9
    digits[:, 0], digits[:, 1] = wholes[units], np.array(b".", "S4").view(np.uint32)
    digits[:, 2] = triples[millis - units * 1000]
    digits[:, 3] = triples[micros - millis * 1000]
    digits[:, 4] = last_triples[nanos - micros * 1000]
    text: Array = digits.view("S20")[:, 0]
    inexact = (in_range != scores) | ~_reads_back(nanos / 1e9, in_range)
    if inexact.any():
        text = text.astype("S24")
        text[inexact] = msgspec.json.encode(scores[inexact].tolist())[1:-1].split(b",")
    return text


def _reads_back(written: Array, scores: Array) -> Array:
    same: Array = (written == scores) | (written.astype(np.float32) == scores)
    return same


@cache
def _digit_tables() -> list[Array]:
    triples = [b"%03d" % number for number in range(1000)]
    tables = [b"%d" % number for number in range(10_000)], triples, [b"", *triples[1:]]
    return [np.array(table, "S4").view(np.uint32) for table in tables]


@lru_cache(maxsize=4)
def _ranks(count: int) -> Array:
    return np.array([b"%%s %d " % rank for rank in range(1, count + 1)])


def _groups(rankings: Iterable[Sequence[float]], most: int) -> Iterator[list[Sequence[float]]]:
    """Consecutive rankings that hold about `most` hits when padded to one length."""
    group: list[Sequence[float]] = []
    longest = 1
    for scores in rankings:
        if group and (len(group) + 1) * max(longest, len(scores)) > most:
            yield group
            group, longest = [], 1
        group.append(scores)
        longest = max(longest, len(scores))
    if group:
        yield group
