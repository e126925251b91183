"""The `baselines` suite of scripts/bench on tiny inputs: that its engines agree, never a time."""

import json
import subprocess
import sys

import pytest
from support import ROOT, data, library

pytestmark = pytest.mark.frameworks


def test_the_drop_in_agrees_and_a_run_is_read(tmp_path):
    library("rank_bm25")
    options = ["--documents", "200", "--seconds", "0.01", "--json", tmp_path / "report.json"]
    command = [sys.executable, ROOT / "scripts" / "bench", "baselines", data("cacm"), *options]
    done = subprocess.run([*command, "--rows", "rank_bm25", "run"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    rows = json.loads((tmp_path / "report.json").read_text())["rows"]
    assert rows["get_top_n, queries/s"]["ratio"][1] == "rank_bm25"
    assert rows["run file, lines"]["values"]["ours"] > 1000
