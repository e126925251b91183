"""What goes into an index is found again, and comes back as it was given."""

import datetime

import pytest
from support import ids

import lucene_bm25 as lb


@pytest.mark.parametrize("is_built_empty", [False, True])
def test_the_columns_of_the_build_serve_again(tmp_path, is_built_empty):
    record = {"sku": "p1", "description": "steel pump", "text": "ad copy", "name": "Pump"}
    corpus = lb.read_corpus(
        [record], id_column="sku", text_column="description", title_column="name"
    )
    with lb.Index.build([] if is_built_empty else corpus, tmp_path) as index:
        index.add(corpus if is_built_empty else [])
        before = index.get("p1")
    index = lb.Index.open(tmp_path)
    assert index.add(record) == ["p1"]
    assert (index.get("p1"), ids(index.search("steel"))) == (before, ["p1"])
    index.add({"id": "p2", "text": "brass valve"})
    index.add(lb.read_corpus([{**record, "sku": "p3"}], text_column="text"))
    index.add(record)
    assert [ids(index.search(word)) for word in ("brass", "copy", "steel")] == [
        ["p2"],
        ["p3"],
        ["p1"],
    ]


def test_years_pass_ranges_however_they_were_saved():
    years = [2021, "2021", " 2021 ", "２０２１", "2021年", "2021.0", "+2021", ["n/a", "2021"]]
    others = ["2019", "02021", "2,021", "2021a", "2021-22", "-2021", "n/a"]
    records = [{"text": "x", "year": year} for year in years + others]
    with lb.Index.build(records) as index:
        found = index.documents({"year": {"$gt": 2020, "$lte": 2021}})
        assert [document.metadata["year"] for document in found] == years
        assert index.ids({"year": {"$lt": 0}}) == ["13"]


def test_dates_pass_ranges_however_they_were_saved():
    dates = ["2024-03-01", "2024/03/01", "2024/3/1", "2024.3.1", "2024-3-1", "２０２４／０３／０１"]
    dates += ["2024年3月1日", "2024/3/1 9:05", "2024年03月01日 23:59:59", "2024/03/02T01:00+08:00"]
    others = ["2024/03/02", "01/03/2024", "2024/13/01", "2024/3-1", "2024/03/011", "2024/3/1 or 2"]
    with lb.Index.build([{"text": "x", "on": on} for on in dates + others]) as index:
        for day in ("2024-03-01", "2024/3/1", datetime.date(2024, 3, 1)):
            found = index.documents({"on": {"$gte": day, "$lte": day}})
            assert [document.metadata["on"] for document in found] == dates
