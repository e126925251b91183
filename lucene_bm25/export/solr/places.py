"""Going live on Solr: a new core or collection is filled unseen, and one step gives it its name."""

import io
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Self
from zipfile import ZIP_DEFLATED, ZipFile

from ...errors import InputError, ServerError
from ...servers.solr import Solr
from ..draft import DRAFT_SUFFIX, draft_suffix, is_final, refuse_replacing
from ..options import ExportOptions


class Place(ABC):
    """What is to serve under a name. It is deleted on leaving, unless it went live.

    `draft` is its own name until then, and that of its config set for good.
    """

    def __init__(self, solr: Solr, options: ExportOptions) -> None:
        self.solr, self._options, self._name = solr, options, options.name
        self.draft = options.name + draft_suffix()
        self._may_be_live = False
        self._replaced()

    @abstractmethod
    def _serving(self) -> str | None:
        """The name under which what serves now was made."""

    @abstractmethod
    def _create(self) -> None: ...

    @abstractmethod
    def _switch(self, has_old: bool) -> None: ...

    @abstractmethod
    def _delete(self, made_as: str) -> None:
        """Delete the one of the two that does not serve."""

    @abstractmethod
    def shards(self) -> list[dict[str, str]]:
        """For each shard, the parameters that direct a search to it."""

    def _replaced(self) -> str | None:
        old = self._serving()
        if old is not None:
            is_ours = bool(re.fullmatch(re.escape(self._name) + DRAFT_SUFFIX, old))
            other = None if is_ours else "a core, collection or alias that no export made"
            refuse_replacing(self.solr.label, self._name, other, self._options.overwrite)
        return old

    def create(self, files: dict[str, str]) -> None:
        """Make it, empty, with a config set of these files."""
        archive = io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED) as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
        self.solr.config_set("PUT", self.draft, archive.getvalue())
        self._create()

    def go_live(self) -> None:
        """Give it the name, and then delete what had that."""
        old = self._replaced()
        self._may_be_live = True
        try:
            self._switch(old is not None)
        except ServerError as fault:
            # To swap two cores twice is to undo it, so we look and do not repeat.
            serving = None
            with suppress(ServerError):
                serving = self._serving() or ""
            if serving != self.draft:
                if serving is not None and is_final(fault):
                    self._may_be_live = False
                    raise
                raise ServerError(
                    f"{fault}; {self._name!r} serves either the whole old index or the whole new"
                    f" one, which was made as {self.draft!r}. Delete the other"
                ) from None
        if old:
            self._discard(old)

    def _discard(self, made_as: str) -> None:
        with suppress(ServerError):
            try:
                self._delete(made_as)
            except ServerError as fault:
                if not is_final(fault):  # a refusal means that it was never made
                    raise
            self.solr.config_set("DELETE", made_as)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._may_be_live:
            self._discard(self.draft)


class _Core(Place):
    """On a Solr that stands alone. A core keeps its folder when it gets another name."""

    def _admin(self, action: str, **parameters: str) -> dict[str, dict[str, dict[str, str]]]:
        return dict(self.solr.ask("admin", "cores", action=action, **parameters))

    def _serving(self) -> str | None:
        status = self._admin("STATUS", core=self._name, indexInfo="false")["status"][self._name]
        return PureWindowsPath(status["instanceDir"]).name if status else None  # takes / and \

    def _create(self) -> None:
        if self._options.shards > 1 or self._options.replicas:
            raise InputError(f"{self.solr.label} is no SolrCloud, so it has no shards or replicas")
        self._admin("CREATE", name=self.draft, configSet=self.draft)

    def _switch(self, has_old: bool) -> None:
        self._admin("SWAP" if has_old else "RENAME", core=self.draft, other=self._name)

    def _delete(self, made_as: str) -> None:
        self._admin("UNLOAD", core=self.draft, deleteInstanceDir="true")

    def shards(self) -> list[dict[str, str]]:
        return [{}]


class _Collection(Place):
    """On SolrCloud, where the name is an alias."""

    def _admin(self, action: str, **parameters: object) -> dict[str, dict[str, str]]:
        return dict(self.solr.ask("admin", "collections", action=action, **parameters))

    def _serving(self) -> str | None:
        if self._name in self._admin("LIST")["collections"]:
            return self._name
        return self._admin("LISTALIASES").get("aliases", {}).get(self._name)

    def _create(self) -> None:
        replicas = self._options.replicas
        given = {"collection.configName": self.draft, "numShards": self._options.shards}
        given |= {} if replicas is None else {"replicationFactor": replicas + 1}
        self._admin("CREATE", name=self.draft, waitForFinalState="true", **given)

    def _switch(self, has_old: bool) -> None:
        self._admin("CREATEALIAS", name=self._name, collections=self.draft)

    def _delete(self, made_as: str) -> None:
        self._admin("DELETE", name=made_as)

    def shards(self) -> list[dict[str, str]]:
        return [{"shards": f"shard{number + 1}"} for number in range(self._options.shards)]


def new_place(solr: Solr, options: ExportOptions) -> Place:
    """A core or a collection, whichever this Solr has."""
    is_cloud = solr.ask("admin", "info", "system")["mode"] == "solrcloud"
    return (_Collection if is_cloud else _Core)(solr, options)
