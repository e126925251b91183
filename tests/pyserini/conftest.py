"""These tests need Pyserini, and some a JDK of its own for it, named by PYSERINI_JAVA_HOME."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import missing


@pytest.fixture(scope="session", autouse=True)
def _installed():
    spec = importlib.util.find_spec("pyserini")
    if spec is None or spec.origin is None:  # without it, this folder passes for the package
        missing("pyserini")


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """Runs Python with no Java in sight or, with `jdk=True`, as Pyserini's own users do."""

    def run(*arguments, jdk=False):
        environment = {name: value for name, value in os.environ.items() if "JAVA" not in name}
        environment |= {"PATH": str(tmp_path_factory.mktemp("no-programs")), "HF_HUB_OFFLINE": "1"}
        if jdk:
            home = os.environ.get("PYSERINI_JAVA_HOME", "")
            if not home or not Path(home).is_dir():
                missing("a JDK 21 or later in PYSERINI_JAVA_HOME")
            environment |= {"JAVA_HOME": home, "PATH": os.environ["PATH"]}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done

    return run
