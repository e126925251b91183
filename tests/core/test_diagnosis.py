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
    """Lucene itself recognizes some of these. The others end in an exception like a bug's."""
    texts = (f"w{n} cat" for n in range(3000))
    lb.Index.build(texts, tmp_path, analyzer="standard", threads=1).close()
    terms = max(tmp_path.glob("*.tim"), key=lambda file: file.stat().st_size)
    content, messages = terms.read_bytes(), []
    for byte in (0x00, 0x04, 0x08, 0x41, 0x7C, 0x80, 0xFC, 0xFF):
        terms.write_bytes(content[:100] + bytes([byte]) * (len(content) - 200) + content[-100:])
        with lb.Index.open(tmp_path, cache=False) as index:
            try:
                index.search("w1500")
            except lb.DamagedIndexError as error:
                messages.append(str(error))
    assert any("checksum" in message for message in messages), messages
