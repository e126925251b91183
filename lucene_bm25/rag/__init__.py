"""Joining BM25 with other retrievers."""
