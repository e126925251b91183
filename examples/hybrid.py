"""Hybrid search with a real embedding model, measured beside each of its arms.

    pip install onnxruntime "tokenizers<1" huggingface-hub
    python examples/hybrid.py BEIR_FOLDER

The folder holds corpus.jsonl, queries.jsonl and qrels/test.tsv. The model, all-MiniLM-L6-v2 in ONNX
form (90 MB), is downloaded on first use. A NumPy array stands in for a vector database.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import lucene_bm25 as lb

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256  # as in sentence-transformers


class DenseRetriever:
    """Exact search by cosine similarity. Any function from (query, k) to pairs would do."""

    def __init__(self, documents: list[lb.Document]) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.tokenizer.no_padding()
        self.model = onnxruntime.InferenceSession(
            hf_hub_download(MODEL, "onnx/model.onnx"), providers=["CPUExecutionProvider"]
        )
        self.ids = [document.id for document in documents]
        self.vectors = np.array([self.embed(document.contents) for document in documents])

    def embed(self, text: str) -> np.ndarray:
        """The mean of the tokens' vectors, at unit length."""
        tokens = np.array([self.tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        vector = self.model.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def __call__(self, query: str, k: int) -> list[tuple[str, float]]:
        scores = self.vectors @ self.embed(query)
        return [(self.ids[row], scores[row]) for row in np.argsort(-scores)[:k]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a collection in BEIR's layout")
    folder = parser.parse_args().folder
    qrels = lb.read_qrels(folder)
    queries = {id: text for id, text in lb.read_queries(folder).items() if id in qrels}

    with lb.Index.build(folder) as index:
        dense = cache(DenseRetriever(list(index.documents())).__call__)
        runs = {
            "BM25": index.search_many(queries, k=100),
            "dense": lb.Run({id: dense(text, k=100) for id, text in queries.items()}),
        }
        for method in ("rrf", "minmax"):
            hybrid = lb.Hybrid(index, dense, method=method)
            runs[f"hybrid, {method}"] = hybrid.search_many(queries, k=100)

        print(f"{'':16}nDCG@10  R@100")
        for name, run in runs.items():
            figures = lb.evaluate(run, qrels, ["nDCG@10", "R@100"])
            print(f"{name:16}{figures['nDCG@10']:.4f}   {figures['R@100']:.4f}")

        query = next(iter(queries.values()))
        print(f"\n{query!r}")
        for hit in lb.Hybrid(index, dense).search(query, k=3):
            keyword_rank, dense_rank = (part.rank if part else "-" for part in hit.parts)
            start = hit.document.contents[:60]
            print(f"{hit.rank}. BM25 {keyword_rank}, dense {dense_rank}: {start!r}")


if __name__ == "__main__":
    main()
