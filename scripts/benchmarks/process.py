"""Runs one measurement in a process of its own."""

import os
import pickle
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

MB = 1e6


class Outcome(NamedTuple):
    """What a process returned and cost."""

    value: Any
    started: float  # by time.monotonic, which all processes share
    seconds: float  # from start to exit
    peak_mb: float  # resident memory, pages of mapped files included
    private_mb: float  # the same without mapped files, sampled


def cache_compiled_code(folder: Path) -> None:
    """Lets later processes start from bytecode, as they would after a plain `pip install`."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "python")
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "numba")


def call(function: Callable[..., Any], /, **arguments: Any) -> Outcome:
    """Calls a module-level function in a new interpreter. Arguments and result are pickled."""
    with tempfile.NamedTemporaryFile() as exchange:
        pickle.dump((function.__module__, function.__name__, arguments), exchange)
        exchange.flush()
        outcome = run([sys.executable, "-m", f"{__package__}.worker", exchange.name])
        return outcome._replace(value=pickle.loads(Path(exchange.name).read_bytes()))


def run(command: list[str | Path]) -> Outcome:
    """Runs a command. Its output is shown only if it fails, which ends the benchmark."""
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    samples, ended = [0.0], threading.Event()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started = time.monotonic()
        child = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        sampler = threading.Thread(target=_sample, args=(child.pid, samples, ended), daemon=True)
        sampler.start()
        # Waiting without reaping keeps the process's status file there for the sampler.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.monotonic() - started
        ended.set()
        sampler.join()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            shown = shlex.join(map(str, command))
            sys.exit(f"{log.read()[-4000:]}\n{shown} ended with status {child.returncode}")
    return Outcome(None, started, seconds, usage.ru_maxrss * 1024 / MB, max(samples))


def _sample(pid: int, samples: list[float], ended: threading.Event) -> None:
    while not ended.wait(0.05):
        if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            samples.append(int(found[1]) * 1024 / MB)


def folder_mb(folder: Path) -> float:
    """The size of all files under a folder."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MB


def progress(message: str) -> None:
    """Says what is being measured, apart from the table."""
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)
