"""Queries as people type them: stray quotes and signs, typos, and an unfinished last word."""

import re
import unicodedata
from typing import Literal, NamedTuple, TypeAlias

Syntax: TypeAlias = bool | Literal["lenient"]

_OPENING, _CLOSING = "“„‟«「『＂", "”“‟»」』＂"
_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# A straight quote after a letter or digit is a sign for inches or seconds, and a minus before a
# digit belongs to a number.
_OPERATOR = re.compile(
    rf"""(?:(?<!\S)(?P<sign>[+-]))?
         (?:(?<![^\W{_CJK}])["”]|[{_OPENING}])
         (?P<phrase>[^"{_OPENING}{_CLOSING}]+)["{_CLOSING}]
       | (?<!\S)(?P<word>\+\w\S*|-[^\W\d]\S*)""",
    re.VERBOSE,
)
_TYPOGRAPHIC_PHRASE = re.compile(r'\\.|"(?:\\.|[^"\\])*"|[“„‟＂]([^"“”„‟＂]*)[”“‟＂]', re.DOTALL)
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # of an emoji that JavaScript has cut
_IN_CJK = re.compile(f"[{_CJK}]")
_WORD = re.compile(r"c+|w+(?:[.']w+)*\+*")
_SIGNS: dict[str, Literal["must", "must_not"]] = {"+": "must", "-": "must_not"}


class Part(NamedTuple):
    """A phrase, or a word with a sign."""

    text: str
    is_phrase: bool
    occur: Literal["should", "must", "must_not"]


class Word(NamedTuple):
    """`text[start:end]` of a query, and how many typos it may have."""

    written: str
    start: int
    end: int
    edits: int


def lenient_parts(text: str) -> tuple[str, list[Part]]:
    """The plain text that is left, and the parts. Whatever is not clearly syntax is plain."""
    text = _HALF_A_CHARACTER.sub(" ", text)
    parts = [
        Part(match["word"][1:], False, _SIGNS[match["word"][0]])
        if match["word"]
        else Part(match["phrase"], True, _SIGNS.get(match["sign"], "should"))
        for match in _OPERATOR.finditer(text)
    ]
    return _OPERATOR.sub(" ", text), parts


def with_straight_quotes(text: str) -> str:
    """Phones and word processors turn the quotes of a phrase into typographic ones."""
    return _TYPOGRAPHIC_PHRASE.sub(lambda m: m[0] if m[1] is None else f'"{m[1]}"', text)


def words(text: str) -> list[Word]:
    """Such as `don't`, `3.14` and `C++`. A run of Chinese or Japanese is one."""
    classes = text.translate({ord(character): _class(character) for character in set(text)})
    return [
        Word(written := text[match.start() : match.end()], *match.span(), _edits(written))
        for match in _WORD.finditer(classes)
    ]


def is_unfinished(word: Word, text: str) -> bool:
    """Whether the text may go on with more of this word."""
    return text[word.end : word.end + 2] in ("", ".", "'", "’")


def is_cjk(word: str) -> bool:
    """Whether it is a run of Chinese or Japanese."""
    return bool(_IN_CJK.match(word))


def _class(character: str) -> str:
    """Python's \\w leaves out combining marks, which many scripts write their vowels with."""
    if character == "_" or unicodedata.category(character)[0] in "LMN":
        return "c" if is_cjk(character) else "w"
    return {".": ".", "'": "'", "’": "'", "+": "+", "#": "+"}.get(character, " ")


def _edits(word: str) -> int:
    """As the servers' AUTO. Another digit or Chinese character is another word, not a typo."""
    if is_cjk(word) or any(map(str.isdigit, word)):
        return 0
    length = len(unicodedata.normalize("NFC", word))
    return 0 if length < 3 else 1 if length < 6 else 2
