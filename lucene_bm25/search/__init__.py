"""Everything that reads an index."""
