"""Pyserini alone, on a JDK of its own, makes indexes and runs. Then our library joins its JVM."""

import json
import sys
from pathlib import Path

from pyserini.output_writer import TrecWriter
from pyserini.pyclass import autoclass
from pyserini.search.lucene import LuceneSearcher


def write_run(searcher, queries, path):
    found = searcher.batch_search(list(queries.values()), list(queries), 1000, threads=2)
    with TrecWriter(str(path), tag="pyserini") as writer:
        for id in queries:
            writer.write(id, found[id])


for folder in map(Path, sys.argv[1:]):
    queries = json.loads((folder / "queries.json").read_text())
    write_run(LuceneSearcher(str(folder / "ours")), queries, folder / "on-ours.run")
    arguments = ["-collection", "JsonCollection", "-threads", "2", "-storeDocvectors", "-storeRaw"]
    arguments += ["-input", str(folder / "corpus"), "-index", str(folder / "theirs")]
    autoclass("io.anserini.index.IndexCollection").main(arguments)
    searcher = LuceneSearcher(str(folder / "theirs"))
    write_run(searcher, queries, folder / "on-theirs.run")

import lucene_bm25 as lb  # noqa: E402

for folder in map(Path, sys.argv[1:]):
    queries = json.loads((folder / "queries.json").read_text())
    source = folder / "corpus" / "documents.jsonl"
    with lb.Index.build(source, scoring="pyserini", via="pyserini") as index:
        index.search_many(queries, 1000).write(folder / "via.run")
    lb.Index.open(folder / "ours").search_many(queries, 1000).write(folder / "joined.run")
