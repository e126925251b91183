"""The public names, and the script that describes them. CI checks docs/api.md for drift."""

import ast
import importlib.util
import inspect
import sys
import typing
from functools import cache

import pytest
from support import ROOT

import lucene_bm25 as lb

spec = importlib.util.spec_from_file_location("api_reference", ROOT / "scripts/api_reference.py")
script = importlib.util.module_from_spec(spec)
spec.loader.exec_module(script)


def test_check_fails_until_the_page_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(script, "PAGE", page := tmp_path / "api.md")
    script.main([])
    script.main(["--check"])
    text = page.read_text("utf-8")
    assert [name for name in lb.__all__ if f"\n### {name}\n" not in text] == []
    assert "```py\nIndex.compact() -> None\n```\n\nMerge deleted" in text
    assert "\nIndex.search(\n" in text  # which is inherited
    page.write_text(text.replace("Merge deleted", "Merge old"), "utf-8")
    with pytest.raises(SystemExit, match=r"\+Merge deleted"):
        script.main(["--check"])


@cache
def names_of(module):
    """With those that it imports only for type checkers."""
    names = dict(vars(sys.modules[module]))
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            for statement in node.body:
                is_ours = getattr(statement, "level", 0)
                if is_ours or not isinstance(statement, ast.Import | ast.ImportFrom):
                    exec(ast.unparse(statement), names)
    return names


def our_classes(annotation, module):
    if isinstance(annotation, str | typing.ForwardRef):
        text = getattr(annotation, "__forward_arg__", annotation)
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Name):
                yield from our_classes(names_of(module).get(node.id), module)
    elif inspect.isclass(annotation) and annotation.__module__.startswith("lucene_bm25"):
        yield annotation
    elif typing.get_origin(annotation) is not typing.Literal:
        for argument in typing.get_args(annotation):
            yield from our_classes(argument, module)


def results(value):
    """The classes that a function returns, or that a class's fields and methods do."""
    if not inspect.isclass(value):
        yield from our_classes(inspect.get_annotations(value).get("return"), value.__module__)
        return
    for function in script.members(value).values():
        yield from results(function)
    for owner in value.__mro__:
        for name, annotation in inspect.get_annotations(owner).items():
            if script.is_public(value, name) and owner.__module__.startswith("lucene_bm25"):
                yield from our_classes(annotation, owner.__module__)


def test_every_type_that_a_public_call_returns_is_exported():
    public = [getattr(lb, name) for name in lb.__all__]
    returned = {(cls, value.__name__) for value in public for cls in results(value)}
    assert {(lb.Hit, "Index"), (lb.Export, "Index"), (lb.Cause, "Report")} <= returned
    missing = [
        f"{by}: {cls.__module__}.{cls.__name__}" for cls, by in returned if cls not in public
    ]
    assert sorted(missing) == []
