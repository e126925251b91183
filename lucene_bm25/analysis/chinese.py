"""The Python half of `mixed`: folds width and script, and has jieba's dictionary cut Han runs."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

# What jieba itself segments. There rjieba, its Rust port, agrees with it and is 20 times as fast.
_HAN_RUN = "[\u4e00-\u9fd5]+"
# Everything that folding changes or that CjkCutter.java takes, and a little more.
_CJK = "[\u3000-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff00-\uffef\U00016fe0-\U0003ffff]"
_compiled = cache(re.compile)  # classes this wide take milliseconds, which English is spared


@cache
def _folding() -> list[str | int]:
    """By code point, because `str.translate` is faster with a list than with a dict."""
    traditional, simplified = Path(__file__).with_name("simplified.txt").read_text("utf-8").split()
    table: list[str | int] = list(range(ord(max(traditional)) + 1))
    for code in (0x3000, *range(0xFF01, 0xFFA0)):
        table[code] = unicodedata.normalize("NFKC", chr(code))
    for original, folded in zip(traditional, simplified, strict=True):
        table[ord(original)] = folded
    return table


def has_cjk(text: str) -> bool:
    """Whether the text needs folding or segmenting."""
    return not text.isascii() and _compiled(_CJK).search(text) is not None


def fold(text: str) -> str:
    """Full-width forms become ASCII and Traditional characters Simplified, one for one."""
    return text.translate(_folding()) if has_cjk(text) else text


def prepare(text: str, check_segmenter: Callable[[], None]) -> object:
    """The text as the engine takes it: itself, or folded and with its Han words."""
    if not has_cjk(text):
        return text
    folded = fold(text)
    words = runs = " ".join(_compiled(_HAN_RUN).findall(folded))
    if runs:
        check_segmenter()
        import rjieba

        words = "|".join(rjieba.cut(runs))
    return {"text": folded, "words": words}
