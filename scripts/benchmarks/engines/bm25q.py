"""bm25q, a fork of bm25s, in its adaptive mode: the fastest, with rounded scores."""

from typing import Any, ClassVar

import bm25q

from .bm25s import Bm25s


class Bm25q(Bm25s):
    """A matrix of scores of one byte each, held in memory."""

    library = bm25q
    options: ClassVar[dict[str, Any]] = {"quantize": "adaptive"}
