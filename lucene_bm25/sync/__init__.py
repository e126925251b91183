"""Keeping an index in step with folders."""

from .changes import Changes, sync_folder, sync_options
from .ledger import Ledger

__all__ = ["Changes", "Ledger", "sync_folder", "sync_options"]
