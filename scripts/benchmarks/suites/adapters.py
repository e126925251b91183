"""Our retrievers for LangChain, LlamaIndex and Haystack, beside each framework's own BM25.

Each retriever is built from the framework's documents, with its defaults, and is asked for 10 hits
through the framework's public call, one query at a time. The documents are a seeded sample of the
corpus. Half the queries warm a retriever up; the others are then timed, each for the first time.
Either half stops when its time box runs out.

What an adapter adds is the mean time of its call, less that of `Index.search` on the same index.
The two take turns at the same queries. The framework's own work, such as callbacks, counts as ours.

The command fails if a retriever finds nothing.
"""

import argparse
import json
import os
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .. import inputs, process
from ..table import Table

K = 10
PACKAGES = {
    "langchain": ["langchain-core", "langchain-community", "rank-bm25"],
    "llama-index": ["llama-index-core", "llama-index-retrievers-bm25", "bm25s"],
    "haystack": ["haystack-ai"],
}

Search = Callable[[str], Sequence[Any]]
# A framework's search, and the index behind it if that is ours.
Built = tuple[Search, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--documents", type=int, default=100_000, help="default: 100,000")
    parser.add_argument(
        "--frameworks", nargs="+", choices=PACKAGES, default=list(PACKAGES), help="default: all"
    )


def run(args: argparse.Namespace) -> Table:
    os.environ |= {"HAYSTACK_TELEMETRY_ENABLED": "false", "LANGSMITH_TRACING_V2": "false"}

    def sample() -> Any:
        records = list(inputs.records(args))
        yield from random.Random(0).sample(records, min(args.documents, len(records)))

    corpus = inputs.prepare(args, f"sample{args.documents}", sample())
    queries = list(inputs.queries(args).values())
    packages = ["lucene-bm25", *(name for each in args.frameworks for name in PACKAGES[each])]
    table = Table(f"Adapters: {len(corpus):,} documents, k={K}", packages)
    for framework in args.frameworks:
        for column in ("ours", "the framework's own"):
            process.progress(f"{framework}, {column}")
            figures = process.call(
                measure,
                framework=framework,
                ours=column == "ours",
                file=corpus.file,
                queries=queries,
                seconds=args.seconds,
            ).value
            remark = f"{figures['done']:,} q" if figures["done"] < len(queries) // 2 else ""
            table.add(f"{framework}: query, ms", column, figures["query"], "lower", remark)
            if "added" in figures:
                table.add(f"{framework}: added by the adapter, ms", column, figures["added"])
            table.add(f"{framework}: build, s", column, figures["build"], "lower")
            if not figures["hits"]:
                table.failures.append(f"{framework}: {column} found nothing")
    return table


def measure(
    framework: str, ours: bool, file: Path, queries: list[str], seconds: float
) -> dict[str, float]:
    """One retriever's figures."""
    with file.open(encoding="utf-8") as lines:
        records = map(json.loads, lines)
        texts = {each["_id"]: f"{each['title']}\n{each['text']}".strip() for each in records}
    prepare = {"langchain": langchain, "llama-index": llama_index, "haystack": haystack}[framework]
    build = prepare(texts, ours)
    started = time.perf_counter()
    search, index = build()
    figures = {"build": time.perf_counter() - started}
    timed = queries[len(queries) // 2 :]
    _take_turns([search], queries[: len(queries) // 2], seconds)
    (figures["query"],), figures["done"], figures["hits"] = _take_turns([search], timed, seconds)
    if ours:
        both = [search, lambda query: index.search(query, K)]
        (adapted, plain), *_ = _take_turns(both, timed[: int(figures["done"])], 2 * seconds)
        figures["added"] = adapted - plain
    return figures


def _take_turns(
    searches: list[Search], queries: list[str], seconds: float
) -> tuple[list[float], int, int]:
    """Each search's mean time in ms, and how many queries were done and hits found."""
    spent, order = [0.0] * len(searches), list(range(len(searches)))
    done = hits = 0
    while done < len(queries) and sum(spent) < seconds:
        order.reverse()  # whoever goes second finds the processor's caches filled
        for number in order:
            started = time.perf_counter()
            hits += len(searches[number](queries[done]))
            spent[number] += time.perf_counter() - started
        done += 1
    return [1000 * total / max(done, 1) for total in spent], done, hits


def langchain(texts: dict[str, str], ours: bool) -> Callable[[], Built]:
    """Imports and makes documents, which is not timed, and returns the build."""
    from langchain_community.retrievers import BM25Retriever
    from langchain_core.documents import Document

    from lucene_bm25.integrations.langchain import LuceneBM25Retriever

    documents = [Document(text, id=id) for id, text in texts.items()]

    def build() -> Built:
        retriever = (LuceneBM25Retriever if ours else BM25Retriever).from_documents(documents, k=K)
        return retriever.invoke, retriever.index if ours else None

    return build


def llama_index(texts: dict[str, str], ours: bool) -> Callable[[], Built]:
    """See `langchain`."""
    from llama_index.core.schema import TextNode
    from llama_index.retrievers.bm25 import BM25Retriever

    from lucene_bm25.integrations.llama_index import LuceneBM25Retriever

    nodes = [TextNode(id_=id, text=text) for id, text in texts.items()]

    def build() -> Built:
        kind = LuceneBM25Retriever if ours else BM25Retriever
        retriever = kind.from_defaults(nodes=nodes, similarity_top_k=K)
        return retriever.retrieve, retriever.index if ours else None

    return build


def haystack(texts: dict[str, str], ours: bool) -> Callable[[], Built]:
    """See `langchain`."""
    from haystack import Document
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    import lucene_bm25 as lb
    from lucene_bm25.integrations.haystack import LuceneBM25Retriever, LuceneDocumentStore

    documents = [Document(id, text) for id, text in texts.items()]

    def build() -> Built:
        store = LuceneDocumentStore(lb.Index.build([])) if ours else InMemoryDocumentStore()
        store.write_documents(documents)
        retriever = (LuceneBM25Retriever if ours else InMemoryBM25Retriever)(store, top_k=K)
        return lambda query: retriever.run(query)["documents"], store.index if ours else None

    return build
