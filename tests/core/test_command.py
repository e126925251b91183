import json
import os
import subprocess
import sys

import pytest
from support import ROOT, pairs

import lucene_bm25 as lb
from lucene_bm25.cli import application, main

EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-m", "lucene_bm25"]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process. Gives its output, or its error if it is to fail."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return err if status else json.loads(out) if "--json" in arguments else out

    run("index", "ix", EXAMPLES / "corpus.jsonl", "--fields", "title,text=english")
    return run


def test_search_options_mean_what_they_do_in_the_library(cli):
    found = cli(
        *("search", "ix", "heat gpu", "--json", "-k", 2, "--offset", 1, "--fields", "title=2,text"),
        *("--scoring", "elasticsearch", "--k1", 1.5, "--combine", "best", "--tie-breaker", 0.3),
        *("--where", '{"year": {"$lt": 2024}}'),
    )
    options = {"fields": {"title": 2, "text": 1}, "combine": "best", "tie_breaker": 0.3}
    options |= {"scoring": lb.Scoring("elasticsearch", k1=1.5), "where": {"year": {"$lt": 2024}}}
    expected = lb.Index.open("ix").search("heat gpu", 2, offset=1, **options)
    assert len(expected) == 2
    assert [(hit["id"], hit["score"]) for hit in found] == pairs(expected)
    assert (found[0]["rank"], found[0]["metadata"]) == (2, expected[0].metadata)
    assert cli("search", "ix", '"heat transfer"', "--syntax", "--count") == "1\n"


def test_a_life_of_changes(cli, tmp_path):
    (tmp_path / "new.csv").write_bytes("id,text\ngpu,显卡 replaced\n007,added\n".encode("gbk"))
    assert cli("add", "ix", "new.csv", "--encoding", "gbk") == "added 2 documents\n"
    assert cli("delete", "ix", "007", "nobody") == "deleted 1 document\n"
    assert cli("delete", "ix", "--where", '{"lang": "zh"}', "--json") == {"deleted": 3}
    assert cli("info", "ix", "--json")["documents"] == 5
    cli("compact", "ix")
    assert cli("info", "ix", "--json")["deleted"] == 0
    assert cli("verify", "ix") == "the index is sound\n"
    assert cli("explain", "ix", "replace", "gpu", "--json")["terms"][0]["term"] == "replac"


def test_run_writes_what_search_many_finds(cli):
    cli("run", "ix", EXAMPLES / "queries.tsv", "-o", "run.txt", "--b", 0.1)
    queries = lb.read_queries(EXAMPLES / "queries.tsv")
    assert lb.read_run("run.txt") == lb.Index.open("ix").search_many(
        queries, 1000, scoring=lb.Scoring(b=0.1)
    )
    assert "--overwrite" in cli("run", "ix", EXAMPLES / "queries.tsv", "-o", "run.txt", status=1)


def test_analyze_shows_positions_and_offsets(cli, tmp_path):
    (tmp_path / "words.txt").write_text("C++\n")
    tokens = cli("analyze", "😀 C++", "--user-words", "words.txt", "--json")
    assert tokens[-1] == {"term": "c++", "position": 1, "start": 2, "end": 5}
    assert cli("analyze", "ix", "the dogs").split() == [
        "term",
        "position",
        "start",
        "end",
        "dog",
        "1",
        "4",
        "8",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "nowhere", "a"], "no index at"),
        (["search", "ix", "a", "--where", "year>3"], "--where takes a JSON object"),
        (["search", "ix", "a", "--fields", "title=x"], "like title=2"),
        (["search", "ix", "a", "--k1", "-1"], "k1 must be"),
        (["index", "ix", EXAMPLES / "corpus.jsonl"], "pass --overwrite to replace"),
        (["delete", "ix"], "either ids or a filter"),
    ],
)
def test_an_error_is_one_line(cli, arguments, message):
    (line,) = cli(*arguments, status=1).splitlines()
    assert line.startswith("error: ")
    assert message in line


def test_every_command_has_an_example_in_its_help(cli):
    for command in application().registered_commands:
        assert f"\n  lucene-bm25 {command.name} " in cli(command.name, "--help")


def on_terminal(*arguments, feed=None):
    import pty

    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(
        [*COMMAND, *arguments], env=os.environ | {"TERM": "xterm"}, **streams
    ) as child:
        os.close(theirs)
        if feed:
            feed(child)
        child.stdin.close()
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    return shown.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux terminal")
def test_a_terminal_gets_colour_and_progress_but_never_users_control_characters(cli):
    def slowly(child):
        for _ in range(3):
            child.stdin.write(b'{"text": "some filler words"}\n' * 100_000)
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.4)

    assert "━" in on_terminal("index", "slow", "-", "--format", "jsonl", feed=slowly)
    hostile = "\x1b]0;x\x07\x9b2J\u202e"
    lb.Index.build([lb.Document(hostile, f"cat {hostile}", hostile, {hostile: 1})], "evil")
    assert "\x1b[1;31mcat\x1b[0m" in on_terminal("search", "evil", "cat")
    for arguments in (
        ["search", "evil", "cat"],
        ["search", "evil", "cat", "--json"],
        ["info", "evil"],
        ["explain", "evil", "dog", hostile],
    ):
        printed = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=True)
        assert not set(printed.stdout) & set("\x1b\x07\x9b\u202e")
        assert printed.stderr == ""
    assert cli("search", "evil", "cat", "--json")[0]["id"] == hostile


def test_output_survives_a_locale_without_chinese(cli):
    def search(*options):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.check_output(
            [*COMMAND, "search", "ix", "火锅", *options], env=environment
        )

    assert rb"\u706b\u9505" in search()
    assert "火锅" in json.loads(search("--json"))[0]["text"]


def test_messages_spell_options_as_flags(cli, tmp_path):
    (tmp_path / "new.jsonl").write_bytes('{"text": "显卡"}'.encode("gbk"))
    assert "with --encoding (such" in cli("add", "ix", "new.jsonl", status=1)
    misspelt = cli("add", "ix", EXAMPLES / "corpus.jsonl", "--id-column", "key", status=1)
    assert "--id-column 'key' is not among" in misspelt


@pytest.mark.parametrize("address", ["http://me:s3cret@host:9200/docs", "me:s3cret@host:9200/docs"])
def test_an_address_in_place_of_a_path_is_repeated_without_its_login(cli, address):
    message = cli("search", address, "heat", status=1)
    assert "host:9200" in message
    assert "s3cret" not in message
