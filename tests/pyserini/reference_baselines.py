"""Pyserini alone indexes each folder's corpora, and writes a run for each of its baselines."""

import json
import sys
from pathlib import Path

from pyserini.output_writer import TrecWriter
from pyserini.pyclass import autoclass
from pyserini.search.lucene import (
    JQuerySideBm25QueryGenerator,
    LuceneImpactSearcher,
    LuceneSearcher,
)


def indexed(folder, corpus, *arguments):
    paths = ["-input", str(folder / corpus), "-index", str(folder / f"their-{corpus}")]
    autoclass("io.anserini.index.IndexCollection").main([*paths, "-threads", "1", *arguments])
    return paths[-1]


def write(path, searcher, queries, writing=None, **options):
    found = searcher.batch_search(list(queries.values()), list(queries), 1000, 2, **options)
    with TrecWriter(str(path), tag="pyserini", **writing or {}) as writer:
        for id in queries:
            writer.write(id, found[id])


def jelinek_mercer(searcher):
    """Anserini's -qljm, for which Pyserini has no method."""
    kind = autoclass("org.apache.lucene.search.similarities.LMJelinekMercerSimilarity")
    searcher.object.searcher.setSimilarity(kind(0.1))


SETTINGS = {
    "qld": lambda searcher: searcher.set_qld(1000),
    "qljm": jelinek_mercer,
    "rm3": lambda searcher: searcher.set_rm3(),
    "rocchio": lambda searcher: searcher.set_rocchio(),
    "negative": lambda searcher: searcher.set_rocchio(gamma=0.15, use_negative=True),
    "qld-rm3": lambda searcher: (searcher.set_qld(500), searcher.set_rm3(20, 5, 0.3)),
}

for folder in map(Path, sys.argv[1:]):
    queries = json.loads((folder / "queries.json").read_text())
    index = indexed(folder, "texts", "-collection", "JsonCollection", "-storeDocvectors")
    for name, set_up in SETTINGS.items():
        set_up(searcher := LuceneSearcher(index))
        few = dict([*queries.items()][:40]) if name in ("qljm", "negative", "qld-rm3") else queries
        write(folder / f"{name}.run", searcher, few)
    searcher = LuceneSearcher(index)
    query_side = JQuerySideBm25QueryGenerator(0.9, 0.4, searcher.index_reader.reader)
    write(folder / "bm25qs.run", searcher, queries, query_generator=query_side)

    searcher = LuceneSearcher(indexed(folder, "passages", "-collection", "JsonCollection"))
    maxp = {"use_max_passage": True, "max_passage_delimiter": "#", "max_passage_hits": 1000}
    write(folder / "maxp.run", searcher, queries, maxp)

    arguments = ["-collection", "JsonVectorCollection", "-impact", "-pretokenized"]
    searcher = LuceneImpactSearcher(indexed(folder, "vectors", *arguments), None)
    write(folder / "impact.run", searcher, json.loads((folder / "encoded.json").read_text()))
