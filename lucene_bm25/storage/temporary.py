"""The folder of an index that was built without a path."""

import os
import shutil
import tempfile
import weakref

from .. import engine
from ..errors import writing
from .folders import as_path


class TemporaryFolder:
    """Removed by `remove` or, as Windows keeps a file that is open, when its last user closes."""

    def __init__(self) -> None:
        with writing("a temporary folder"):
            self.path = as_path(tempfile.mkdtemp(prefix="lucene-bm25-"))
        self._process = os.getpid()
        self._is_wanted = True
        self._users: weakref.WeakSet[object] = weakref.WeakSet()

    def is_used_by(self, user: object, files: engine.Handle) -> None:
        """Notes that the engine has files open for as long as `user` lives, or until exit."""
        if user not in self._users:
            self._users.add(user)
            weakref.finalize(user, self._close, files)

    def _close(self, files: engine.Handle) -> None:
        files.release()
        if not self._is_wanted:
            self.remove()

    def remove(self) -> None:
        """A forked child leaves its parent's folder alone."""
        self._is_wanted = False
        if os.getpid() == self._process:
            shutil.rmtree(self.path, ignore_errors=True)
