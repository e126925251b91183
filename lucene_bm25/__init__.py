"""BM25 search on real Apache Lucene."""
