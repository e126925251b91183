"""Export to Solr: a config set and the documents, written to a folder or sent through its API."""

from .loading import export_to_solr

__all__ = ["export_to_solr"]
