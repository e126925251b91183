"""The values of a JSON file, however they are laid out, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, repeat
from typing import Any

from .. import limits
from .text_files import TextFile

_SPACE = re.compile(r"[\s\ufeff]*")
_OPENING = r'(\[\s*)?\{\s*["}]|(\[\s*){1,2}"(\\.|[^"\\])*"\s*[,\]]|\[\s*\]\s*$'
_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?')
_STRETCH = re.compile(rf'(?:[^"]{{1,100}}+|{_STRING.pattern}){{1,1000}}+')  # never ends in a string
_DEPTH_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_LONGEST_WORD = 16  # an error this near the end of the text may be a number or escape cut short


def is_json(file: TextFile) -> bool:
    """Whether a file opens with an object, or a list of objects or strings."""
    return bool(re.match(_OPENING, file.opening))


def json_values(
    file: TextFile, blocks: Iterable[bytes] | None = None, line: int = 1
) -> Iterator[tuple[int, Any]]:
    """Streams JSON Lines, indented objects one after another, or the items of one array.

    `blocks` and `line` continue a file of which the first lines have been read.
    """
    scanner = _Scanner(file, file.decode(blocks or file.blocks(), line), line)
    if line > 1 or scanner.peek() != "[" or _is_token_lines(file):
        while scanner.peek():
            yield scanner.line, scanner.value()
            scanner.skip(",")
        return
    while scanner.skip("["):
        while not scanner.skip("]"):
            if not scanner.peek():
                raise file.error(scanner.line, "the file ends before its array does")
            yield scanner.line, scanner.value()
            scanner.skip(",")
    if scanner.peek():
        raise file.error(scanner.line, "not valid JSON: text follows the end of the array")


def _is_token_lines(file: TextFile) -> bool:
    """Whether each line is an array of strings, and so one item."""
    lines = [line.strip() for line in file.head if line.strip()]
    return len(lines) > 1 and all(re.match(r'\[\s*["\]]', line) for line in lines)


class _Scanner:
    """A window on the text that holds at least the value being read."""

    def __init__(self, file: TextFile, texts: Iterator[str], line: int) -> None:
        self._file, self._texts, self.line = file, texts, line
        self._text, self._position = "", 0
        # Python and pandas write NaN for a gap.
        self._decoder = json.JSONDecoder(
            parse_constant=lambda word: None if word == "NaN" else float(word)
        )

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._position)
            self._advance(space.end() if space else self._position)
            if self._position < len(self._text) or not self._extend():
                return self._text[self._position : self._position + 1]

    def skip(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def value(self) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                near_end = len(error.doc) - error.pos < _LONGEST_WORD
                if (near_end or error.msg.startswith("Unterminated")) and self._extend():
                    continue
                raise self._file.error(self.line, self._describe(error)) from None
            except RecursionError:
                cause = f"JSON is nested too deeply; the limit is {limits.METADATA_DEPTH} levels"
                raise self._file.error(self.line, cause) from None
            except ValueError:
                raise self._file.error(self.line, "a number has too many digits") from None
            self._advance(end)
            return value

    def _describe(self, error: json.JSONDecodeError) -> str:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        found = error.doc[error.pos : error.pos + 30]
        if not found.strip():
            return "not valid JSON: the file ends inside this value"
        line = self.line + error.doc.count("\n", self._position, error.pos)
        return f"not valid JSON: {cause} at {found!r}" + f" on line {line}" * (line > self.line)

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _extend(self) -> bool:
        """Doubles what is unread, so that parsing a long value again and again stays linear."""
        unread = len(self._text) - self._position
        self._file.check_size(self.line, "the JSON value", unread)
        pieces, added = [self._text[self._position :]], 0
        for text in self._texts:
            pieces.append(text)
            added += len(text)
            if added > min(unread, limits.DOCUMENT_BYTES - unread):
                break
        if added:
            self._text, self._position = "".join(pieces), 0
            if _has_too_many_values(self._text):
                cause = f"the JSON here holds more than the limit of {limits.JSON_VALUES:,} values"
                raise self._file.error(self.line, cause)
        return added > 0


def _has_too_many_values(text: str) -> bool:
    """Of the list or object that a text starts with. Parsed, `[],` takes 25 times its size."""
    if sum(map(text.count, ",[{")) <= limits.JSON_VALUES or not text.startswith(("[", "{")):
        return False
    depth = count = 0
    for stretch in _STRETCH.finditer(text):
        marks = _STRING.sub("", stretch[0])
        opened = marks.count("[") + marks.count("{")
        closed = marks.count("]") + marks.count("}")
        if closed >= depth:  # the value may end in this stretch
            steps = map(_DEPTH_STEPS.get, marks, repeat(0))
            if 0 in islice(accumulate(steps, initial=depth), 1, None):
                return False
        depth += opened - closed
        count += marks.count(",") + opened
        if count > limits.JSON_VALUES:
            return True
    return False
