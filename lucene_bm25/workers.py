"""Worker processes, for work that holds Python's lock."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


def usable_cores() -> int:
    """How many cores this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or os.cpu_count() or 1


def can_start_workers() -> bool:
    """The workers of a multiprocessing pool may have none of their own."""
    import multiprocessing

    return not multiprocessing.current_process().daemon


@contextmanager
def worker_pool(cores: int) -> Iterator["Executor"]:
    """loky's processes, which neither fork the JVM nor rerun the user's script."""
    import loky

    pool = loky.ProcessPoolExecutor(cores, initializer=_end_with, initargs=(os.getpid(),))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each one watches it."""

    def watch() -> None:
        import psutil

        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        except psutil.NoSuchProcess:
            pass
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
