"""Lucene indexes that other programs wrote. They are only read."""
