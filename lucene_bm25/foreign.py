"""Indexes that Pyserini or Anserini wrote."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .analysis import Analyzer
from .documents import Document
from .scoring import Scoring
from .settings import Settings


def foreign_settings(path: Path, fields: Mapping[str, Any], analyzer: Analyzer | None) -> Settings:
    """Such an index records no settings, so it gets Pyserini's defaults."""
    positions = all(field["positions"] for field in fields.values())
    analyzers = dict.fromkeys(fields, analyzer or Analyzer("english"))
    return Settings(analyzers, Scoring("pyserini"), positions=positions)


def foreign_document(id: str, stored: str | list[str]) -> Document:
    """From the stored `raw` field, or from `contents` as a list of one."""
    return Document(id, stored if isinstance(stored, str) else stored[0])
