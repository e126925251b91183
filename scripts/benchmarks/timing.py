"""Passes over a list of queries, held to a time box."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def batches(items: Sequence[T], seconds: float) -> Iterator[Sequence[T]]:
    """Yields the items in a few growing batches, as many as the caller gets through in time."""
    started, done, size = time.perf_counter(), 0, 100
    while done < len(items) and size > 0:
        yield items[done : done + size]
        done += size
        spent = time.perf_counter() - started
        size = min(8 * done, int((seconds - spent) * done / spent))


def one_pass(
    work: Callable[[Sequence[T]], Any], items: Sequence[T], seconds: float
) -> tuple[float, int]:
    """Items per second, and how many items were done."""
    started, done = time.perf_counter(), 0
    for batch in batches(items, seconds):
        work(batch)
        done += len(batch)
    return done / (time.perf_counter() - started), done


def halves(items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    """One half to warm up with, and the other to measure on."""
    return items[: len(items) // 2], items[len(items) // 2 :]


def unseen(
    work: Callable[[Sequence[T]], Any], items: Sequence[T], seconds: float
) -> tuple[float, int]:
    """One pass over the second half of the items, after one over the first."""
    earlier, later = halves(items)
    one_pass(work, earlier, seconds)
    return one_pass(work, later, seconds)


def each(
    work: Callable[[T], Any],
    items: Sequence[T],
    seconds: float,
    before: Callable[[int], None] | None = None,
) -> list[float]:
    """The seconds that each item takes, for as many as fit. `before` is not timed."""
    times: list[float] = []
    total = 0.0
    for done, item in enumerate(items):
        if before:
            before(done)
        started = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - started)
        total += times[-1]
        if total > seconds:
            break
    return times


def percentile(values: Sequence[float], percent: int) -> float:
    """The value that so many in a hundred do not exceed."""
    return sorted(values)[(len(values) * percent - 1) // 100]
