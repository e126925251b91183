"""Random histories of changes against a dict, and against a fresh open of the folder."""

import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import ids, pairs

import lucene_bm25 as lb

IDS = st.sampled_from(["a", "a#0", "a#1", "a#1#0", "b", "7", "文", "\ufeff\0"])
WORDS = st.sampled_from(["cat", "dog", "北京"])
TEXTS = st.lists(WORDS, max_size=4).map(" ".join)
NUMBERS = {0: 0, 1: 1, 3: 3, 1.5: 1.5, "2": 2, "４": 4}
YEARS = st.sampled_from([*NUMBERS, "n/a", None])
TAGS = st.lists(st.sampled_from(["red", "wine", "red wine", "wine glass"]), max_size=3)
METADATA = st.fixed_dictionaries({"year": YEARS, "tags": TAGS})
DOCUMENTS = st.lists(
    st.builds(lb.Document, IDS, TEXTS, metadata=METADATA),
    max_size=4,
    unique_by=lambda document: document.id,
)
ID_LISTS = st.lists(IDS, max_size=3)
FILTERS = st.recursive(
    st.one_of(
        st.integers(0, 4).map(lambda year: {"year": {"$gte": year}}),
        st.sampled_from(["red", "red wine"]).map(lambda tag: {"tags": tag}),
        st.builds(lambda op, some: {"$id": {op: some}}, st.sampled_from(["$in", "$nin"]), ID_LISTS),
        st.builds(lambda op, one: {"$id": {op: one}}, st.sampled_from(["$eq", "$ne"]), IDS),
    ),
    lambda inner: st.one_of(
        inner.map(lambda one: {"$not": one}),
        st.builds(lambda op, *two: {op: list(two)}, st.sampled_from(["$and", "$or"]), inner, inner),
    ),
    max_leaves=3,
)
CHANGES = st.one_of(
    st.tuples(st.just("add"), DOCUMENTS),
    st.tuples(st.just("delete"), ID_LISTS),
    st.tuples(st.just("delete_where"), FILTERS),
    st.tuples(st.just("update"), IDS, st.fixed_dictionaries({}, optional={"text": TEXTS}), YEARS),
)
FATES = st.sampled_from(["commit", "commit", "fail"])
BATCHES = st.recursive(
    CHANGES, lambda inner: st.tuples(st.just("batch"), st.lists(inner, max_size=4), FATES)
)


def passes(where, document):
    ((key, value),) = where.items()
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(passes(part, document) for part in value)
    if key == "$not":
        return not passes(value, document)
    if key == "tags":
        return value in document.metadata["tags"]
    ((operator, operand),) = value.items()
    if key == "year":
        return NUMBERS.get(document.metadata["year"], -1) >= operand
    named = operand if operator.endswith("in") else [operand]
    return (document.id in named) == (operator in ("$in", "$eq"))


def named_ids(where):
    ((key, value),) = where.items()
    if key in ("$and", "$or", "$not"):
        return {id for part in ([value] if key == "$not" else value) for id in named_ids(part)}
    if key != "$id":
        return set()
    (operand,) = value.values()
    return set(operand) if isinstance(operand, list) else {operand}


def passage_ids(document):
    """Passages of four characters hold one word each."""
    return [f"{document.id}#{n}" for n in range(max(1, len(document.text.split())))]


