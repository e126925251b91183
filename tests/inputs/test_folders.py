import io
import zipfile

import pytest

from lucene_bm25.documents import Document
from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_qrels, read_queries


def test_text_files_are_documents_named_by_their_relative_path(write, tmp_path):
    write("b.txt", b"\xef\xbb\xbfone\r\ntwo\r\n")
    write("文档/a b.MD", "# 标题\n")
    write("shard.jsonl", '{"id": "j", "text": "x"}\n')
    for clutter in [".git/config", ".DS_Store", "~$draft.docx", "__MACOSX/b.txt"]:
        write(clutter, "x")
    (tmp_path / "文档" / "loop").symlink_to(tmp_path)
    assert list(read_corpus(tmp_path)) == [
        Document("j", "x"),
        Document("b.txt", "one\ntwo"),
        Document("文档/a b.MD", "# 标题"),
    ]


def test_nothing_is_dropped_in_silence(write, tmp_path):
    write("good.txt", "x")
    write("blank.txt", " \n")
    write("photo.png", b"\x89PNG")
    write("old.doc", b"\xd0\xcf")
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    with pytest.warns(UserWarning) as caught:
        assert list(read_corpus(tmp_path)) == [Document("good.txt", "x")]
    reports = " ".join(str(warning.message) for warning in caught)
    for name in ["blank.txt has no text", "photo.png", "old.doc is in the old Word", "gone.txt"]:
        assert name in reports


def test_a_folder_with_nothing_to_read(write, tmp_path):
    with pytest.raises(InputError, match="no file of a known type"):
        list(read_corpus(tmp_path))
    write("main.py", "print()")
    with pytest.raises(InputError, match=r"only 'main\.py'.*format="):
        list(read_corpus(tmp_path))
    assert list(read_corpus(tmp_path, format="text")) == [Document("main.py", "print()")]


def test_an_undecodable_file_stops_a_folder(write, tmp_path):
    write("a.txt", "first\n中文".encode("gbk"))
    with pytest.raises(
        InputError, match=r"a\.txt, line 2: this is not utf-8.*only if all.*encoding="
    ):
        list(read_corpus(tmp_path))
    assert list(read_corpus(tmp_path, encoding="gbk")) == [Document("a.txt", "first\n中文")]


def test_a_beir_folder(write, tmp_path):
    write("corpus.jsonl", '{"_id": "d", "text": "x"}\n')
    write("queries.jsonl", '{"_id": "q", "text": "y"}\n')
    write("qrels/test.tsv", "query-id\tcorpus-id\tscore\nq\td\t1\n")
    write("qrels/train.tsv", "query-id\tcorpus-id\tscore\nt\td\t1\n")
    assert list(read_corpus(tmp_path)) == [Document("d", "x")]
    assert read_queries(tmp_path) == {"q": "y"}
    assert read_qrels(tmp_path) == {"q": {"d": 1}}


def test_a_text_file_is_one_document_unless_it_is_a_table_or_lines(write):
    prose = "Notes\n\nthe title, body, and footer\n"
    path = write("notes.txt", prose)
    assert list(read_corpus(path)) == [Document(path.as_posix(), prose.strip())]
    assert [d.text for d in read_corpus(path, format="lines")] == prose.strip().split("\n\n")
    assert list(read_corpus(write("sheet.txt", "id\ttext\n1\tx\n"))) == [Document("1", "x")]


@pytest.mark.parametrize(("name", "message"), [("a.zip", "unpack it"), ("a.xlsx", "as CSV")])
def test_archives_and_workbooks_say_what_to_do(name, message, write):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", "x")
    with pytest.raises(InputError, match=message):
        list(read_corpus(write(name, packed.getvalue())))


def test_unknown_formats(write):
    with pytest.raises(InputError, match=r"cannot tell the format .* format="):
        list(read_corpus(write("a.dat", "some words\n")))
    with pytest.raises(InputError, match="format must be one of"):
        read_corpus([], format="xml")
