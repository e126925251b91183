"""How the documents of two sides differ, and what that does to the statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from .sides import Content, Side, Values

# Indexes of up to this many documents are read whole. Of larger ones, each side gives a sample.
WHOLE = 10_000
SAMPLE = 1000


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
    """Documents that differ in one way, and by field what they add on their side."""

    ids: dict[str, None] = field(default_factory=dict)
    shifts: defaultdict[str, Shift] = field(default_factory=lambda: defaultdict(Shift))


class Survey:
    """Compares the text `fields` and other `keys` of the `suspects` and of more documents."""

    def __init__(
        self,
        ours: Side,
        theirs: Side,
        fields: Sequence[str],
        keys: Sequence[str],
        suspects: Iterable[str],
    ) -> None:
        self._ours, self._theirs, self._fields, self._keys = ours, theirs, fields, keys
        self.missing, self.extra, self.changed, self.hidden = Group(), Group(), Group(), Group()
        self.compares_text = ours.has_text and theirs.has_text
        our_size, their_size = ours.size(), theirs.size()
        self.is_whole = max(our_size, their_size) <= WHOLE
        names, ids = [*fields, *keys], None
        if not self.is_whole:
            sampled = (id for side in (ours, theirs) for id, _ in islice(side.contents([]), SAMPLE))
            ids = list(dict.fromkeys([*islice(dict.fromkeys(suspects), SAMPLE), *sampled]))
        here, there = (dict(side.contents(names, ids)) for side in (ours, theirs))
        self._texts = there if theirs.has_text else here
        self._evidence: dict[str, tuple[str, Counter[str], Counter[str]] | None] = {}
        self.hidden.ids = dict.fromkeys(theirs.hidden([id for id in here if id not in there]))
        for id in here | there:
            if id in self.hidden.ids:
                continue  # it still counts in their statistics
            if id not in here:
                self._note(self.extra, id, {}, there[id])
            elif id not in there:
                self._note(self.missing, id, here[id], {})
            elif self.compares_text and here[id] != there[id]:
                self._note(self.changed, id, here[id], there[id])
        # How many more documents their side has, beyond those seen.
        self.surplus = their_size - our_size - len(self.extra.ids) + len(self.missing.ids)
        self.surplus = 0 if self.hidden.ids else self.surplus

    def _note(self, group: Group, id: str, ours: Content, theirs: Content) -> None:
        is_changed = group is self.changed
        if not is_changed or not all(_alike(ours[key], theirs[key]) for key in self._keys):
            group.ids[id] = None
        for name in self._fields:
            pair = [ours.get(name, []), theirs.get(name, [])]
            if pair[0] == pair[1]:
                continue
            before, after = self._ours.terms(name, pair, as_queries=False)
            # Texts that differ only where the analyzer does not look are the same text.
            if before != after:
                group.ids[id] = None
                group.shifts[name].count(before, -1)
                group.shifts[name].count(after, 1)

    def other_tokens(self, name: str) -> tuple[str, Counter[str], Counter[str]] | None:
        """The first document that the sides cut differently: its id, and the terms of each."""
        if name not in self._evidence:
            self._evidence[name] = None
            rest = iter(self._texts.items())
            while not self._evidence[name] and (some := list(islice(rest, SAMPLE // 5))):
                texts = [content.get(name, []) for _, content in some]
                cuts = (side.terms(name, texts, False) for side in (self._ours, self._theirs))
                differing = (
                    (id, ours, theirs)
                    for (id, _), ours, theirs in zip(some, *cuts, strict=True)
                    if ours != theirs
                )
                self._evidence[name] = next(differing, None)
        return self._evidence[name]


def _alike(ours: Values, theirs: Values) -> bool:
    return sorted(ours) == sorted(theirs)