class Histories(RuleBasedStateMachine):
    """The index is opened through a link where there are links, so that it can be re-pointed."""

    def __init__(self, passages):
        super().__init__()
        self.passages, self.root, self.names = passages, Path(tempfile.mkdtemp()), count()
        self.model = {"a": lb.Document("a", "cat dog", metadata={"year": 1, "tags": ["red"]})}
        self.path = self.new_folder()
        self.build(self.path).close()
        self.saved = shutil.copytree(self.path, self.new_folder()), dict(self.model)
        if os.name == "posix":
            self.point_at(self.path)
        self.index = lb.Index.open(self.path)
        self.is_doomed = False

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.root)

    def new_folder(self):
        return self.root / str(next(self.names))

    def build(self, path, **options):
        documents = [lb.Document("spare", metadata={"year": 0, "tags": "red"})]
        index = lb.Index.build(
            documents, path, fields=["text", "tags"], passages=self.passages, **options
        )
        with index.batch():  # the spare has made both keys known to filters
            index.delete("spare")
            index.add(self.model.values())
        return index

    def point_at(self, folder):
        self.path, link = self.root / "current", self.new_folder()
        link.symlink_to(folder)
        link.replace(self.path)

    def apply(self, index, step):
        getattr(self, f"do_{step[0]}")(index, *step[1:])

    def do_add(self, index, documents):
        index.add(documents)
        self.model |= {document.id: document for document in documents}

    def do_delete(self, index, doomed):
        self.remove(lambda: index.delete(doomed), {"$id": {"$in": doomed}})

    def do_delete_where(self, index, where):
        self.remove(lambda: index.delete(where=where), where)

    def remove(self, delete, where):
        if (named_ids(where) - self.model.keys()) & self.rows(self.model.values()):
            with pytest.raises(lb.InputError, match="is a passage"):
                delete()
            return
        doomed = [document for document in self.model.values() if passes(where, document)]
        assert delete() == len(self.rows(doomed))
        self.model = {id: kept for id, kept in self.model.items() if kept not in doomed}

    def do_update(self, index, id, parts, year):
        if id not in self.model:
            with pytest.raises(lb.InputError, match="no document"):
                index.update(id, parts)
            return
        metadata = self.model[id].metadata | {"year": year}
        self.model[id] = msgspec.structs.replace(self.model[id], metadata=metadata, **parts)
        assert index.update(id, parts | {"year": year}) == self.model[id]

    def do_batch(self, index, steps, fate):
        with suppress(KeyError), index.batch():
            for step in steps:
                self.apply(index, step)
            if fate == "fail":
                self.is_doomed = True
                raise KeyError

    def rows(self, documents):
        return {id for one in documents for id in (passage_ids(one) if self.passages else [one.id])}

    @rule(step=st.one_of(CHANGES, BATCHES), by_another=st.booleans())
    def change(self, step, by_another):
        before, self.is_doomed = dict(self.model), False
        try:
            self.apply(lb.Index.open(self.path) if by_another else self.index, step)
        except lb.InputError as error:
            if not (self.is_doomed and "none of it" in str(error)):
                raise
        if self.is_doomed:
            self.model = before

    @rule()
    def back_up(self):
        self.saved = shutil.copytree(self.path, self.new_folder()), dict(self.model)

    @precondition(lambda _: os.name == "posix")
    @rule(how=st.sampled_from(["link", "move"]), step=CHANGES)
    def restore_the_backup_with_a_change(self, how, step):
        copy, self.model = shutil.copytree(self.saved[0], self.new_folder()), dict(self.saved[1])
        with lb.Index.open(copy) as index:
            self.apply(index, step)
        if how == "link":
            self.point_at(copy)
        else:
            folder = self.path.resolve()
            folder.rename(self.new_folder())
            copy.rename(folder)

    @rule()
    def overwrite(self):
        self.build(self.path, overwrite=True).close()

    @rule(query=WORDS)
    def compact(self, query):
        self.index.compact()
        self.index.verify()
        options = {"fields": ["text"], "passages": self.passages}
        with lb.Index.build(self.model.values(), **options) as fresh:
            found = self.index.search(query, 100, fields=["text"])
            assert pairs(found) == pairs(fresh.search(query, 100))

    @rule(query=WORDS, where=FILTERS)
    def search(self, query, where):
        passing = {id: one for id, one in self.model.items() if passes(where, one)}
        if self.passages and named_ids(where) & self.rows(self.model.values()):
            return  # the filter names a passage too
        assert {one.id: one for one in self.index.documents(where, whole=True)} == passing
        hits = self.index.search(query, 100, where=where, best_passage=bool(self.passages))
        assert set(ids(hits)) == {id for id, one in passing.items() if query in one.text}
        if not self.passages:
            assert pairs(hits) == pairs(self.index.search_many([query] * 100, where=where)["0"])

    @invariant()
    def holds_the_model_as_a_fresh_open_does(self):
        index, documents = self.index, self.model.values()
        assert {one.id: one for one in index.documents(whole=True)} == self.model
        assert [index.get(id) for id in self.model] == list(documents)
        phrase = index.search('"red wine"', 100, fields=["tags"], syntax=True)
        assert set(ids(phrase)) == self.rows(
            d for d in documents if "red wine" in d.metadata["tags"]
        )
        with lb.Index.open(self.path) as fresh:
            assert index.ids() == fresh.ids() == sorted(self.rows(documents))
            assert index.search("cat dog red", 100) == fresh.search("cat dog red", 100)


@pytest.mark.parametrize("passages", [None, pytest.param(4, marks=pytest.mark.frameworks)])
def test_histories(passages):
    run_state_machine_as_test(
        seed(20)(lambda: Histories(passages)),
        settings=settings(
            max_examples=int(os.environ.get("HISTORIES", "20")),
            stateful_step_count=20,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
