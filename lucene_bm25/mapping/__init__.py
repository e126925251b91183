"""The mapping of a server's index, as a copy of that index keeps and follows it."""
