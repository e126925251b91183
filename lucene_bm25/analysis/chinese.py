"""Finds the Chinese words of a text for `mixed`, and folds it as `mixed` of format 1 did."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

# What jieba itself segments. There rjieba, its Rust port, agrees with it and is 20 times as fast.
_FIRST_HAN, _LAST_HAN = 0x4E00, 0x9FD5
# Everything that folding changes or that the engine takes, and a little more.
_CJK = "[\u3000-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff00-\uffef\U00016fe0-\U0003ffff]"
_compiled = cache(re.compile)  # a class this wide takes milliseconds, which English is spared


def _codes(text: str) -> Any:
    import numpy as np

    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _text(codes: Any) -> str:
    return str(codes, "utf-32-le", "surrogatepass")


@cache
def _folding() -> Any:
    """An array by code point, which folds a batch far faster than `str.translate`."""
    import numpy as np

    traditional, simplified = Path(__file__).with_name("simplified.txt").read_text("utf-8").split()
    table = np.arange(0x110000, dtype="<u4")
    for code in (0x3000, *range(0xFF01, 0xFFA0)):
        table[code] = ord(unicodedata.normalize("NFKC", chr(code)))
    table[_codes(traditional)] = _codes(simplified)
    return table


def _folded_codes(text: str) -> Any:
    return _folding().take(_codes(text))


def has_cjk(text: str) -> bool:
    """Whether the text needs folding or segmenting."""
    return not text.isascii() and _compiled(_CJK).search(text) is not None


def fold(text: str) -> str:
    """Full-width forms become ASCII and Traditional characters Simplified, one for one."""
    return _text(_folded_codes(text)) if has_cjk(text) else text


def prepare(texts: list[str], check_segmenter: Callable[[], None], folds: bool) -> Sequence[object]:
    """Each text as the engine takes it: itself, or with its Han words and, if `folds`, folded."""
    places = [at for at, text in enumerate(texts) if not text.isascii() and has_cjk(text)]
    if not places:
        return texts
    chosen = [texts[at] for at in places]
    codes = _folded_codes("\n".join([*chosen, ""]))
    ends = list(accumulate((len(text) + 1 for text in chosen), initial=-1))[1:]
    folded, words = _text(codes), _han_runs(codes, ends)
    if any(words):
        check_segmenter()
        from rjieba import cut

        words = ["|".join(cut(runs)) for runs in words]
    prepared: list[object] = list(texts)
    for at, text, end, its_words in zip(places, chosen, ends, words, strict=True):
        own = folded[end - len(text) : end] if folds else text
        prepared[at] = {"text": own, "words": its_words}
    return prepared


def _han_runs(codes: Any, ends: list[int]) -> list[str]:
    """For each text that ends at one of these places, its runs of Han with a space after each."""
    is_other = codes - _FIRST_HAN > _LAST_HAN - _FIRST_HAN  # unsigned, so lower codes wrap round
    runs, kept = codes.copy(), ~is_other
    runs[is_other] = ord(" ")
    kept[1:] |= ~is_other[:-1]
    runs[ends], kept[ends] = ord("\n"), True
    return _text(runs[kept]).split("\n")[:-1]
