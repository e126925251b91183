"""Completes and corrects what is being typed, with the words of the index."""

from .. import limits
from ..engine.operations import querying
from ..errors import InputError
from ..results.rankings import checked_count
from . import typed
from .commit import Commit
from .options import SearchOptions, require_words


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
        is_kept = any(analyzer.analyze(word.written) for analyzer in analyzers)
        edits = word.edits if is_kept else 0
        return querying.suggest(commit, packed, word.written, edits, unfinished, count)

    start, done = "", 0
    for word in earlier:
        best = next(iter(closest(word, 1, False)), word.written)
        is_right = best == word.written.lower()
        start += text[done : word.start] + (word.written if is_right else best)
        done = word.end
    start = (start + text[done : last.start]).lstrip()
    return [start + word for word in closest(last, k, typed.is_unfinished(last, text))]
