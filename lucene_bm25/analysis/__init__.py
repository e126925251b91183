"""Cutting text into tokens. Python folds and segments; the engine does the rest."""

from .analyzer import Analyzer, AnalyzerLike, Token, Tokenizer, as_analyzer

__all__ = ["Analyzer", "AnalyzerLike", "Token", "Tokenizer", "as_analyzer"]
