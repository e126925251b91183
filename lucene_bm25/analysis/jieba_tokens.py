"""The `jieba` analyzer: jieba's own tokens, from a private copy of jieba."""

import importlib.util
import io
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..workers import can_start_workers, worker_pool
from .located import Located

_PRIVATE_NAME = "_lucene_bm25_jieba"
# Below this many characters, starting workers takes longer than cutting them here.
_WORTH_WORKERS = 150_000
_importing = threading.Lock()


class Recipe(NamedTuple):
    """All that decides the tokens."""

    dictionary_lines: tuple[str, ...]
    search_mode: bool
    hmm: bool


def _private_jieba() -> Any:
    """jieba keeps deleted words in a module global, so even its Tokenizers affect each other."""
    origin = getattr(importlib.util.find_spec("jieba"), "origin", None)
    spec: Any = importlib.util.spec_from_file_location(_PRIVATE_NAME, origin)
    with _importing, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # invalid escapes and pkg_resources
        module = sys.modules[_PRIVATE_NAME] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        finally:
            for name in [name for name in list(sys.modules) if name.startswith(_PRIVATE_NAME)]:
                del sys.modules[name]
    return module


@lru_cache(maxsize=4)
def _tokenizer(dictionary_lines: tuple[str, ...]) -> Any:
    jieba = _private_jieba()
    tokenizer = jieba.Tokenizer()
    # `initialize` would log, and trust a cache file in the shared temporary folder.
    with Path(jieba.__file__).with_name("dict.txt").open("rb") as dictionary:
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(dictionary)
    tokenizer.initialized = True
    tokenizer.load_userdict(io.StringIO("\n".join(dictionary_lines)))
    return tokenizer


def cut(recipe: Recipe, texts: list[str]) -> list[Located]:
    """Each text's tokens, blanks dropped. Search mode's parts are stacked on their word."""
    tokenize = _tokenizer(recipe.dictionary_lines).tokenize
    mode = "search" if recipe.search_mode else "default"
    results = []
    for text in texts:
        tokens = [token for token in tokenize(text, mode, recipe.hmm) if token[0].strip()]
        terms, starts, ends = ([token[part] for token in tokens] for part in range(3))
        stacked, word_start = [], len(text)
        for start in reversed(starts):  # a word follows its parts
            stacked.append(start >= word_start)
            word_start = min(word_start, start)
        results.append(Located(terms=terms, starts=starts, ends=ends, stacked=stacked[::-1]))
    return results


@contextmanager
def on_all_cores(recipe: Recipe, cores: int) -> Iterator[Callable[[list[str]], list[Located]]]:
    """`cut` in worker processes."""
    pools: list[Any] = []

    def cut_in_parts(texts: list[str]) -> list[Located]:
        is_small = cores == 1 or sum(map(len, texts)) < _WORTH_WORKERS
        if not pools and (is_small or not can_start_workers()):
            return cut(recipe, texts)
        if not pools:
            pools.append(stack.enter_context(worker_pool(cores)))
        size = len(texts) // (4 * cores) + 1
        parts = [texts[start : start + size] for start in range(0, len(texts), size)]
        return list(chain.from_iterable(pools[0].map(partial(cut, recipe), parts)))

    with ExitStack() as stack:
        yield cut_in_parts
