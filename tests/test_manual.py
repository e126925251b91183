"""The examples in the README and the docs, each page in order, in a folder of its own."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, python

import lucene_bm25 as lb

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- needs: (\w+) -->\n)?```(python|sh)\n(.*?)```", re.DOTALL)


def examples(page):
    """Python blocks, and shell blocks that call the command."""
    return [
        (needs, language, code)
        for needs, language, code in BLOCK.findall(page.read_text("utf-8"))
        if needs != "network" and (language == "python" or code.startswith("lucene-bm25"))
    ]


def case(page):
    marks = {needs or "slow" for needs, _, _ in examples(page)}
    return pytest.param(page, id=page.name, marks=[getattr(pytest.mark, name) for name in marks])


@pytest.fixture
def server(request):
    if not request.node.get_closest_marker("servers"):
        yield
        return
    servers = [sys.executable, ROOT / "scripts" / "servers"]
    subprocess.run([*servers, "start", "opensearch3"], check=True)
    yield
    subprocess.run([*servers, "stop"], check=True)


@pytest.mark.parametrize("page", [case(page) for page in PAGES if examples(page)])
def test_the_examples_run(page, server, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    steps = [
        code
        if language == "python"
        else f"__import__('subprocess').run(['sh', '-ec', {code!r}], check=True)"
        for _, language, code in examples(page)
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    python("\n".join(steps), env={"PATH": path}, timeout=600)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_has_a_docstring():
    public = {name: getattr(lb, name) for name in lb.__all__}
    for name, owner in list(public.items()):
        for attribute, member in inspect.getmembers(owner) if inspect.isclass(owner) else ():
            if not attribute.startswith("_") and (
                inspect.isroutine(member) or isinstance(member, property)
            ):
                public[f"{name}.{attribute}"] = member
    assert [name for name, value in public.items() if not value.__doc__] == []
