"""tantivy, searched from a pool of threads, without counting matches, so that it can skip.

Reading stored ids is slow, so each document has its number in a fast field, and the ids are a
Python list. Its English stemmer is Porter2 and its stop words are Lucene's. "s" is stopped too,
since Lucene drops possessives.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import tantivy
from tantivy import Filter, Occur, Query

from . import SNIPPET_WIDTH, Corpus, Engine, FullEngine, contents

# Tuples, which the garbage collector soon stops visiting.
Hits = tuple[tuple[str, ...], tuple[float, ...]]
WRITER_BYTES = 1_000_000_000


def english() -> tantivy.TextAnalyzer:
    """The nearest that it has to Lucene's English analyzer."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(Filter.lowercase())
    builder = builder.filter(Filter.stopword("english")).filter(Filter.custom_stopword(["s"]))
    return builder.filter(Filter.stemmer("english")).build()


class Tantivy(Engine):
    """Frequencies without positions, and no stored text."""

    def add_fields(self, schema: tantivy.SchemaBuilder) -> None:
        """Declares every field but the number."""
        schema.add_text_field("contents", tokenizer_name="english", index_option="freq")

    def document(self, record: dict[str, Any]) -> tantivy.Document:
        """The record's fields under the next number."""
        document = tantivy.Document()
        document.add_unsigned("number", len(self.ids))
        document.add_text("contents", contents(record))
        self.ids.append(record["_id"])
        return document

    def query(self, text: str) -> Query:
        """Any of the text's words."""
        # Quicker than its query parser, and nothing in the text is taken for syntax.
        words = self.analyzer.analyze(text)
        terms = (Query.term_query(self.schema, "contents", word, "freq") for word in words)
        return Query.boolean_query([(Occur.Should, term) for term in terms])

    def build(self, corpus: Corpus) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_unsigned_field("number", fast=True)
        self.add_fields(schema)
        self.folder.mkdir()
        index = tantivy.Index(schema.build(), str(self.folder))
        index.register_tokenizer("english", english())
        writer = index.writer(WRITER_BYTES, self.threads)
        self.ids: list[str] = []
        for record in corpus.records():
            writer.add_document(self.document(record))
        writer.commit()
        writer.wait_merging_threads()
        (self.folder / "ids.txt").write_text("\n".join(self.ids), encoding="utf-8")

    def open(self) -> None:
        self.index = tantivy.Index.open(str(self.folder))
        self.analyzer = english()
        self.index.register_tokenizer("english", self.analyzer)
        self.searcher, self.schema = self.index.searcher(), self.index.schema
        self.ids = (self.folder / "ids.txt").read_text(encoding="utf-8").split("\n")
        self.pool = ThreadPoolExecutor(self.threads)

    def search(self, query: str, k: int) -> Hits:
        hits = self.searcher.search(self.query(query), k, count=False).hits
        numbers = self.searcher.fast_field_values("number", [address for _, address in hits])
        return tuple(map(self.ids.__getitem__, numbers)), tuple([score for score, _ in hits])

    def search_many(self, queries: list[str], k: int) -> list[Hits]:
        parts = [queries[start : start + 25] for start in range(0, len(queries), 25)]
        found = self.pool.map(lambda part: [self.search(query, k) for query in part], parts)
        return [hits for part in found for hits in part]

    def rankings(self, results: list[Hits]) -> Iterator[dict[str, float]]:
        return (dict(zip(ids, scores, strict=True)) for ids, scores in results)


class Full(Tantivy, FullEngine):
    """Its writer stays open between changes."""

    def add_fields(self, schema: tantivy.SchemaBuilder) -> None:
        schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field("contents", stored=True, tokenizer_name="english")
        schema.add_text_field("topic", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_integer_field("year", stored=True, indexed=True, fast=True)

    def document(self, record: dict[str, Any]) -> tantivy.Document:
        document = super().document(record)
        document.add_text("id", record["_id"])
        document.add_text("topic", record["topic"])
        document.add_integer("year", record["year"])
        return document

    def query(self, text: str) -> Query:
        if self.phrases:
            return self.index.parse_query(f'"{text}"', ["contents"])
        if not self.where:
            return super().query(text)
        filters = (Query.const_score_query(self._filter(*item), 0) for item in self.where.items())
        return Query.boolean_query([(Occur.Must, part) for part in (super().query(text), *filters)])

    def _filter(self, key: str, value: Any) -> Query:
        if key == "year":
            return Query.range_query(self.schema, key, tantivy.FieldType.Integer, value)
        return Query.term_query(self.schema, key, value, "basic")

    def snippets(self, query: str, k: int) -> dict[str, str]:
        parsed = self.query(query)
        marker = tantivy.SnippetGenerator.create(self.searcher, parsed, self.schema, "contents")
        marker.set_max_num_chars(SNIPPET_WIDTH)
        hits = self.searcher.search(parsed, k, count=False).hits
        documents = (self.searcher.doc(address) for _, address in hits)
        return {
            found.get_first("id"): marker.snippet_from_doc(found).to_html() for found in documents
        }

    @cached_property
    def _writer(self) -> tantivy.IndexWriter:
        self.index.config_reader("manual")
        return self.index.writer(num_threads=self.threads)

    def replace(self, records: list[dict[str, Any]]) -> None:
        for record in records:
            self._writer.delete_documents_by_term("id", record["_id"])
            self._writer.add_document(self.document(record))
        self._writer.commit()
        self.index.reload()
        self.searcher = self.index.searcher()
