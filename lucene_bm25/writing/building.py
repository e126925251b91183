"""Building an index from nothing."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..analysis import Analyzer, AnalyzerLike, as_analyzer
from ..documents import Batch
from ..errors import Error, IndexExistsError, InputError, LockedError
from ..external.anserini import VIA_KEY
from ..inputs import Corpus
from ..scoring import Scoring
from ..storage.folders import first_build, has_commit
from ..storage.passages import Passages
from ..storage.settings import COMMIT_KEY, CONTENTS, Fields, Settings, analyzers_by_field
from ..sync import Ledger
from .lock import when_unlocked
from .replacing import read_commit, staged
from .transaction import Transaction, duplicate_error, numbered


class Recipe(NamedTuple):
    """The options of `Index.build` that become the index's settings."""

    analyzer: AnalyzerLike | None
    scoring: Scoring
    fields: Fields | None
    store: bool
    positions: bool
    passages: Passages | None


def default_analyzer(scoring: Scoring) -> str | dict[str, object]:
    """Another library's scores need that library's tokens."""
    return scoring._model.analyzer


def start_reading(
    corpus: Corpus, recipe: Recipe, ledger: Ledger | None = None, cores: int | None = None
) -> tuple[Settings, Iterator[Batch]]:
    """The settings and the batches. The first document decides if there is to be an analyzer."""
    default = default_analyzer(recipe.scoring)
    named = analyzers_by_field(recipe.fields, as_analyzer(recipe.analyzer or default))
    batches = iter(
        corpus.batches(named, enter_folder=ledger.enter_folder if ledger else None, cores=cores)
    )
    first = [batch for batch in [next(batches, None)] if batch]
    has_tokens = first and first[0].documents[0].tokens is not None
    if has_tokens and recipe.analyzer is None and recipe.fields is None:
        named = {CONTENTS: Analyzer("tokens")}
    store, positions = bool(recipe.store), bool(recipe.positions)
    settings = Settings(
        named,
        recipe.scoring,
        store,
        positions,
        recipe.passages,
        words=store,
        columns=corpus.chosen_columns,
    )
    return settings, chain(first, batches)


def check_replaceable(path: Path, overwrite: bool) -> bool:
    """Refuse to replace an index unasked, or one that is not ours. True if built via Pyserini."""
    if not has_commit(path):
        return False
    if not overwrite:
        raise IndexExistsError(f"{path} holds an index; pass overwrite=True to replace it")
    try:
        data, _ = read_commit(path)
    except Error as error:
        raise IndexExistsError(f"{path} is not replaced, delete it yourself: {error}") from None
    if COMMIT_KEY not in data and VIA_KEY not in data:
        raise IndexExistsError(f"another program wrote {path}, so it is never overwritten")
    return VIA_KEY in data


def build(
    corpus: Corpus,
    path: Path,
    recipe: Recipe,
    threads: int,
    overwrite: bool,
    lock_timeout: float = 0,
) -> Settings:
    """Writes the index. One that it replaces stays searchable until the new one is committed."""
    if check_replaceable(path, overwrite):
        with staged(path) as folder:
            return build(corpus, folder, recipe, threads, overwrite)
    ledger = Ledger()
    settings, batches = start_reading(corpus, recipe, ledger, threads)

    def attempt() -> bool:
        # The folder is claimed anew each time, as a first build that fails removes it.
        claim = nullcontext() if has_commit(path) else first_build(path)
        transaction = Transaction(path, threads, settings)
        try:
            with claim, transaction:
                check_replaceable(path, overwrite)  # again, now that no other build can finish
                _fill(transaction, corpus, batches)
                ledger.save(transaction)
        except LockedError:
            if transaction.has_begun:
                raise
        return transaction.has_begun

    when_unlocked(path, lock_timeout, attempt)
    return settings


def _fill(transaction: Transaction, corpus: Corpus, batches: Iterable[Batch]) -> None:
    fields = transaction.settings.fields
    count = transaction.add(numbered(batches, 0))
    if id := transaction.duplicate_id():
        again = corpus.batches(fields) if corpus.repeatable else ()
        raise duplicate_error(id, " and ".join(_places_of(id, again)[:2]) or "the input")
    unused = set(fields) - transaction.fields_with_text - {CONTENTS, "title", "text"}
    if count and unused:
        raise InputError(f"no document has text in the field {min(unused)!r}")


def _places_of(id: str, batches: Iterable[Batch]) -> list[str]:
    places: list[str] = []
    for batch in batches:
        found = [at for at, document in enumerate(batch.documents) if document.id == id]
        places += map(batch.locate, found[:2])
        if len(places) > 1:
            break
    return places
