"""The installed Pyserini, in the JVM that it shares with us. All but `analyzer` needs its extra."""

from .analyzers import analyzer
from .collections import read_collection
from .prebuilt import download_index, download_qrels, download_topics
from .runtime import start

__all__ = [
    "analyzer",
    "download_index",
    "download_qrels",
    "download_topics",
    "read_collection",
    "start",
]
