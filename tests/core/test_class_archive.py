"""The archive that speeds up the JVM's start must never stand in its way."""

import shutil

import pytest
from support import posix_only, python

pytestmark = [pytest.mark.slow, posix_only]


def starts_from_archive(folder, heap=""):
    code = """
        import lucene_bm25 as lb
        assert lb.Index.build(["cat"]).search("cat")
        from jnius import autoclass
        print(autoclass("java.lang.System").getProperty("java.vm.info"))
    """
    done = python(code, env={"LUCENE_BM25_CACHE": str(folder), "LUCENE_BM25_HEAP": heap})
    assert done.stderr == ""
    return {"mixed mode\n": False, "mixed mode, sharing\n": True}[done.stdout]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache") / "new folder"
    assert [starts_from_archive(folder) for _ in range(2)] == [False, True]
    (archive,) = folder.iterdir()
    return archive


def test_it_is_made_once_and_serves_the_smallest_heap(made):
    before = made.stat().st_mtime_ns
    assert starts_from_archive(made.parent, "32m")
    assert made.stat().st_mtime_ns == before


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_one_is_removed(made, damage, tmp_path):
    content = made.read_bytes()
    half = len(content) // 2
    rest = b"" if damage == "cut short" else b"\xff" * 4096 + content[half + 4096 :]
    (tmp_path / made.name).write_bytes(content[:half] + rest)
    assert not starts_from_archive(tmp_path)
    assert not (tmp_path / made.name).exists()


def test_one_that_others_could_have_written_is_ignored(made, tmp_path):
    shutil.copy(made, tmp_path)
    tmp_path.chmod(0o777)
    assert not starts_from_archive(tmp_path)


def test_it_can_be_switched_off_and_a_folder_that_cannot_be_made_is_no_error(made):
    assert not starts_from_archive("none")
    assert not starts_from_archive(made / "below a file")
