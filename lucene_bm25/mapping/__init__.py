"""The mapping of a server's index, as a copy of that index keeps and follows it."""

from .definition import ServerMapping
from .fields import Field

__all__ = ["Field", "ServerMapping"]
