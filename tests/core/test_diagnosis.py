"""What a failure inside the engine tells a user, and a maintainer."""

import pytest
from support import python

import lucene_bm25 as lb

BUG = """
    import lucene_bm25 as lb
    lb.Index.build(["cat"])
    try:
        lb.engine.call("cache", misspelt=True)
    except lb.EngineError as error:
        print(error)
"""


def test_a_bug_is_called_one_and_names_the_switch_not_verify():
    with pytest.raises(lb.EngineError, match=r"bug in lucene-bm25.*LUCENE_BM25_DEBUG=1") as raised:
        lb.engine.call("cache", misspelt=True)
    assert "verify" not in str(raised.value)


@pytest.mark.parametrize("route", ["", "helper"])
def test_the_switch_prints_the_stack_trace_and_index_writers_log_to_stderr(route):
    done = python(BUG, env={"LUCENE_BM25_DEBUG": "1", "LUCENE_BM25_JVM": route})
    assert "\tat lucenebm25.Engine.apply(" in done.stderr
    assert "]: commit: done" in done.stderr
    assert len(done.stdout.splitlines()) == 1


def test_damage_that_trips_lucene_up_is_called_damage(tmp_path):
    lb.Index.build((f"w{n} w{n % 7} cat" for n in range(3000)), tmp_path, threads=1).close()
    terms = max(tmp_path.glob("*.tim"), key=lambda file: file.stat().st_size)
    content = terms.read_bytes()
    terms.write_bytes(content[:100] + b"\xff" * (len(content) - 200) + content[-100:])
    with lb.Index.open(tmp_path) as index, pytest.raises(lb.DamagedIndexError, match="checksum"):
        index.search("w1500")
