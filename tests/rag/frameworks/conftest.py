"""These modules import a framework as they are collected, to inherit its standard tests."""

import os

import pytest
from _pytest.mark.expression import Expression

import lucene_bm25 as lb

os.environ |= {
    "HAYSTACK_TELEMETRY_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
}


def pytest_ignore_collect(config):
    markers = Expression.compile(config.option.markexpr or "frameworks")
    return None if markers.evaluate(lambda name, **_: name == "frameworks") else True


@pytest.fixture(scope="session")
def articles():
    return [
        lb.Document(
            "a", "Heat flows in steel.", "", {"year": 2019, "tags": ["x", "y"], "by": "li"}
        ),
        lb.Document("b", "Heat, heat and heat.", "", {"year": 2021, "tags": ["y"], "by": ""}),
        lb.Document("c", "The heat of the sun warms the sea.", "", {"year": 2023, "tags": []}),
        lb.Document("d", "北京是中国的首都。", "", {"year": 2023, "by": "wang"}),
    ]


@pytest.fixture(scope="session")
def index(articles, tmp_path_factory):
    with lb.Index.build(articles, tmp_path_factory.mktemp("frameworks") / "index") as index:
        yield index


@pytest.fixture(scope="session")
def dated_index():
    times = ["2024-03-01", "2024-03-02", "2024-03-02T10:00:00", "2024-03-03T00:00:00"]
    with lb.Index.build({"text": "news", "at": time} for time in times) as index:
        yield index


@pytest.fixture(scope="session")
def split_index():
    document = lb.Document("doc", "Whales sing. Whales dive deep.", "Sea")
    with lb.Index.build([document], passages=20) as index:
        yield index
