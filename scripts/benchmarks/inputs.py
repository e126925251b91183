"""Puts a corpus and its queries in the one form that every engine reads."""

import argparse
import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .engines import Corpus

Record = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser, queries: bool = True) -> None:
    """The options that name a suite's input."""
    parser.add_argument("corpus", type=Path, help="a BEIR folder or a corpus file")
    if queries:
        parser.add_argument(
            "--queries", type=Path, help="a query file (default: queries.jsonl beside the corpus)"
        )


def corpus_file(args: argparse.Namespace) -> Path:
    """The file that holds the documents."""
    path: Path = args.corpus.resolve()
    return min(path.glob("corpus.jsonl*"), default=path / "corpus.jsonl") if path.is_dir() else path


def records(args: argparse.Namespace) -> Iterator[Record]:
    """The documents in BEIR's form, without metadata."""
    from lucene_bm25.inputs import read_corpus

    for number, document in enumerate(read_corpus(corpus_file(args))):
        yield {"_id": document.id or str(number), "title": document.title, "text": document.text}


def queries(args: argparse.Namespace) -> dict[str, str]:
    """The distinct queries by id, in a seeded random order, so that any part is a fair sample."""
    from lucene_bm25.inputs import read_queries

    path = args.queries or corpus_file(args).with_name("queries.jsonl")
    pairs = [(id, text) for text, id in {q: id for id, q in read_queries(path).items()}.items()]
    random.Random(0).shuffle(pairs)
    return dict(pairs)


def prepare(
    args: argparse.Namespace,
    variant: str = "plain",
    documents: Iterator[Record] | None = None,
    shards: int = 0,
) -> Corpus:
    """Writes the records, or a variant of them, into the work folder, unless an earlier run has."""
    source = corpus_file(args)
    identity = f"{source} {source.stat().st_size} {source.stat().st_mtime_ns} {shards}"
    name = f"{source.parent.name}-{variant}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
    corpus = Corpus(args.work / name)
    if not corpus.count_file.exists():
        corpus.shards.mkdir(parents=True, exist_ok=True)
        count = 0
        with ExitStack() as stack:
            paths = [corpus.file, *(corpus.shards / f"{n}.jsonl" for n in range(shards))]
            whole, *parts = (stack.enter_context(p.open("w", encoding="utf-8")) for p in paths)
            for count, record in enumerate(documents or records(args), 1):
                line = json.dumps(record, ensure_ascii=False) + "\n"
                whole.write(line)
                if parts:
                    parts[count % shards].write(line)
        corpus.count_file.write_text(str(count))
    return corpus


def repeated(args: argparse.Namespace, times: int) -> Corpus:
    """The corpus so many times over, under new ids."""
    copies = (
        record | {"_id": f"{record['_id']}-{copy}"}
        for copy in range(times)
        for record in records(args)
    )
    return prepare(args, f"x{times}", copies)
