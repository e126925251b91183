"""Checks the engine: imports go one way, it compiles against both Lucenes, and its tests pass.

Needs the engine built, and a JDK: the `java` on PATH, or the one that JAVA names. Arguments are
parts of the names of the test classes to run; with any, only those tests are run.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from build_engine import JARS, ROOT, SOURCES, compile_java, fetch, pinned

# Each package may import only those before it. The root package imports any.
LAYERS = [
    *("util", "store", "columns", "analysis", "words", "invert", "scoring", "read"),
    *("query", "dsl", "cache", "page", "search", "write", "opensearch"),
]
ENGINE = ROOT / "java" / "src" / "main" / "java" / "lucenebm25"
TESTS = ROOT / "java" / "src" / "test" / "java"
TEST_LIBRARIES = [
    ("org.apache.lucene", "lucene-test-framework", "lucene.version"),
    ("org.apache.lucene", "lucene-codecs", "lucene.version"),
    ("com.carrotsearch.randomizedtesting", "randomizedtesting-runner", "randomized.version"),
    ("junit", "junit", "junit.version"),
    ("org.hamcrest", "hamcrest", "hamcrest.version"),
]


def check_layers() -> None:
    for source in SOURCES:
        package, *below = source.relative_to(ENGINE).parts
        allowed = LAYERS[: LAYERS.index(package) + 1] if below else LAYERS
        for used in re.findall(r"\blucenebm25\.([a-z]+)\.", source.read_text(encoding="utf-8")):
            if used not in allowed:
                sys.exit(f"{source.relative_to(ROOT)} uses {used}, which is above it")


def check_newest_lucene(classes: Path) -> None:
    """Warnings are allowed here: what it deprecates may be all that the other Lucene has."""
    newest = {jar.name.rpartition("-")[0] for jar in JARS.glob("newest/*.jar")}
    others = [
        jar for jar in JARS.glob("current/*.jar") if jar.name.rpartition("-")[0] not in newest
    ]
    compile_java(SOURCES, [*JARS.glob("newest/*.jar"), *others], classes, is_strict=False)


def run_tests(classes: Path, wanted: list[str]) -> int:
    sources = sorted(TESTS.rglob("*.java"))
    libraries = [fetch(group, name, pinned(version)) for group, name, version in TEST_LIBRARIES]
    class_path = [JARS / "engine.jar", *JARS.glob("current/*.jar"), *libraries]
    compile_java(sources, class_path, classes, is_strict=False)
    names = [".".join(path.relative_to(TESTS).with_suffix("").parts) for path in sources]
    tests = [name for name in names if name.endswith("Test")]
    chosen = [name for name in tests if not wanted or any(part in name for part in wanted)]
    command = [os.environ.get("JAVA", "java"), "-ea", "--enable-native-access=ALL-UNNAMED"]
    command += [f"-Dtests.seed={os.environ.get('SEED', '1')}", f"-Djava.io.tmpdir={classes}"]
    command += ["-cp", os.pathsep.join(map(str, [classes, *class_path]))]
    return subprocess.call([*command, "org.junit.runner.JUnitCore", *chosen])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            check_layers()
            check_newest_lucene(Path(scratch, "newest"))
        sys.exit(run_tests(Path(scratch, "tests"), sys.argv[1:]))
