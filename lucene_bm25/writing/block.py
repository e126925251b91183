"""A `with` block whose clean-up survives Ctrl-C."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class _WatchedExit:
    """An `__exit__` that the `with` statement alone refers to.

    Python can raise KeyboardInterrupt on entering `__exit__`, before any `try` in it. The statement
    drops its reference however it ends, and that sets off the clean-up.
    """

    def __get__(self, block: "Block[Any] | None", kind: type) -> Callable[..., None]:
        if block is None:
            return Block._exit
        end = partial(block._exit)
        if not block._is_entered:  # `with` looks it up first
            block._watch = weakref.finalize(end, block.release)
            block._watch.atexit = False
        return end


class Block(ABC, Generic[Value]):
    """Calls `begin`; then `finish` if the block succeeds; and `release` in every case."""

    _watch: "weakref.finalize[..., Any] | None" = None
    _is_entered = False

    @abstractmethod
    def begin(self) -> Value:
        """Gives the value for `as`."""

    @abstractmethod
    def finish(self) -> None:
        """Makes the block's work last."""

    @abstractmethod
    def release(self) -> None:
        """May be called at any stage, and again after it was interrupted."""

    def __enter__(self) -> Value:
        self._is_entered = True
        try:
            return self.begin()
        except BaseException:
            self._end()
            raise

    def _exit(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self.finish()
        finally:
            self._end()

    def _end(self) -> None:
        self.release()
        if self._watch:
            self._watch.detach()

    __exit__ = _WatchedExit()
