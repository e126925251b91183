"""PDF, Word and HTML files, made by the libraries that people make them with."""

import sys
import zipfile

import pytest
from support import library

from lucene_bm25 import Index, limits
from lucene_bm25.errors import InputError, UnsupportedError
from lucene_bm25.inputs import read_corpus

frameworks = pytest.mark.frameworks


def write_pdf(path, *pages, **options):
    fonts = library("reportlab.pdfbase.cidfonts")
    library("reportlab.pdfbase.pdfmetrics").registerFont(fonts.UnicodeCIDFont("STSong-Light"))
    canvas = library("reportlab.pdfgen.canvas").Canvas(str(path), **options)
    for page in pages:
        text = canvas.beginText(50, 700)
        text.setFont("Helvetica" if page.isascii() else "STSong-Light", 12)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def write_word(path, heading, runs, cells):
    document = library("docx").Document()
    document.add_heading(heading)
    paragraph = document.add_paragraph()
    for place, run in enumerate(runs):
        paragraph.add_run(run).bold = place % 2 == 1
    for cell, text in zip(document.add_table(1, len(cells)).rows[0].cells, cells, strict=True):
        cell.text = text
    document.save(path)


@pytest.fixture
def folder(write, tmp_path):
    for reader in ("pypdfium2", "mammoth", "selectolax"):
        library(reader)
    write(
        "web/en.html",
        "<html><head><title>Tides</title><style>p {color: red}</style></head><body>"
        "<script>hidden()</script><!-- hidden --><h1>The moon</h1><p>pulls <b>o</b>ceans\n&amp; "
        '<a href="/hidden">seas</a><br>daily<table><tr><td>ebb<td>flow</table>',
    )
    write("web/zh.HTM", "<title>茶</title><p>乌<i>龙</i>茶产于福建</p><ul><li>绿茶<li>红茶</ul>")
    write_pdf(tmp_path / "en.pdf", "Heat transfer in turbu-\nlent gases", "Second page")
    write_pdf(tmp_path / "zh.pdf", "概述\n搜索引擎的排序算法依赖自然语\n言处理技术")
    write_word(tmp_path / "en.docx", "Wings", ["Super", "sonic", " lift"], ["drag", "thrust"])
    write_word(tmp_path / "zh.docx", "合同", ["违约", "责任"], ["甲方", "乙方"])
    return tmp_path


@frameworks
def test_the_text_of_each_kind(folder):
    assert {d.id: (d.title, d.text) for d in read_corpus(folder)} == {
        "en.docx": ("", "Wings\nSupersonic lift\ndrag\nthrust"),
        "en.pdf": ("", "Heat transfer in turbulent gases\n\nSecond page"),
        "web/en.html": ("Tides", "The moon\npulls oceans & seas\ndaily\nebb\nflow"),
        "web/zh.HTM": ("茶", "乌龙茶产于福建\n绿茶\n红茶"),
        "zh.docx": ("", "合同\n违约责任\n甲方\n乙方"),
        "zh.pdf": ("", "概述\n搜索引擎的排序算法依赖自然语言处理技术"),
    }


@frameworks
def test_each_file_is_found_by_its_content(folder):
    files = {
        "turbulent": "en.pdf",
        "自然语言": "zh.pdf",
        "supersonic": "en.docx",
        "违约责任": "zh.docx",
        "ocean": "web/en.html",
        "乌龙茶": "web/zh.HTM",
    }
    with Index.build(folder) as index:
        for query, name in files.items():
            assert [hit.id for hit in index.search(query)] == [name]
        assert index.search("hidden color") == []


@frameworks
def test_files_without_text_are_reported_by_name(folder, write):
    write_pdf(folder / "scan.pdf", "")
    write_pdf(folder / "locked.pdf", "Secret", encrypt="password")
    write("cut.pdf", (folder / "en.pdf").read_bytes()[:200])
    write("cut.docx", (folder / "en.docx").read_bytes()[:200])
    write("app.html", "<script>render()</script>")
    names = ["app.html", "cut.docx", "cut.pdf", "locked.pdf", "scan.pdf"]
    with pytest.warns(UserWarning) as caught:
        assert len(list(read_corpus(folder))) == 6
    for name, warning in zip(names, caught, strict=True):
        assert name in str(warning.message)
        with pytest.raises(InputError, match=name):
            list(read_corpus(folder / name))


@frameworks
def test_html_in_a_named_encoding(write):
    library("selectolax")
    path = write("a.html", '<meta charset="gbk"><p>中文'.encode("gbk"))
    assert [document.text for document in read_corpus(path, encoding="gbk")] == ["中文"]


@frameworks
def test_files_past_the_limits_are_refused(folder, write, monkeypatch):
    with pytest.raises(InputError, match=r"the nesting of .*deep\.html"):
        list(read_corpus(write("deep.html", "<div>" * 300_000)))
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000_000)
    with zipfile.ZipFile(folder / "huge.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2_000_000)
    with pytest.raises(InputError, match=r"the unpacked size of .*huge\.docx"):
        list(read_corpus(folder / "huge.docx"))


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.pdf", "pypdfium2", "files"),
        ("a.docx", "mammoth", "files"),
        ("a.html", "selectolax.lexbor", "files"),
        ("a.parquet", "pyarrow", "parquet"),
    ],
)
def test_a_missing_library_names_its_extra(name, module, extra, write, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UnsupportedError, match=f"'{extra}' extra"):
        list(read_corpus(write(name, "x").parent))
