"""What tests need from outside the repository."""

import importlib
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("LUCENE_BM25_TEST_DATA", ROOT.parent / "shared" / "data"))


def missing(what):
    """Skips the test on a developer's machine and fails it in CI, which must have everything."""
    if os.environ.get("CI"):
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}")


def data(name):
    """The path of a public collection or sample."""
    if not (DATA / name).exists():
        missing(DATA / name)
    return DATA / name


def library(name):
    """An optional library or peer."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return missing(name)
