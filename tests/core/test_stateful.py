"""Random histories of changes against a dict."""

import shutil
import tempfile

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from support import ids, pairs

import lucene_bm25 as lb

IDS = st.sampled_from(["a", "b", "c", "7", "文", "\ufeff\0"])
WORDS = st.sampled_from(["cat", "dog", "北京"])
YEARS = st.one_of(st.integers(0, 4), st.sampled_from([1.5, "n/a", None]))
DOCUMENTS = st.lists(
    st.builds(
        lb.Document,
        IDS,
        st.lists(WORDS, max_size=4).map(" ".join),
        metadata=st.fixed_dictionaries({"year": YEARS}),
    ),
    max_size=4,
    unique_by=lambda document: document.id,
)


def since(year, document):
    value = document.metadata["year"]
    return isinstance(value, int | float) and value >= year


@seed(20)
class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.path = tempfile.mkdtemp()
        self.model = {"a": lb.Document("a", "cat", metadata={"year": 1})}
        self.index = lb.Index.build(self.model.values(), self.path)

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.path)

    @rule(documents=DOCUMENTS)
    def add(self, documents):
        self.index.add(documents)
        self.model |= {document.id: document for document in documents}

    @rule(doomed=st.sets(IDS, max_size=3))
    def delete(self, doomed):
        assert self.index.delete(doomed) == len(doomed & self.model.keys())
        self.model = {id: document for id, document in self.model.items() if id not in doomed}

    @rule(year=st.integers(0, 4))
    def delete_where(self, year):
        self.index.delete(where={"year": {"$gte": year}})
        self.model = {id: d for id, d in self.model.items() if not since(year, d)}

    @rule(
        steps=st.lists(st.one_of(DOCUMENTS, st.sets(IDS, max_size=2)), max_size=5),
        keep=st.booleans(),
    )
    def batch(self, steps, keep):
        before = dict(self.model)
        try:
            with self.index.batch():
                for step in steps:
                    (self.delete if isinstance(step, set) else self.add)(step)
                if not keep:
                    raise KeyboardInterrupt
        except KeyboardInterrupt:
            self.model = before

    @rule(query=WORDS)
    def compact(self, query):
        self.index.compact()
        self.index.verify()
        with lb.Index.build(self.model.values()) as fresh:
            assert pairs(self.index.search(query)) == pairs(fresh.search(query))

    @rule()
    def reopen(self):
        self.index.close()
        self.index = lb.Index.open(self.path)

    @rule(query=WORDS, year=st.integers(0, 4))
    def search(self, query, year):
        where = {"year": {"$gte": year}}
        hits = self.index.search(query, where=where)
        assert set(ids(hits)) == {
            id for id, d in self.model.items() if query in d.text and since(year, d)
        }
        assert pairs(hits) == [
            pair for pair in pairs(self.index.search(query)) if pair[0] in ids(hits)
        ]
        assert pairs(hits) == pairs(self.index.search_many([query] * 100, where=where)["0"])

    @invariant()
    def holds_the_model(self):
        assert len(self.index) == len(self.model)
        assert {document.id: document for document in self.index.documents()} == self.model


TestHistories = Histories.TestCase
TestHistories.settings = settings(
    max_examples=25,
    stateful_step_count=20,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
