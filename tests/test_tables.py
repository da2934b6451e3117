"""Tables as people save them."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdc_core import GdcError
from gdc_core.batches.tables import table_from_bytes

HEADER = ["Name", "About it"]
ROWS = [["Crème, “extra”; rich", 'Says "hi"\ntwice'], ["抹茶 🍵", "1,5"], ["Plain", ""]]
CLEAN = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
ABOVE = {"nothing": [], "a title": [["Spring range, 2027", ""], ["", ""]], "a column's name": [["Name"]]}


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows, formats={}):  # noqa: B006
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("above", ABOVE)
@pytest.mark.parametrize("columns", [[], ["name"]])
def test_a_saved_table_reads_as_a_clean_one(above, columns):
    rows = [*ABOVE[above], HEADER, [], ROWS[0], ["", " "], *ROWS[1:], ["", "", ""]]
    for separator, encoding in [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]:
        assert table_from_bytes(as_csv(rows, separator, encoding), "a.CSV", columns) == CLEAN
    assert table_from_bytes(as_xlsx(rows), "a.xlsx", columns) == CLEAN


def test_the_template_finds_a_header_under_a_title_of_two_cells():
    assert table_from_bytes(as_csv([["Range", "2027"], HEADER, *ROWS], ";"), "a.csv", ["Name"]) == CLEAN


def test_one_column_keeps_its_commas():
    assert table_from_bytes(b"Name\nSalt, coarse\nTea\n", "a.csv") == [{"Name": "Salt, coarse"}, {"Name": "Tea"}]


@given(
    st.lists(st.lists(st.text('ab,;"\n', min_size=1).map("x{}x".format), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_cells_come_back(rows, separator):
    assert [
        list(row.values()) for row in table_from_bytes(as_csv([HEADER, *rows], separator), "a.csv", ["Name"])
    ] == rows


def test_a_sheets_cells_read_as_they_show():
    data = as_xlsx([[*"abcd"], [7, 0.2, datetime(2027, 1, 4), 2.5, "unnamed"]], {"A2": "000", "B2": "0%"})
    assert table_from_bytes(data, "a.xlsx") == [
        {"a": "007", "b": "20%", "c": "2027-01-04", "d": 2.5, "column 5": "unnamed"}
    ]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"Name,Price\n", "no rows"),
        ("a.csv", b"Title;Price\nTea;1\n", "no column “Name”, only Title, Price"),
        ("a.csv", b"Name,name\nTea,1\n", "two columns"),
        ("a.csv", b"Name,Price\nTea,1,50\n", "“Tea” has more cells"),
        ("a.csv", b'Name,Price\n"Tea,1\nSalt,2\n', "quotes are closed"),
        ("a.csv", b'Name;Price\nTea;"1\nSalt;2\n', "quotes are closed"),
        ("a.csv", b"Name\n" + b"Tea\n" * 20_000, "limit"),
        ("a.xlsx", b"Name\nTea\n", "Excel workbook"),
        ("a.xls", b"", "save it as .xlsx"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_named(name, data, message):
    with pytest.raises(GdcError, match=message):
        table_from_bytes(data, name, ["Name"])


@pytest.mark.parametrize(("units", "foot"), [(",,$\n", ""), ("", "Total,,9.5\n"), (",,(EUR)\n", ",TOTAL:,9.5\n```")])
def test_rows_of_units_and_totals_are_not_items(units, foot):
    header, items = "Name,Colour,Price\n", "Bell,red,2\nLamp,blue,7.5\n"
    clean, saved = (
        table_from_bytes(text.encode(), "a.csv") for text in (header + items, header + units + items + foot)
    )
    assert saved == clean


def test_an_item_that_is_called_total_or_has_no_name_stays():
    table = table_from_bytes(b"Name,Colour,Price\n,red,2\nLamp,blue,7\nTotal,white,3\n", "a.csv")
    assert [row["Colour"] for row in table] == ["red", "blue", "white"]
