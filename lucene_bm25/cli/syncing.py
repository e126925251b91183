"""The command that keeps an index in step with a folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, cast

from typer import Argument, Option

from ..display import harmless
from ..index import Index
from ..writing.lock import DEFAULT_TIMEOUT
from . import options as shared
from .output import print_json

Include = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Read only such files: '*.md'. Repeatable.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Leave out such files: drafts/. Repeatable.")
]


def sync(
    directory: shared.Directory,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The folder of documents.")],
    include: Include = None,
    exclude: Exclude = None,
    encoding: Annotated[str | None, Option(help="Of the text files, such as gbk.")] = None,
    format: Annotated[str | None, Option(help="'text' reads every file as text.")] = None,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Remove its documents if it is missing or empty.")
    ] = False,
    moved_from: Annotated[Path | None, Option(help="Where the folder was before.")] = None,
    lock_timeout: Annotated[
        float, Option(help="Seconds to wait for another writer.")
    ] = DEFAULT_TIMEOUT,
    json: shared.Json = False,
) -> None:
    """Add, replace and remove documents, so that the index holds what a folder does.

    If DIR does not exist, an index with the default settings is made there.

    \b
    lucene-bm25 sync my-index docs --exclude drafts/
    """
    is_new = folder.is_dir() and not os.path.lexists(directory)
    with (
        Index.build([], directory)
        if is_new
        else Index.open(directory, lock_timeout=lock_timeout) as index
    ):
        changes = index.sync(
            folder,
            include=include or None,
            exclude=exclude or None,
            encoding=encoding,
            format=cast(Literal["text"] | None, format),
            allow_empty=allow_empty,
            moved_from=moved_from,
        )
    if json:
        print_json(changes)
        return
    done = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    for verb, ids in done.items():
        for id in ids:
            print(f"{verb:8}{' '.join(harmless(id).splitlines())}")
    print(
        ", ".join(
            f"{len(ids):,} {verb}" for verb, ids in (done | {"skipped": [*changes.skipped]}).items()
        )
    )


COMMANDS: list[Callable[..., None]] = [sync]
