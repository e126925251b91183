"""A progress bar on a terminal, for work that takes long enough to want one."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 0.5


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count so far."""
    start = time.monotonic()
    bars: list[Any] = []

    def report(done: int) -> None:
        if not bars and time.monotonic() - start > _QUIET_SECONDS and _on_terminal():
            bars.append(stack.enter_context(_bar()))
            bars[0].add_task(what, total=total)
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield report


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    return Progress(
        BarColumn(),
        "{task.completed:,} {task.description}",
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
