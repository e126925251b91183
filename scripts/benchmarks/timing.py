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


def steady(work: Callable[[Sequence[T]], Any], items: Sequence[T], seconds: float) -> float:
    """Items per second over the later half of as many whole passes as fit, at least one."""
    times: list[float] = []
    total = 0.0
    while not times or total + times[-1] <= seconds:
        started = time.perf_counter()
        work(items)
        times.append(time.perf_counter() - started)
        total += times[-1]
    later = times[len(times) // 2 :]
    return len(items) * len(later) / sum(later)


def warm(
    work: Callable[[Sequence[T]], Any], items: Sequence[T], seconds: float
) -> tuple[float, int]:
    """The steady rate on as many items as one pass gets through in half the time, and how many."""
    _, done = one_pass(work, items, seconds / 2)
    return steady(work, items[:done], seconds), done
