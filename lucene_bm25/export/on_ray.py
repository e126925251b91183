"""A snapshot from a Ray Dataset. Ray shuffles, schedules and retries; the driver sees no document.

A shard is written in parts, so that a task's memory does not depend on the size of a shard. An id
decides its part, which is how duplicates meet. Every attempt at a task writes a folder of its own,
and only the folders of attempts that finished are used.
"""

import pickle
import re
import secrets
import shutil
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import ray
from ray.exceptions import RayError

from .. import errors
from ..analysis import as_analyzer
from ..documents import Batch, Document
from ..engine.operations import shards as engine_shards
from ..errors import InputError
from ..inputs import read_corpus
from ..servers.layout import Layout
from ..storage.settings import Settings, analyzers_by_field
from ..writing import building
from ..writing.transaction import without_duplicates
from . import shards
from .definition import definition_of, layout_of
from .options import Export, ExportOptions
from .pages import by_id, checked_ids, encode
from .repository import Repository
from .staging import staged
from .survey import MetadataSurvey

PART_BYTES = 256_000_000
_ROWS = 10_000
_PAGE = 2_000
_OUR_ERROR = re.compile(r"^lucene_bm25\.errors\.(\w+): (.*)$", re.MULTILINE)
_decode = msgspec.json.Decoder(Document).decode


class _Parts(NamedTuple):
    """Divides each shard into the same number of parts, which are numbered shard by shard."""

    each: int

    def of(self, table: Any) -> Any:
        return table["shard"].to_numpy().astype(np.int64) * self.each + (
            table["spread"].to_numpy() % self.each
        )


def build_on_ray(
    dataset: Any, target: Path, recipe: building.Recipe, options: ExportOptions
) -> Export:
    """See `build_snapshot`."""
    default = as_analyzer(recipe.analyzer or building.default_analyzer(options.scoring))
    fields = analyzers_by_field(recipe.fields, default)
    settings = Settings(fields, options.scoring, positions=bool(recipe.positions))
    shards.check_analyzers(layout_of(settings, (), options))  # before any work is done
    try:
        with staged(target.absolute(), options.overwrite) as folder:
            return _build(dataset, folder, settings, options)
    except RayError as error:
        # Of an error that a worker raises, Ray Data brings back only the stack trace, as text.
        if found := _OUR_ERROR.search(str(error)):
            raise getattr(errors, found[1])(found[2]) from None
        raise


def _build(dataset: Any, folder: Path, settings: Settings, options: ExportOptions) -> Export:
    arrow: dict[str, Any] = {"batch_format": "pyarrow", "batch_size": _ROWS}
    scratch = folder / "parts"
    scratch.mkdir()
    arguments = settings, options.shards, scratch
    routed = dataset.map_batches(_route, fn_args=arguments, **arrow).materialize()
    parts = _Parts(max(1, -(-routed.size_bytes() // (options.shards * PART_BYTES))))

    survey, sizes = MetadataSurvey(), Counter[int]()
    for row in routed.map_batches(_summarize, fn_args=[parts], **arrow).iter_rows():
        some_surveys, some_sizes = pickle.loads(row["summary"])
        sizes += some_sizes
        for one in some_surveys:
            survey.merge(one)
    if sizes:
        survey.check_fields(settings)
    layout = layout_of(survey.applied(settings), survey.misfits, options)
    definition = definition_of(layout, options, shards.NATIVE)

    members = [range(n * parts.each, (n + 1) * parts.each) for n in range(options.shards)]
    firsts: dict[int, int] = {}  # the sequence number of each part's first document
    for shard in members:
        firsts.update(zip(shard, accumulate((sizes[p] for p in shard), initial=0), strict=False))
    written = (
        routed.map_batches(_number, fn_args=[parts], **arrow)
        .groupby("part", num_partitions=4 * len(firsts))
        .map_groups(_write, fn_args=[layout, firsts, scratch], batch_format="pyarrow")
        .take_all()
        if sizes
        else []
    )
    if Counter({row["part"]: row["documents"] for row in written}) != sizes:
        raise InputError("the Dataset gave other rows when Ray read it again; materialize it first")

    repository = Repository(folder, options.name, options.shards)
    by_part = {row["part"]: row["folder"] for row in written}
    groups = [[scratch / by_part[part] for part in shard if part in by_part] for shard in members]
    version = _join(groups, repository.shard_folders, scratch)
    repository.describe(definition, version)
    shutil.rmtree(scratch)
    return options.done(layout.fields, sizes.total(), options.served(shards.NATIVE))


def _route(table: Any, settings: Settings, count: int, scratch: Path) -> Any:
    """Rows as documents in JSON, each with its shard. The first also carries their survey."""
    if not scratch.is_dir():
        raise InputError(f"a worker cannot see {scratch.parents[1]}; give a folder that all share")
    survey, documents = MetadataSurvey(), []
    for batch in read_corpus(table).batches(settings.fields):
        if batch.documents[0].id is None:
            raise InputError(
                "a Ray Dataset has no order to number documents by; give it an id column"
            )
        survey.add(by_id(batch.documents), settings)
        documents += batch.documents
    ids = checked_ids(documents)
    columns = {
        "document": pa.array(map(encode, documents), pa.large_binary()),
        "shard": pa.array(engine_shards.route(ids, count), pa.int16()),
        "spread": pa.array([zlib.crc32(id.encode()) for id in ids], pa.uint32()),
        "survey": pa.array(
            [None if n else pickle.dumps(survey) for n in range(len(ids))], pa.binary()
        ),
    }
    return pa.table(columns)


def _summarize(table: Any, parts: _Parts) -> dict[str, list[bytes]]:
    surveys = list(map(pickle.loads, table["survey"].drop_null().to_pylist()))
    return {"summary": [pickle.dumps((surveys, Counter(parts.of(table).tolist())))]}


def _number(table: Any, parts: _Parts) -> Any:
    return pa.table({"document": table["document"], "part": parts.of(table)})


def _write(
    group: Any, layout: Layout, firsts: dict[int, int], scratch: Path
) -> dict[str, list[Any]]:
    def batches() -> Iterator[Batch]:
        for start in range(0, len(group), _PAGE):
            yield by_id(list(map(_decode, group["document"].slice(start, _PAGE).to_pylist())))

    part, name = group["part"][0].as_py(), secrets.token_hex(8)
    shards.write_shards(
        without_duplicates(batches(), {}), layout, [scratch / name], 1, firsts[part]
    )
    return {"part": [part], "documents": [len(group)], "folder": [name]}


def _join(groups: list[list[Path]], folders: list[Path], scratch: Path) -> str:
    """Make each group of parts a shard. Returns the version of Lucene."""

    @ray.remote
    def join(parts: list[Path]) -> tuple[Path, str]:
        shard = scratch / secrets.token_hex(8)
        return shard, engine_shards.join(shard, parts)

    joined = ray.get(list(map(join.remote, groups)))
    for (shard, _), folder in zip(joined, folders, strict=True):
        folder.parent.mkdir(parents=True, exist_ok=True)
        shard.rename(folder)
    return str(joined[0][1])
