import csv
import io

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from lucene_bm25.documents import Document
from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_queries

EXPECTED = [Document("007", "heat, gas"), Document("2", "中文")]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n007,"heat, gas"\n2,中文\n',
        '007,"heat, gas"\n2,中文\n',
        "007\theat, gas\n2\t中文\n",
        "007;heat, gas\n2;中文\n",
        "007|heat, gas\n2|中文\n",
        " Doc ID ; Contents \n007; heat, gas\n2 ;中文\n",
        "编号\t正文\n007\theat, gas\n2\t中文\n",
        '"text","_id"\n"heat, gas","007"\n"中文","2"\n',
        '"007"\t"heat, gas"\n"2"\t"中文"\n',
        'id, text\n007, "heat, gas"\n2, 中文\n',
        'Our corpus,\n,\nid,text\n007,"heat, gas"\n,\n2,中文\n,\n',
        "Our corpus\t\n\t\n007\theat, gas\n2\t中文\n",
        "# Exported: today\n007\theat, gas\n2\t中文\n",
        "sep=;\nid;text\n007;heat, gas\n2;中文\n",
        "id;text;\n007;heat, gas;\nid;text;\n2;中文;\n",
        '"doc\nid";text\n007;heat, gas\n2;中文\n',
    ],
)
@pytest.mark.parametrize("name", ["corpus.csv", "corpus.TSV"])
def test_tables_as_people_save_them(text, name, save):
    assert list(read_corpus(save(name, text))) == EXPECTED


CELLS = st.text(' ab"\n\t,;|中\\', min_size=1, max_size=12).map(str.strip)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
def test_what_a_csv_writer_wrote(delimiter, quoting, rows, write):
    if (delimiter, quoting) == ("\t", csv.QUOTE_MINIMAL):
        # With both, the lines of one row can be just those of two rows of a plain TSV.
        assume(not any({"\t", "\n"} <= set(title + text) for title, text in rows))
    expected = [Document(str(n), text, title) for n, (title, text) in enumerate(rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "title", "text"), *((d.id, d.title, d.text) for d in expected)])
    assert list(read_corpus(write("c.csv", text.getvalue()))) == expected


def test_quotes_in_a_plain_tsv_are_text(write):
    texts = [
        '"Hello" he said',
        '"never closed',
        "plain",
        'a nail of 5"',
        '"a phrase"',
        '"',
        '"open',
    ]
    path = write("c.tsv", "".join(f"{number}\t{text}\n" for number, text in enumerate(texts)))
    assert [document.text for document in read_corpus(path)] == texts


