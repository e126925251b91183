"""Each way of installing, in a new environment with no Java, outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

pytestmark = pytest.mark.slow


def run(*command, cwd, path=""):
    environment = {k: v for k, v in os.environ.items() if k not in ("JAVA_HOME", "PYTHONPATH")}
    done = subprocess.run(
        command, cwd=cwd, env=environment | {"PATH": str(path)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


def test_the_wheel_is_pure_and_holds_the_jars_and_notices(distributions):
    assert distributions["wheel"].name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(distributions["wheel"]) as wheel:
        names = {name.rpartition("/")[2] for name in wheel.namelist()}
    assert {"engine.jar", "lucene-core-10.3.2.jar", "simplified.txt", "LICENSE", "NOTICE"} <= names


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_it_installs_small_and_does_the_main_job(kind, distributions, tmp_path):
    tools, venv, examples = tmp_path / "tools", tmp_path / "venv", ROOT / "examples"
    tools.mkdir()
    (tools / "git").symlink_to(run("which", "git", cwd=tmp_path, path=os.environ["PATH"]).strip())
    run(sys.executable, "-m", "venv", venv, cwd=tmp_path)
    source = distributions.get(kind, f"git+{ROOT.as_uri()}")
    run(venv / "bin" / "pip", "install", source, cwd=tmp_path, path=tools)
    megabytes = sum(file.lstat().st_size for file in venv.rglob("*") if file.is_file()) / 1e6
    print(f"{kind}: {megabytes:.0f} MB")
    assert megabytes < 300
    command = venv / "bin" / "lucene-bm25"
    run(command, "index", "ix", examples / "corpus.jsonl", cwd=tmp_path)
    run(command, "run", "ix", examples / "queries.tsv", "-o", "run.txt", cwd=tmp_path)
    assert "1.0000" in run(
        command, "eval", "run.txt", examples / "qrels.txt", "-m", "P@1", cwd=tmp_path
    )
