"""Completes and corrects what is being typed, with the words of the index."""

import re
from collections import Counter
from itertools import accumulate, islice, product

from .. import limits
from ..engine.operations import querying
from ..errors import InputError
from ..results.rankings import checked_count
from ..storage.settings import field_text
from . import typed
from .commit import Commit
from .options import SearchOptions, require_words
from .queries import prepare_queries
from .retrieval import top_hits

_DOCUMENTS_READ = 50
_PLACES_READ = 5  # in each
_LONGEST_WORD = 8


def suggestions(commit: Commit, text: str, k: int, options: SearchOptions) -> list[str]:
    """See `Index.suggest`."""
    if not isinstance(text, str):
        raise InputError(f"suggest takes text, not {text!r:.80}")
    limits.check("the length of the query", len(text), limits.QUERY_CHARACTERS)
    k = min(checked_count("k", k, least=0), limits.HITS)
    require_words(commit.settings, "suggest")
    checked, packed = commit.options(options)
    words = typed.words(text)
    limits.check("the number of words to correct", len(words), limits.TYPED_WORDS)
    if not words:
        return []
    *earlier, last = words
    analyzers = [commit.settings.fields[name] for name in checked.weights]

    def closest(word: typed.Word, count: int, unfinished: bool) -> list[str]:
        # A stop word is not in the index, and is no typo.
        is_kept = any(analyzer.analyze(word.written, query=True) for analyzer in analyzers)
        edits = word.edits if is_kept else 0
        return querying.suggest(commit, packed, word.written, edits, unfinished, count)

    start, done = "", 0
    for word in earlier:
        best = next(iter(closest(word, 1, False)), word.written)
        is_right = best == word.written.lower()
        start += text[done : word.start] + (word.written if is_right else best)
        done = word.end
    start = (start + text[done : last.start]).lstrip()
    is_unfinished = typed.is_unfinished(last, text)
    endings = closest(last, k, is_unfinished)
    if not endings and is_unfinished and typed.is_cjk(last.written):
        endings = _continuations(commit, last.written, options)[:k]
    return [start + ending for ending in endings]


def _continuations(commit: Commit, typed_run: str, options: SearchOptions) -> list[str]:
    """Chinese is indexed as characters and pairs, so its words are read from the best matches."""
    import rjieba

    checked, packed = commit.options(options)
    (query,) = prepare_queries([typed_run], commit.settings, False)
    hits = top_hits(commit, {"query": query, "options": packed}, _DOCUMENTS_READ, 0, True)
    with_more = re.compile(f"{re.escape(typed_run)}(?=(.{{0,{_LONGEST_WORD}}}))")
    counts: Counter[str] = Counter()
    for hit, field in product(hits, checked.weights):
        for match in islice(with_more.finditer(field_text(hit._loaded(), field)), _PLACES_READ):
            beginnings = accumulate(rjieba.cut(typed.words(typed_run + match[1])[0].written))
            counts[next((one for one in beginnings if len(one) > len(typed_run)), typed_run)] += 1
    return sorted(counts, key=lambda ending: (-counts[ending], ending))
