"""Going live on a server: a new index is filled unseen, and one alias change gives it its name."""

import re
import secrets
import time
from contextlib import suppress
from typing import Any, NamedTuple, Self

from ..errors import IndexExistsError, ServerError
from ..servers.client import NOT_FOUND, PAUSES, Client, RefusalError, native_scoring

_FORBIDDEN, _TIMEOUT = 403, 408
_STEM_BYTES = 200  # leaves room for the suffix within the servers' 255
_SWAP_TRIES = 4
DRAFT_SUFFIX = "-[0-9]{14}-[0-9a-f]{8}"


class _Serving(NamedTuple):
    """The index that a name stands for, and all of its aliases."""

    name: str
    aliases: dict[str, dict[str, Any]]


class Draft:
    """The index that is to serve as `name`. It is deleted on leaving, unless it went live."""

    def __init__(self, client: Client, name: str, overwrite: bool) -> None:
        self.client, self.index = client, ""
        self.analyzers: list[str] = []  # those that its settings define, a template's too
        self._name, self._overwrite = name, overwrite
        self._stem = name.encode()[:_STEM_BYTES].decode(errors="ignore")
        self._old = self._replaced()
        self._template_aliases: dict[str, dict[str, Any]] = {}
        self._may_be_live = False

    def _replaced(self) -> _Serving | None:
        """What serves under the name now, if it may be replaced."""
        label, name = self.client.label, self._name
        if (found := self._aliases(name)) is None:
            return None
        ours = f"{re.escape(name)}|{re.escape(self._stem)}{DRAFT_SUFFIX}"
        is_ours = len(found) == 1 and re.fullmatch(ours, next(iter(found)))
        other = None if is_ours else "a data stream, or an alias that no export made"
        refuse_replacing(label, name, other, self._overwrite)
        return _Serving(*found.popitem())

    def _aliases(self, name: str) -> dict[str, dict[str, Any]] | None:
        """The aliases of each index that a name stands for; None if it stands for nothing."""
        try:
            found = self.client.request("GET", name, "_alias")
        except RefusalError as error:
            if error.kind == "index_not_found_exception":
                return None
            raise
        return {index: held.get("aliases", {}) for index, held in found.items()}

    def create(self, definition: dict[str, Any]) -> str:
        """Make the index, in place of any made before. Returns our name for the server's BM25.

        It gets its final settings at once: a cluster may allow no others, and it is then complete,
        replicas too, as soon as it is filled.
        """
        self._discard()
        self.index = self._stem + draft_suffix()
        try:
            self._put(definition)
        except RefusalError as error:
            # An index template repeats an alias of the old index, which can have only one writer.
            held = self._old.aliases.items() if self._old else ()
            readers = {
                alias: own | {"is_write_index": False}
                for alias, own in held
                if f"alias [{alias}] has more than one write index" in str(error)
            }
            if not readers:
                raise
            self._put(definition | {"aliases": readers})
        (made,) = self.client.request("GET", self.index).values()
        self._template_aliases = made["aliases"]
        self.analyzers = list(made["settings"]["index"].get("analysis", {}).get("analyzer", ()))
        self._hide()
        return native_scoring(made["settings"]["index"])

    def _put(self, body: dict[str, Any]) -> None:
        try:
            self.client.request("PUT", self.index, body=body)
        except RefusalError as error:
            if error.status == _FORBIDDEN:
                raise ServerError(
                    f"{error}; an export must be allowed to manage, read and write"
                    f" {self._name!r} and '{self._stem}-*'"
                ) from None
            # Nobody else knows this name, so it exists only if our request arrived twice.
            if error.kind != "resource_already_exists_exception":
                raise

    def _hide(self) -> None:
        """Take the aliases off while it is empty, lest their readers find documents twice."""
        actions = [
            {"remove": {"index": self.index, "alias": alias}} for alias in self._template_aliases
        ]
        try:
            if actions:
                self.client.request("POST", "_aliases", body={"actions": actions})
        except RefusalError as error:
            if error.status != NOT_FOUND or self._aliases(self.index) != {self.index: {}}:
                raise

    def go_live(self) -> None:
        """Give it the name and the old index's aliases, and delete that, all in one step."""
        old = self._replaced()
        aliases = self._template_aliases | (old.aliases if old else {})
        # As an alias has only one writer, the second of two exports at once is refused.
        aliases[self._name] = aliases.get(self._name, {}) | {"is_write_index": True}
        actions: list[dict[str, Any]] = [{"remove_index": {"index": old.name}}] if old else []
        actions += [
            {"add": own | {"index": self.index, "alias": alias}} for alias, own in aliases.items()
        ]
        once = self.client.without_repeats()
        for pause in PAUSES[:_SWAP_TRIES]:
            is_one_under_way, self._may_be_live = self._may_be_live, True
            try:
                once.request("POST", "_aliases", body={"actions": actions})
                return
            except ServerError as error:
                fault = error
            time.sleep(pause)
            try:
                if self.index in (self._aliases(self._name) or ()):
                    return
            except ServerError:
                break
            if is_final(fault) and not is_one_under_way:
                self._may_be_live = False
                raise fault
        # The change may yet be carried out, so to delete the new index could lose both.
        raise ServerError(
            f"{fault}; {self._name!r} serves either the whole old index or the whole new one,"
            f" {self.index!r}. Delete that if GET /{self._name}/_alias does not name it"
        )

    def _discard(self) -> None:
        if self.index and not self._may_be_live:
            with suppress(ServerError):
                self.client.request("DELETE", self.index)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()


def is_final(fault: ServerError) -> bool:
    """Whether a request was refused, as against lost or left waiting."""
    return isinstance(fault, RefusalError) and fault.status < 500 and fault.status != _TIMEOUT


def draft_suffix() -> str:
    """What makes a name unique, and tells that an export made it."""
    return f"-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


def refuse_replacing(server: str, name: str, other: str | None, overwrite: bool) -> None:
    """A name is taken: by an index, which `overwrite` replaces, or by some `other` thing."""
    if other:
        raise IndexExistsError(f"on {server}, {name!r} is {other}")
    if not overwrite:
        raise IndexExistsError(
            f"{server} already has an index {name!r}; pass overwrite=True (--overwrite) to"
            " replace it"
        )
