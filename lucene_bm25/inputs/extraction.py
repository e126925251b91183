"""The text of PDF, Word and HTML files, through PDFium, Mammoth and Lexbor."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from .. import limits
from ..documents import Document
from ..errors import InputError, import_extra
from .text_files import TextFile

_HTML = (".html", ".htm", ".xhtml")
EXTRACTED = (".pdf", ".docx", ".docm", ".doc", *_HTML)

_PDFIUM = threading.Lock()  # it is not safe from two threads, even on different files
_HAN = "[\u3400-\u9fff]"
# Chinese wraps in the middle of a word. A short line is more likely a heading or a cell.
_WRAPPED_HAN = rf"(?<=[^\n]{{11}}{_HAN})\n(?={_HAN})"
# Fonts share a glyph between a character and its radical or ligature, and PDFs name the wrong one.
_LOOKALIKES = "[\u2f00-\u2fd5\ufb00-\ufb06]"
_LINE_END_HYPHENS = "[\x02\ufffe\xad]"

_UNSEEN = ["head", "title", "script", "style", "template", "noscript", "iframe", "rt", "rp"]
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,details,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,label,legend,li,main,nav,ol,option,"
    "p,pre,section,summary,table,td,textarea,th,tr,ul"
)
_BREAK = "\u2029"
# HTML parsers take time in the square of the depth of elements that do not close themselves.
_CONTAINERS = r"(?i)<(/?)(?:article|aside|blockquote|center|div|dl|main|nav|ol|section|ul)[\s>]"
_HTML_DEPTH = 20_000


class NoTextError(InputError):
    """A file yields no text. In a folder, that is a warning and the other files go on."""


def extract(path: Path, id: str, encoding: str | None) -> Document:
    """One document with all the text of a file."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        title, text = "", _pdf_text(path)
    elif suffix in (".docx", ".docm"):
        title, text = _html_parts(path, _word_as_html(path))
    elif suffix == ".doc":
        raise NoTextError(f"{path} is in the old Word format; save it as .docx")
    elif re.search(r"\.(pdf|doc[xm]?)$", path.stem, re.IGNORECASE) and suffix not in _HTML:
        raise NoTextError(f"{path} is compressed; decompress it")
    else:
        with TextFile(path, encoding) as file:
            title, text = _html_parts(path, file.text())
    if not (title or text):
        raise NoTextError(f"{path} has no text" + "; a scan needs OCR first" * (suffix == ".pdf"))
    return Document(id, text, title)


def _pdf_text(path: Path) -> str:
    pdfium = import_extra("pypdfium2", "files")

    def pages() -> Iterator[str]:
        size = 0
        with closing(pdfium.PdfDocument(path)) as pdf:
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as characters:
                    text = characters.get_text_range()
                size += len(text)
                limits.check(f"the length of the text in {path}", size, limits.DOCUMENT_BYTES)
                yield text.strip()

    try:
        with _PDFIUM:
            text = "\n\n".join(filter(None, pages())).replace("\r", "")
    except (pdfium.PdfiumError, OSError) as error:
        raise NoTextError(f"{path} cannot be read as a PDF: {error}") from None
    text = re.sub(_LOOKALIKES, lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return re.sub(f"{_LINE_END_HYPHENS}|{_WRAPPED_HAN}", "", text)


def _word_as_html(path: Path) -> str:
    """HTML, because Mammoth's plain text leaves out footnotes."""
    import zipfile

    mammoth = import_extra("mammoth", "files")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist() if ".xml" in part.filename)
        limits.check(f"the unpacked size of {path}", size, limits.DOCUMENT_BYTES)
        with path.open("rb") as file:
            result = mammoth.convert_to_html(
                file, convert_image=lambda image: [], include_embedded_style_map=False
            )
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in whichever parser meets the damage
        raise NoTextError(f"{path} cannot be read as a Word file: {error}") from None
    return re.sub(r' <a href="#(?:foot|end)note-ref-\d+">↑</a>', "", result.value)


def _html_parts(path: Path, html: str) -> tuple[str, str]:
    """The title, and the visible text with a line for each block."""
    steps = (-1 if slash else 1 for slash in re.findall(_CONTAINERS, html))
    limits.check(f"the nesting of {path}", max(accumulate(steps), default=0), _HTML_DEPTH)
    tree = import_extra("selectolax.lexbor", "files").LexborHTMLParser(html)
    heading = tree.css_first("head > title")
    title = " ".join(heading.text().split()) if heading else ""
    tree.strip_tags(_UNSEEN)
    for block in tree.css(_BLOCKS):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    lines = (" ".join(line.split()) for line in tree.root.text().split(_BREAK))
    return title, "\n".join(filter(None, lines))
