"""Checks that installing needs no compiler on any platform or Python that we support.

Resolves the dependencies, the test extra and the build requirements to wheels. Needs `uv`, on the
PATH or named by the variable UV.
"""

import itertools
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PLATFORMS = [
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
PROJECT = PYPROJECT["project"]
REQUIREMENTS = {
    "install": PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"],
    "build": PYPROJECT["build-system"]["requires"],
}


def resolve(requirements: list[str], platform: str, python: str, *options: str) -> str:
    command = [os.environ.get("UV", "uv"), "pip", "compile", "-", "--no-header", "--no-annotate"]
    command += ["--no-python-downloads", "--python-platform", platform, "--python-version", python]
    command += options
    done = subprocess.run(command, input="\n".join(requirements), capture_output=True, text=True)
    if done.returncode:
        raise LookupError(done.stderr)
    return done.stdout


def fault(purpose: str, platform: str, python: str) -> str | None:
    """pip takes the newest release even if it must compile it, so those are the ones to check."""
    try:
        newest = resolve(REQUIREMENTS[purpose], platform, python).split()
        # jieba is pure Python, but is published only as source.
        needed = [pin for pin in newest if not pin.startswith("jieba==")]
        resolve(needed, platform, python, "--only-binary", ":all:")
    except LookupError as error:
        return f"To {purpose} on {platform}, Python {python}:\n{error}"
    return None


if __name__ == "__main__":
    cases = list(itertools.product(REQUIREMENTS, PLATFORMS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        faults = list(filter(None, pool.map(lambda case: fault(*case), cases)))
    print(*faults, f"{len(cases) - len(faults)} of {len(cases)} resolve to wheels", sep="\n")
    sys.exit(bool(faults))
