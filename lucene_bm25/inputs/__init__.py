"""Reading corpora, queries, judgments, runs and word lists, as people really save them."""

from .corpus import Corpus, read_corpus
from .queries import read_queries
from .relevance import read_qrels, read_run
from .text_files import read_word_list

__all__ = ["Corpus", "read_corpus", "read_qrels", "read_queries", "read_run", "read_word_list"]
