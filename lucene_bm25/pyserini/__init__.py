"""The installed Pyserini, in the JVM that it shares with us. Needs the `pyserini` extra."""

from .collections import read_collection
from .prebuilt import download_index, download_qrels, download_topics
from .runtime import start

__all__ = ["download_index", "download_qrels", "download_topics", "read_collection", "start"]
