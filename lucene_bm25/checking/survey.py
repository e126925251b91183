"""How a server's documents differ from ours, and what that does to the statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from ..documents import Document
from ..servers.client import RefusalError
from ..servers.importing import exported_document
from ..storage.settings import field_text
from .pairing import Pairing

_SAMPLE = 1000


@dataclass
class Shift:
    """A change in one field's statistics."""

    documents: int = 0
    tokens: int = 0
    holding: Counter[str] = field(default_factory=Counter)

    def count(self, terms: Counter[str], sign: int) -> None:
        """Add a document, or with a sign of -1 take it away."""
        self.documents += sign * bool(terms)
        self.tokens += sign * terms.total()
        self.holding.update(dict.fromkeys(terms, sign))


@dataclass
class Group:
    """Documents that differ in one way, and by field what they add on the server."""

    ids: dict[str, None] = field(default_factory=dict)
    shifts: defaultdict[str, Shift] = field(default_factory=lambda: defaultdict(Shift))


class Survey:
    """Reads all documents of both sides once."""

    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self.missing, self.extra, self.changed = Group(), Group(), Group()
        self.has_sources = pairing.server.mapping.get("_source", {}).get("enabled", True)
        self.compares_text = pairing.settings.store and self.has_sources
        unseen = self._fingerprints()
        for id, source in pairing.server.sources():
            theirs = {name: self._their_text(name, source) for name in pairing.fields}
            if id not in unseen:
                self._note(self.extra, id, {}, theirs)
            elif unseen.pop(id) != _fingerprint(theirs) and self.compares_text:
                self._note(self.changed, id, self._our_texts(id), theirs)
        for id in unseen:
            self._note(self.missing, id, self._our_texts(id) if pairing.settings.store else {}, {})

    def _fingerprints(self) -> dict[str, int | None]:
        index = self._pairing.index
        if not self._pairing.settings.store:
            return dict.fromkeys(index.ids())
        return {
            str(document.id): _fingerprint(self._texts(document)) for document in index.documents()
        }

    def _texts(self, document: Document) -> dict[str, Any]:
        main = self._pairing.settings.field_named(None)
        return {
            name: tuple(document.tokens)
            if name == main and document.tokens is not None
            else field_text(document, name)
            for name in self._pairing.fields
        }

    def _our_texts(self, id: str) -> dict[str, Any]:
        return self._texts(self._pairing.index.get(id) or Document())

    def _their_text(self, name: str, source: dict[str, Any]) -> Any:
        pairing = self._pairing
        if name in pairing.pretokenized:
            return self._texts(exported_document("", source))[name]
        return "\n".join(filter(None, pairing.server.texts(source, pairing.fields[name])))

    def _note(self, group: Group, id: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        for name in self._pairing.fields:
            before, after = (
                self._pairing.our_terms(name, side.get(name, ())) for side in (ours, theirs)
            )
            # Texts that differ only where the analyzer does not look are the same text.
            if before != after or group is not self.changed:
                group.ids[id] = None
                group.shifts[name].count(before, -1)
                group.shifts[name].count(after, 1)

    def token_evidence(self, documents: Iterable[tuple[str, dict[str, Any]]]) -> str | None:
        """How the first of the server's documents that the two sides cut differently is cut."""
        pairing, rest = self._pairing, iter(documents)
        while self.has_sources and (some := list(islice(rest, _SAMPLE // 10))):
            for name, field_name in pairing.fields.items():
                held = [pairing.server.texts(source, field_name) for _, source in some]
                for (id, source), theirs in zip(some, pairing.their_terms(name, held), strict=True):
                    ours = pairing.our_terms(name, self._their_text(name, source))
                    if ours != theirs:
                        what = f"the {field_name} of document {id!r}"
                        analyzer = pairing.server.text_fields[field_name].analyzer
                        return describe_tokens(what, ours, theirs, analyzer)
        return None

    @cached_property
    def sampled_token_evidence(self) -> str | None:
        """`token_evidence` of the first documents."""
        return self.token_evidence(islice(self._pairing.server.sources(), _SAMPLE))

    @cached_property
    def any_token_evidence(self) -> str | None:
        """`token_evidence` of all documents."""
        return self.token_evidence(self._pairing.server.sources())

    @cached_property
    def server_may_hold_deleted(self) -> bool:
        """False only if the server says that it holds no deleted documents."""
        server = self._pairing.server
        try:
            statistics = server.client.request("GET", server.name, "_stats", "docs")
        except RefusalError:  # the user may read, but not monitor
            return True
        return bool(statistics["_all"]["total"]["docs"]["deleted"])


def describe_tokens(what: str, ours: Counter[str], theirs: Counter[str], analyzer: str) -> str:
    """The tokens that only one side makes."""
    here, there = (list(islice(only, 6)) for only in (ours - theirs, theirs - ours))
    return f"from {what}, only we make {here} and only the server's {analyzer!r} makes {there}"


def _fingerprint(texts: dict[str, Any]) -> int:
    return hash(tuple(texts.values()))
