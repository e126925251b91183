"""The query language of Elasticsearch and OpenSearch, answered locally with their scores."""

from .body import WHOLE_QUERY, Dsl, Template

__all__ = ["WHOLE_QUERY", "Dsl", "Template"]
