"""The options that describe an analyzer."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Option

from ..analysis import Analyzer
from ..errors import InputError
from ..inputs import read_word_list

_Steps = Annotated[str | None, Option(help="A server's filters: names with commas, or JSON.")]


def analyzer_options(
    analyzer: Annotated[
        str | None,
        Option(
            metavar="NAME", help="mixed, english, standard, whitespace, cjk, jieba, german, de, ..."
        ),
    ] = None,
    user_words: Annotated[Path | None, Option(help="A UTF-8 file of words to keep whole.")] = None,
    stopwords: Annotated[Path | None, Option(help="A UTF-8 file of words to leave out.")] = None,
    synonyms: Annotated[Path | None, Option(help="A file of lines like: tv, television.")] = None,
    codes: Annotated[bool, Option("--codes", help="Add codes like GPT-4o whole.")] = False,
    ngrams: Annotated[int | None, Option(help="2 adds pairs of words.")] = None,
    mode: Annotated[str | None, Option(help="For jieba: precise or search.")] = None,
    stemmer: Annotated[
        str | None, Option(help="Pyserini's English, with porter, krovetz or none.")
    ] = None,
    hmm: Annotated[bool, Option(help="For jieba: guess unknown words.")] = True,
    jieba_words: Annotated[bool, Option("--jieba-words", help="Add them to mixed.")] = False,
    char_filters: _Steps = None,
    tokenizer: Annotated[str | None, Option(help="A server's tokenizer: a name or JSON.")] = None,
    filters: _Steps = None,
    settings: Annotated[
        Path | None,
        Option(help="A JSON file of index settings that define --analyzer."),
    ] = None,
    search_analyzer: Annotated[
        str | None, Option(metavar="NAME", help="The analyzer for queries, where it differs.")
    ] = None,
) -> Callable[[Any], Analyzer | None]:
    """Makes the analyzer from its default name; None if nothing was said about it."""
    given: dict[str, Any] = {"user_words": user_words, "stopwords": stopwords, "synonyms": synonyms}
    given |= {"codes": codes or None, "ngrams": ngrams, "mode": mode, "hmm": None if hmm else hmm}
    given |= {"char_filters": _steps(char_filters), "filters": _steps(filters)}
    given |= {"tokenizer": _steps(tokenizer), "jieba_words": jieba_words or None}
    given = {name: value for name, value in given.items() if value is not None}
    if settings is not None:
        if given or stemmer:
            raise InputError("--settings goes only with --analyzer and --search-analyzer")
        found = _parsed(str(settings), "".join(read_word_list(settings)))
        return lambda _: Analyzer.from_settings(
            found, analyzer or "default", search=search_analyzer, files=settings.parent
        )
    given |= {"search": search_analyzer} if search_analyzer else {}
    if given.keys() & {"char_filters", "tokenizer", "filters"}:
        return lambda _: Analyzer(analyzer, **given)
    if stemmer is not None:
        from .. import pyserini

        if analyzer not in (None, "english") or given.keys() - {"stopwords"}:
            raise InputError("--stemmer is for English, and goes only with --stopwords")
        return lambda _: pyserini.analyzer(stemmer=stemmer, stopwords=stopwords)
    return lambda default: Analyzer(analyzer or default, **given) if analyzer or given else None


def _steps(text: str | None) -> Any:
    return _parsed(text, text) if text and text.lstrip().startswith(("[", "{")) else text


def _parsed(what: str, text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise InputError(f"{what:.80} is not JSON: {error}") from None
