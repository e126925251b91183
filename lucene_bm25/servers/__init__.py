"""Elasticsearch and OpenSearch: export to them, search them, and read from them."""
