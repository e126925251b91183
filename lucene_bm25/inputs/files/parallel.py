"""Reading many files, in order, with the slow kinds in worker processes."""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...documents import Document
from ...errors import Error, InputError, UnsupportedError
from ...workers import can_start_workers, usable_cores, worker_pool
from ..roles import ReadOptions
from ..text_files import UnreadableError
from . import kinds
from .listing import File
from .markup import NoTextError
from .reading import read_file

# Work is reckoned in bytes, and opening a file counts for some. Workers are slow to start.
_WORK_PER_FILE = 20_000
_WORK_PER_TASK = 400_000
_WORTH_WORKERS = 3_000_000


class Skipped(NamedTuple):
    """Why a file gave no document."""

    error: Error
    may_pass: bool  # whether the cause lies outside the file, so that another try is of use

    @property
    def is_blank(self) -> bool:
        return isinstance(self.error, NoTextError)


Outcome = Document | Skipped
Outcomes = Iterator[tuple[File, Outcome]]


def read_files(
    root: Path, files: Sequence[File], options: ReadOptions, cores: int | None
) -> Outcomes:
    """Each file with its document, or with the reason why it has none."""
    _let_the_clock_tick(files)
    cores = cores or usable_cores()
    slow = [file for file in files if kinds.file_type(file.name) in kinds.EXTRACTED]
    is_worth_it = cores > 1 and len(slow) > 1 and sum(map(_work, slow)) >= _WORTH_WORKERS
    if options.format or not is_worth_it or not can_start_workers():
        slow = []
    is_slow, extracted = set(slow), _in_workers(root, slow, options, cores)
    try:
        for file in files:
            yield file, next(extracted) if file in is_slow else _read(root, [file], options)[0]
    finally:
        extracted.close()


def _let_the_clock_tick(files: Sequence[File]) -> None:
    """An edit within the same tick as the last one would leave a file's times as they are."""
    newest = max((file.changed for file in files), default=0)
    tick = 0.02 if newest % 10**7 else 2  # FAT's and some network drives' is whole seconds
    time.sleep(min(max(tick - (time.time() - newest / 1e9), 0), tick))


def _work(file: File) -> int:
    return file.size + _WORK_PER_FILE


def _read(root: Path, files: Sequence[File], options: ReadOptions) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for file in files:
        try:
            outcomes.append(read_file(root / file.name, file.name, file.modified, options))
        except (InputError, UnsupportedError) as error:
            may_pass = isinstance(error, UnsupportedError | UnreadableError)
            outcomes.append(Skipped(type(error)(str(error)), may_pass))  # without its frames
        except MemoryError:
            raise
        except Exception as error:  # a library's own fault must not stop the other files
            cause = InputError(f"cannot read {root / file.name}: {error!r}")
            outcomes.append(Skipped(cause, True))
    return outcomes


def _tasks(files: Sequence[File]) -> Iterator[list[File]]:
    task: list[File] = []
    work = 0
    for file in files:
        task.append(file)
        work += _work(file)
        if work >= _WORK_PER_TASK:
            yield task
            task, work = [], 0
    if task:
        yield task


def _in_workers(
    root: Path, files: Sequence[File], options: ReadOptions, cores: int
) -> Generator[Outcome, None, None]:
    """After a worker's crash, files go one at a time until the one that causes it is found."""
    from concurrent.futures import BrokenExecutor

    waiting = deque(_tasks(files))
    suspects = 0
    while waiting:
        running: deque[tuple[list[File], Any]] = deque()
        try:
            with worker_pool(cores) as pool:
                while waiting or running:
                    while waiting and len(running) < (1 if suspects else 4 * cores):
                        future = pool.submit(_read, root, waiting[0], options)
                        running.append((waiting.popleft(), future))
                    yield from running[0][1].result()
                    running.popleft()
                    suspects = max(suspects - 1, 0)
        except BrokenExecutor:
            unread = [file for task, _ in running for file in task]
            if suspects and unread:
                yield Skipped(InputError(f"{root / unread[0].name} crashed its reader"), True)
                suspects = 0
            else:
                waiting.extendleft([file] for file in reversed(unread))
                suspects = len(unread)
