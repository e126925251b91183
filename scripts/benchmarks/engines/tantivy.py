"""tantivy, searched from a pool of threads, without counting matches, so that it can skip.

Reading stored ids is slow, so each document has its number in a fast field, and the ids are a
Python list. Its English stemmer is Porter2 and its stop words are Lucene's. "s" is stopped too,
since Lucene drops possessives.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import tantivy
from tantivy import Filter

from . import Corpus, Engine

Hits = tuple[list[str], list[float]]
WORDS = re.compile(r"[^\W_]+")
WRITER_BYTES = 1_000_000_000


def english() -> tantivy.TextAnalyzer:
    """The nearest that it has to Lucene's English analyzer."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(Filter.lowercase())
    builder = builder.filter(Filter.stopword("english")).filter(Filter.custom_stopword(["s"]))
    return builder.filter(Filter.stemmer("english")).build()


def plain(query: str) -> str:
    """The query with nothing that the parser would take for syntax."""
    return " ".join(WORDS.findall(query.lower()))


class Tantivy(Engine):
    """Frequencies without positions, and no stored text."""

    def build(self, corpus: Corpus) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_unsigned_field("number", fast=True)
        schema.add_text_field("contents", tokenizer_name="english", index_option="freq")
        self.folder.mkdir()
        index = tantivy.Index(schema.build(), str(self.folder))
        index.register_tokenizer("english", english())
        writer = index.writer(WRITER_BYTES, self.threads)
        ids: list[str] = []
        for document_id, text in corpus.texts():
            document = tantivy.Document()
            document.add_unsigned("number", len(ids))
            document.add_text("contents", text)
            writer.add_document(document)
            ids.append(document_id)
        writer.commit()
        writer.wait_merging_threads()
        (self.folder / "ids.txt").write_text("\n".join(ids), encoding="utf-8")

    def open(self) -> None:
        self.index = tantivy.Index.open(str(self.folder))
        self.index.register_tokenizer("english", english())
        self.searcher = self.index.searcher()
        self.ids = (self.folder / "ids.txt").read_text(encoding="utf-8").split("\n")
        self.pool = ThreadPoolExecutor(self.threads)

    def search(self, query: str, k: int) -> Hits:
        parsed, _ = self.index.parse_query_lenient(plain(query), ["contents"])
        hits = self.searcher.search(parsed, k, count=False).hits
        numbers = self.searcher.fast_field_values("number", [address for _, address in hits])
        return list(map(self.ids.__getitem__, numbers)), [score for score, _ in hits]

    def search_many(self, queries: list[str], k: int) -> list[Hits]:
        parts = [queries[start : start + 25] for start in range(0, len(queries), 25)]
        found = self.pool.map(lambda part: [self.search(query, k) for query in part], parts)
        return [hits for part in found for hits in part]

    def rankings(self, results: list[Hits]) -> Iterator[dict[str, float]]:
        return (dict(zip(ids, scores, strict=True)) for ids, scores in results)
