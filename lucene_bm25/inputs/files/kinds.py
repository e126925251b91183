"""Which files have text, by their names."""

import re

from ..text_files import COMPRESSED

HTML = frozenset({"html", "htm", "xhtml"})
SLIDES = frozenset({"pptx", "pptm", "ppsx"})
SHEETS = frozenset({"xlsx", "xlsm", "xls", "ods"})
OFFICE = SLIDES | SHEETS | {"docx", "docm", "doc", "odt", "rtf", "epub", "ppt", "odp"}
EXTRACTED = HTML | OFFICE | {"pdf"}
MARKDOWN = frozenset({"md", "markdown", "mdx", "qmd", "rmd", "ipynb"})
# These hold records and are of no use as one text. The others in DATA may be either.
RECORDS = frozenset({"jsonl", "ndjson", "parquet", "pq"})
DATA = RECORDS | {"json", "csv", "tsv", "tab"}

_PROSE = "txt text rst adoc asciidoc org tex bib typ textile wiki log srt vtt po diff patch"
_CONFIGURATION = """
    bazel bzl cfg cmake conf config csproj cue dockerfile gradle hcl ini json5 jsonc jsonnet mk nix
    plist properties props service sln tf toml xaml xml xsd xsl xslt yaml yml
"""
_CODE = """
    ada adb ads asm astro awk bash bat c cbl cc cjs clj cljc cljs cmd cob coffee cpp cr cs cshtml
    css cts cu cuh cxx dart ejs el elm erb erl ex exs f f03 f90 f95 fish fs fsx gd gemspec glsl go
    gql graphql groovy h haml hbs hh hlsl hpp hrl hs hxx ipp j2 java jinja jl js jsp jsx ksh kt kts
    less liquid lisp lua m mjs ml mli mm mts nim pas php pl pm prisma proto ps1 psm1 pug pxd py pyi
    pyx r rake razor rb rkt rs sas sass sbt scala scm scss sh sol sql sv svelte swift tcl thrift ts
    tsx twig v vb vbs vhd vhdl vim vue wgsl zig zsh
"""
TEXT = MARKDOWN | (DATA - RECORDS) | {*f"{_PROSE} {_CONFIGURATION} {_CODE}".split()}
KNOWN = TEXT | EXTRACTED | RECORDS

ABOUT_A_FOLDER = re.compile(r"(?i)(readme|licen[cs]e|notice|copying|citation|changelog)\b")
_TEXT_NAME = re.compile(
    r"readme|licen[cs]e(-\w+)?|notice|copying|changelog|changes|authors|contributing|todo|install"
    r"|news|(gnumake|make|docker|container|jenkins|gem|rake|just|proc|vagrant)file(\.\w+)?"
)


def file_type(name: str) -> str:
    """A file's extension, in lower case and without that of a compressor; "txt" for a README."""
    name = name.rpartition("/")[2].lower()
    if name.endswith(COMPRESSED):
        name = name.rpartition(".")[0]
    stem, _, extension = name.rpartition(".")
    if extension not in KNOWN and _TEXT_NAME.fullmatch(name):
        return "txt"
    return extension if stem else ""


def is_bare(type: str) -> bool:
    """Whether a name says nothing of the content, as part-00000, deploy and pip3.12 do not."""
    return not type.strip("0123456789")
