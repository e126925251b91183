"""Keeping an index in step with folders."""

from .changes import Changes, if_unchanged, sync_folder, sync_options
from .ledger import Ledger

__all__ = ["Changes", "Ledger", "if_unchanged", "sync_folder", "sync_options"]