def test_a_cell_may_be_long(write):
    (document,) = read_corpus(write("c.csv", 'id,text\n1,"' + "word\n" * 50_000 + 'end"\n'))
    assert document.text == "word\n" * 50_000 + "end"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2020", "-3", ""], [2020, -3, None]),
        (["2020.0", "NA", "#DIV/0!"], [2020, None, None]),
        (["1", "2.5", "1e-3"], [1.0, 2.5, 0.001]),
        (["1,5", "2"], [1.5, 2.0]),
        (["TRUE", "false"], [True, False]),
        (["90210"] * 3_000 + ["02134"], ["90210"] * 3_000 + ["02134"]),
        (["1,234.50", "5"], [1234.5, 5.0]),
        (["1.234,5", "-1\xa0234,5", "0,5"], [1234.5, -1234.5, 0.5]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["2024/1/31", "2024年2月1日", "2024-3-4"], ["2024-01-31", "2024-02-01", "2024-03-04"]),
        (["2024/1/31 9:05", "2024-01-31 09:05"], ["2024-01-31 09:05:00", "2024-01-31 09:05"]),
        (["1.2.3", "2024-13-45"], ["1.2.3", "2024-13-45"]),
        (["1" * 20], ["1" * 20]),
        (["NA", "EU"], ["NA", "EU"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_metadata_column_has_one_type(cells, values, write):
    path = write("c.csv", "text;Key\n" + "".join(f"x;{cell}\n" for cell in cells))
    found = [document.metadata.get("Key") for document in read_corpus(path)]
    assert repr(found) == repr(values)


@pytest.mark.parametrize(
    ("text", "option", "options"),
    [
        ("sku,blurb\n1,heat\n", "text_column=", {"id_column": "sku", "text_column": "blurb"}),
        ("id,blurb\n1,heat\n", "text_column=", {"text_column": "Blurb"}),
        ("1,,heat\n", "columns=", {"columns": ["id", "title", "text"]}),
        ("1\theat\t\t2\n", "columns=", {"columns": "id, text, title, n"}),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(text, option, options, write):
    path = write("c.csv", text)
    with pytest.raises(InputError, match=f"line 1: .*{option}"):
        list(read_corpus(path))
    assert [(d.id, d.text) for d in read_corpus(path, **options)] == [("1", "heat")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,text\n1,"a\nb"\n2,heat, gas\n', "line 4: expected 2 cells"),
        ("id,text,year\n1,broken\nline,2020\n", "line 2: expected 3 cells"),
        ("1 lost its tab\n2\tb\n3\tc\n", "line 1: expected 2 cells"),
        ('id,text\n1,a\n2,"open\n3,c\n', "line 3: a quoted cell is not closed"),
        ("id,text\n1,a\n,b\n", "line 3: an id must be"),
        ("1,a\n2,b\nid,text\nx3,c\n", "line 1: .* above the header; move line 3"),
        ("id,text,text\n1,a,b\n", "line 1: two columns are named 'text'"),
        ("```\nid,text\n1,a\n```\n", "line 4: remove the code fence"),
    ],
)
def test_a_faulty_row_is_named(text, message, write):
    with pytest.raises(InputError, match=message):
        list(read_corpus(write("c.csv", text)))


@pytest.mark.parametrize("id", ["12.0", "1.23457E+11"])
def test_ids_that_a_spreadsheet_changed_are_reported(id, write):
    with pytest.warns(UserWarning, match="kept as typed"):
        assert list(read_corpus(write("c.csv", f"id,text\n{id},x\n"))) == [Document(id, "x")]


def test_one_column_has_no_ids(write):
    expected = [Document(None, "heat, gas in a pipe"), Document(None, "lift")]
    assert list(read_corpus(write("c.csv", 'text\n"heat, gas in a pipe"\nlift\n'))) == expected
    assert list(read_corpus(write("c.csv", '"heat, gas in a pipe"\nlift\n'))) == expected
    assert list(read_corpus(write("c.tsv", 'text\n"a\nb"\n'))) == [Document(None, "a\nb")]


@pytest.mark.parametrize(
    ("plain", "odd"),
    [
        *(("5", odd) for odd in ["1,234", "1.234", "1\xa0234", "$5", "5,50 €"]),
        *(("2024-01-02", odd) for odd in ["01/02/24", "1/2/24 9:05", "31-Jan-24"]),
    ],
)
def test_a_number_or_date_that_stays_text_is_reported_once(plain, odd, write):
    path = write("c.csv", f"text;Key\nx;{plain}\nx;{odd}\nx;{odd}\n")
    with pytest.warns(UserWarning, match="line 3: .* 'Key' is kept as text") as caught:
        assert [document.metadata["Key"] for document in read_corpus(path)] == [plain, odd, odd]
    assert len(caught) == 1


@pytest.mark.parametrize("label", ["Total", "Grand total:", "合计"])
def test_a_row_of_totals_is_no_document(label, write):
    path = write("c.csv", f"id,text,n\ntotal,a company,1\n2,,2\n{label},,3 in all\n")
    with pytest.warns(UserWarning, match="line 4: skipped a row of totals") as caught:
        found = [(document.id, document.metadata["n"]) for document in read_corpus(path)]
    assert (found, len(caught)) == ([("total", 1), ("2", 2)], 1)


def test_ids_after_the_texts_are_not_taken_for_texts(write):
    path = write("c.tsv", "中文\td1\nheat\td2\n")
    with pytest.raises(InputError, match="columns= as text,id"):
        list(read_corpus(path))
    assert [document.id for document in read_corpus(path, columns="text,id")] == ["d1", "d2"]


def test_a_header_that_repeats_the_given_columns_is_no_document(write):
    path = write("c.csv", "ID,Text\n1,heat\n")
    assert list(read_corpus(path, columns="id,text")) == [Document("1", "heat")]


@pytest.mark.parametrize(
    "text", ["name,description\nPump,Moves water\n", "问题,答案\n怎么付款,微信\n"]
)
def test_a_row_that_may_be_a_header_is_not_taken_for_a_document(text, write):
    path = write("c.csv", text)
    with pytest.raises(InputError, match=r"line 1: .*text_column=.* columns="):
        list(read_corpus(path))
    assert len(list(read_corpus(path, columns="id,text"))) == 2


def test_words_serve_as_ids_without_a_header(write):
    path = write("c.tsv", "fins\tThey speed up heat transfer\nfan\tIt turns\n")
    assert [document.id for document in read_corpus(path)] == ["fins", "fan"]


@pytest.mark.parametrize("header", ["id，text\n", ""])
def test_full_width_commas_between_columns_are_named(tmp_path, header):
    path = tmp_path / "typed.csv"
    path.write_text(f"{header}1，你好世界\n2，再见\n", "utf-8")
    for read in (lambda: list(read_corpus(path)), lambda: read_queries(path)):
        with pytest.raises(InputError, match="full-width commas"):
            read()
    assert [one.text for one in read_corpus(path, columns=["text"])][-1] == "2，再见"


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_title_that_could_name_a_column_is_still_a_title(tmp_path, name, delimiter):
    path = tmp_path / name
    path.write_text("Contents\nid,text\n1,hello world\n2,bye\n".replace(",", delimiter))
    assert [(one.id, one.text) for one in read_corpus(path)] == [("1", "hello world"), ("2", "bye")]
