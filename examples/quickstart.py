"""Indexes a small English and Chinese corpus, searches it and evaluates a run."""

from pathlib import Path

import lucene_bm25 as lb

HERE = Path(__file__).parent

with lb.Index.build(HERE / "corpus.jsonl") as index:
    for query in ("heat transfer", "机器学习"):
        print(query)
        for hit in index.search(query, k=3):
            print(f"  {hit.score:.3f}  {hit.id}: {hit.title}")
    run = index.search_many(lb.read_queries(HERE / "queries.tsv"))

print(lb.evaluate(run, lb.read_qrels(HERE / "qrels.txt"), ["nDCG@10"]))
