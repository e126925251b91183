"""From documents to an OpenSearch snapshot, with no local index in between."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..analysis import AnalyzerLike
from ..documents import Batch
from ..inputs import Corpus, read_corpus
from ..progress import progress
from ..scoring import Scoring
from ..search.commit import Commit, Source
from ..storage.settings import Fields, Settings
from ..writing import building
from ..writing.transaction import numbered, without_duplicates
from . import shards
from .definition import layout_of
from .from_index import export
from .options import Export, ExportOptions, checked_options
from .survey import MetadataSurvey


class _MetadataError(Exception):
    """The input has metadata, whose types must be known before any of it is written."""


def build_snapshot(
    source: Any,
    path: str | os.PathLike[str],
    *,
    name: str,
    analyzer: AnalyzerLike | None = None,
    scoring: Scoring | str = "lucene",
    fields: Fields | None = None,
    positions: bool = True,
    shards: int = 1,
    replicas: int | None = None,
    pretokenize: bool = False,
    settings: Mapping[str, Any] | None = None,
    mappings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Export:
    """`Index.build` and then `export(format="snapshot")`, for when the index itself is not wanted.

    It is much faster where the source can be read again; any other goes through a temporary index.
    A Ray `Dataset` is built on its cluster's workers, all of which must see `path`.
    """
    options = checked_options(
        name=name,
        shards=shards,
        replicas=replicas,
        scoring=scoring,
        pretokenize=pretokenize,
        settings=settings,
        mappings=mappings,
        overwrite=overwrite,
        threads=threads,
    )
    recipe = building.Recipe(analyzer, options.scoring, fields, True, positions, None)
    return _build(source, path, recipe, options)


def _build(source: Any, path: object, recipe: building.Recipe, options: ExportOptions) -> Export:
    folder = shards.snapshot_folder(path, options)
    # No Ray, no object of its classes: so this check need not import it.
    if isinstance(source, getattr(sys.modules.get("ray.data"), "Dataset", ())):
        from .on_ray import build_on_ray

        return build_on_ray(source, folder, recipe, options)
    corpus = read_corpus(source)
    if not corpus.repeatable:
        return _through_an_index(corpus, folder, recipe, options)
    settings, _ = building.start_reading(corpus, recipe)
    with suppress(_MetadataError):
        return _write(corpus, settings, None, folder, options)
    survey = MetadataSurvey()
    for batch in corpus.batches(settings.fields):
        survey.add(batch, settings)
    return _write(corpus, settings, survey, folder, options)


def _write(
    corpus: Corpus,
    settings: Settings,
    survey: MetadataSurvey | None,
    folder: Path,
    options: ExportOptions,
) -> Export:
    """Without a survey, it hopes that there is no metadata."""
    ids: dict[str, None] = {}

    def checked(batches: Iterable[Batch]) -> Iterator[Batch]:
        with progress("documents") as report:
            for batch in without_duplicates(numbered(batches, 0), ids):
                if survey is None and any([one.metadata for one in batch.documents]):  # noqa: C419
                    raise _MetadataError
                yield batch
                report(len(ids))
        if ids:
            known.check_fields(settings)

    known = survey or MetadataSurvey()
    layout = layout_of(known.applied(settings), known.misfits, options)
    shards.write_snapshot(checked(corpus.batches(settings.fields)), layout, folder, options)
    return options.done(layout.fields, len(ids), options.served(shards.NATIVE))


def _through_an_index(
    corpus: Corpus, folder: Path, recipe: building.Recipe, options: ExportOptions
) -> Export:
    with tempfile.TemporaryDirectory(prefix="lucene-bm25-") as index:
        built = building.build(corpus, Path(index), recipe, options.threads, False)
        function = next(filter(None, (own.function for own in built.fields.values())), None)
        commit = Commit(Source(Path(index), tokenizer=function))
        try:
            return export(commit, folder, "snapshot", options)
        finally:
            commit.handle.release()
