"""Writes docs/api.md from the docstrings of the public names. With --check, fails if it differs.

Signatures are taken from the source, as each Python prints evaluated annotations in its own way.
"""

import argparse
import ast
import difflib
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lucene_bm25 as lb

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
INTRODUCTION = """\
# API reference

Every name that `lucene_bm25` exports. `python scripts/api_reference.py` writes this page from the
docstrings, so change those instead."""
WIDTH = 96
# Other modules of the package call these, so they have no underscore; they are not for users.
INTERNAL = re.compile(
    r"Corpus\.(batches|chosen_columns)|ServerIndex\.as_source"
    r"|Settings\.(?!(fields|scoring|store|positions|passages|format|words|vectors|columns)$).+"
)


def reference() -> str:
    """The page's Markdown."""
    groups: dict[str, list[str]] = {"Classes": [], "Functions": [], "Errors": []}
    for name in sorted(lb.__all__, key=lambda name: (name != "Index", name.lower())):
        value = getattr(lb, name)
        if not inspect.isclass(value):
            groups["Functions"].append(name)
        else:
            groups["Errors" if issubclass(value, Exception) else "Classes"].append(name)
    blocks = [INTRODUCTION]
    for title, names in groups.items():
        blocks.append(f"{title}: " + ", ".join(f"[{name}](#{name.lower()})" for name in names))
    for title, names in groups.items():
        blocks.append(f"## {title}")
        for name in names:
            value = getattr(lb, name)
            describe = _class if inspect.isclass(value) else _function
            blocks += [f"### {name}", *describe(name, value)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def members(cls: type) -> dict[str, Any]:
    """The functions behind a class's public methods and properties, in the order of the source."""
    found: dict[str, Any] = {}
    for owner in _lineage(cls):
        for name, member in vars(owner).items():
            function = getattr(member, "fget", None) or getattr(member, "func", None) or member
            if is_public(cls, name) and inspect.isfunction(inspect.unwrap(function)):
                found.setdefault(name, inspect.unwrap(function))
    return found


def is_public(cls: type, member: str) -> bool:
    return not member.startswith("_") and not INTERNAL.fullmatch(f"{cls.__name__}.{member}")


def _lineage(cls: type) -> list[type]:
    return [owner for owner in cls.__mro__ if owner.__module__.startswith(lb.__name__)]


def _class(name: str, cls: type) -> Iterator[str]:
    bases = [
        base.__name__
        for base in cls.__bases__
        if base is not object
        and (base.__name__ in lb.__all__ or base.__module__ in ("builtins", "collections.abc"))
    ]
    lines = [f"class {name}({', '.join(bases)})" if bases else f"class {name}"]
    own = (vars(owner).get("__init__") for owner in _lineage(cls))
    constructor = next(filter(inspect.isfunction, own), None)
    if constructor and constructor.__code__.co_filename.endswith(".py"):  # else a dataclass's
        if _docstring(constructor) or _takes_only_public_types(constructor):
            lines = [_signature(name, _definitions(constructor)[-1], has_result=False)]
    else:
        constructor = None
        lines += [f"    {field}" for field in _fields(cls)]
    yield _code(lines)
    yield _docstring(cls)
    yield _docstring(constructor) if constructor else ""
    for member, function in members(cls).items():
        yield f"#### {name}.{member}"
        yield from _function(f"{name}.{member}", function)


def _takes_only_public_types(constructor: Any) -> bool:
    """False for a class that users get from another call, such as `Index`."""
    return not any(
        inspect.isclass(type) and _lineage(type) and type.__name__ not in lb.__all__
        for type in constructor.__annotations__.values()
    )


def _fields(cls: type) -> Iterator[str]:
    fields = {
        ast.unparse(node.target): _source(node)
        for owner in reversed(_lineage(cls))
        for node in _definitions(owner)[-1].body
        if isinstance(node, ast.AnnAssign) and "ClassVar" not in ast.unparse(node.annotation)
    }
    return (field for name, field in fields.items() if is_public(cls, name))


def _function(name: str, function: Any) -> Iterator[str]:
    *overloads, last = _definitions(function)
    yield _code([_signature(name, node) for node in overloads or [last]])
    yield _docstring(function)


def _signature(name: str, node: ast.FunctionDef, has_result: bool = True) -> str:
    result = _source(node.returns) if node.returns and has_result else ""
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return f"{name}: {result}"
    parameters = [*_parameters(node.args)]
    ending = f") -> {result}" if result else ")"
    if len(line := f"{name}({', '.join(parameters)}{ending}") <= WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {parameter}," for parameter in parameters), ending])


def _parameters(arguments: ast.arguments) -> Iterator[str]:
    def one(argument: ast.arg, default: ast.expr | None = None) -> str:
        return _source(argument) + (f" = {_source(default)}" if default else "")

    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for argument, default in zip(positional, defaults, strict=True):
        if argument.arg not in ("self", "cls"):
            yield one(argument, default)
    if arguments.vararg or arguments.kwonlyargs:
        yield "*" + (one(arguments.vararg) if arguments.vararg else "")
    yield from map(one, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        yield f"**{one(arguments.kwarg)}"


def _source(node: ast.AST) -> str:
    return ast.unparse(node).replace("'", '"')


def _docstring(value: Any) -> str:
    """Lines such as "where: a filter" become a list, and examples after >>> become code."""
    text = ast.get_docstring(_definitions(value)[-1]) or ""
    text = re.sub(r"(?m)(?<=\n\n)[a-z_]+: .*(\n.+)*", _as_list, text)
    return re.sub(r"(?m)^>>> .*(\n.+)*", lambda example: _code([example[0]]), text)


def _as_list(paragraph: re.Match[str]) -> str:
    return re.sub(r"(?m)^([a-z_]+): ", r"- `\1`: ", paragraph[0])


def _code(lines: list[str]) -> str:
    return "\n".join(["```py", *lines, "```"])  # tests/test_manual.py runs "python" blocks


def _definitions(value: Any) -> list[Any]:
    """The node that defines a class or a function, after those of its overloads."""
    nodes = [_module(value.__module__)]
    for name in value.__qualname__.split("."):
        nodes = [node for node in nodes[-1].body if getattr(node, "name", None) == name]
    return nodes


@cache
def _module(name: str) -> Any:
    """Its tree, in which a default that names a number is that number."""
    module = sys.modules[name]
    tree = ast.parse(inspect.getsource(module))
    for node in ast.walk(tree):
        for defaults in (node.defaults, node.kw_defaults) if type(node) is ast.arguments else ():
            for at, default in enumerate(defaults):
                value = vars(module).get(default.id) if isinstance(default, ast.Name) else None
                if isinstance(value, int | float):
                    defaults[at] = ast.Constant(value)
    return tree


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and show what differs")
    is_check, text = parser.parse_args(arguments).check, reference()
    if not is_check:
        PAGE.write_text(text, "utf-8", newline="\n")
    elif (written := PAGE.read_text("utf-8") if PAGE.exists() else "") != text:
        lines = difflib.unified_diff(written.splitlines(), text.splitlines(), lineterm="", n=1)
        sys.exit("\n".join([*lines, "docs/api.md is out of date; run scripts/api_reference.py"]))


if __name__ == "__main__":
    main()
