"""Files as people save them all give the same sheet."""

import datetime
import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data import tables
from core.data.tables import TableError, read_like, read_sheet, to_csv, understand
from tests.tables.files import workbook

HEADER = "town,rooms,price\n"
BODY = "Köln,3,250\nNîmes,4,310\nLeón,2,180\n"
CSV = HEADER + BODY
CELLS = {
    "town": ["Köln", "Nîmes", "León"],
    "rooms": ["3", "4", "2"],
    "price": ["250", "310", "180"],
}


def cells(text):
    return read_sheet(text.encode(), "table.csv").cells.to_dict("list")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read_sheet(CSV.encode(encoding), "table.csv").cells.to_dict("list") == CELLS


@pytest.mark.parametrize(
    "text",
    [
        *(CSV.replace(",", separator) for separator in [";", "\t", "|", " , "]),
        *(CSV.replace("\n", end) for end in ["\r", "\r\n", "\r\r\n", ",\n", "\n,,\n"]),
        "sep=;\n" + CSV.replace(",", ";"),
        "House prices, by town\n\n" + CSV,
        "Exported,2024-01-31\nRows,3\n\n" + CSV,
        "Place,Home,Home\n" + CSV,
        HEADER + ",count,EUR\n" + BODY,
        HEADER + ",-,-\n" + BODY,
        HEADER + ",,\n,quality,\nname,,EUR\n" + BODY,
        "# a line of notes, with, some, commas\n" * 150 + CSV,
        CSV + "Total,9,740\n\nSource: the land registry\n",
        CSV.replace("León", HEADER + "León"),
        CSV.replace("León", "# checked twice\nLeón"),
        CSV.replace("310", "310,,"),
        CSV.replace(",310", ', "310"'),
    ],
)
def test_layouts(text):
    assert cells(text) == CELLS


def test_notes_count_what_was_left_out():
    text = "Prices\n" + HEADER + "\n\nBonn,1,2,3\n" + BODY + "Total,9,740\n"
    assert read_sheet(text.encode(), "table.csv").notes == (
        "Left out 1 row above the table.",
        "Left out 1 row with more cells than the table has columns.",
        "Left out 2 rows with no values.",
        "Left out 1 row of totals or notes below the table.",
    )


def test_an_unlabelled_row_of_sums_is_left_out():
    assert len(cells(CSV + BODY + ",18,1480\n")["town"]) == 6
    assert len(cells(CSV + BODY + ",18,200\n")["town"]) == 7


def test_short_rows_keep_their_place():
    text = HEADER + '"Bad\nEms",1,90\n\nBonn,5\n' + BODY + "Trier,6\n"
    assert cells(text)["price"] == ["90", "", "250", "310", "180", ""]
    assert cells(text)["town"][:2] == ["Bad\nEms", "Bonn"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3"], 3),
        ("y,n,big\ny,y,small\nn,n,big\ny,n,big\n", ["Column 1", "Column 2", "Column 3"], 4),
        ("7,ab,5\n8,3cd,6\n9,4cd,7\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("Bo,1990,2005\nAl,1985,2001\n", ["Column 1", "Column 2", "Column 3"], 2),
        ("film,year\nUp,2009\nJaws,1975\nTotal Recall,1990\n", ["film", "year"], 3),
        ("state,n\nAverage,1\n" + "Good,2\n" * 150 + "Average,3\n", ["state", "n"], 152),
        ("state,on\nGood,1/2/24\nPoor,1/3/24\nAverage,1/4/24\n", ["state", "on"], 3),
        ("state,kind,n\nGood,Flat,1\nPoor,Loft,2\nAverage,Flat,3\n", ["state", "kind", "n"], 3),
        ("".join(f"{'ab'[n % 2]}\tword{n}\n" for n in range(8)), ["Column 1", "Column 2"], 8),
        ("Title\n1,,\n2,5,6\n3,7,8\n4,9,9\n", ["Column 1", "Column 2", "Column 3"], 4),
        ("land,a,b,c\nPeru,1,2,3\nMali,4,5,6\nSao Tome and Principe,,,7\n", ["land", *"abc"], 3),
        ("a,a,\n1,2,3\n", ["a", "a (2)", "Column 3"], 1),
        ("town,2019,2020\n" + BODY, ["town", "2019", "2020"], 3),
        ("town,30d,60d\n" + BODY, ["town", "30d", "60d"], 3),
        ("0,1,2\n5,6,7\n", ["0", "1", "2"], 1),
        (",x\n0,5\n1,6\n", ["Column 1", "x"], 2),
        ("size\n1,5\n2,25\n", ["size"], 2),
        ("a,b\nred,big\nblue,small\n", ["a", "b"], 2),
        ("town,1st floor,2nd floor\n" + BODY, ["town", "1st floor", "2nd floor"], 3),
        ("x\ty\n1\t5\t6\n2\t7\t8\n", ["Column 1", "x", "y"], 2),
    ],
)
def test_headers(text, names, rows):
    sheet = read_sheet(text.encode(), "table.csv")
    assert (list(sheet.cells), len(sheet.cells)) == (names, rows)


def test_workbook_with_an_empty_first_sheet_a_title_and_typed_cells():
    day = datetime.datetime(2024, 2, 1)
    rows = [["Sales"], [], ["day", "mass", "text"], [day, 1.234, "1,5"], [day, 950, "2,5"]]
    table = understand(read_sheet(workbook(rows), "table.xlsx"))
    assert table.frame.to_dict("list") == {
        "day": [day, day],
        "mass": [1.234, 950],
        "text": [1.5, 2.5],
    }
    assert not any(column.question for column in table.columns)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" \n", "empty"),
        (lambda: HEADER.encode(), "no rows"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(200), "not text"),
        (lambda: b"PK\x03\x04 cut short", "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0", "password"),
        (lambda: (HEADER + 'Bonn,1,"90\n' + BODY * 2).encode(), "quote"),
        (lambda: (CSV + '"Bonn,1,90\n' + BODY * 2).encode(), "quote"),
        (lambda: bytes(tables.MAX_BYTES + 1), "55 MB"),
        (lambda: b"x\n" + b"1\n" * (tables.MAX_ROWS + 1), "500,001 rows"),
        (lambda: (b"x," * 1000 + b"y\n") + (b"1," * 1000 + b"1\n"), "1,001 columns"),
        (lambda: workbook([["x"]], extra="XFD1048576"), "limit"),
        (lambda: workbook([["x"]], extra="GR400000"), "cells"),
    ],
)
def test_refusals_name_their_cause(make, cause):
    with pytest.raises(TableError, match=cause):
        read_sheet(make(), "table.xlsx")


def repacked(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return result.getvalue()


def test_far_off_cells_are_refused_even_if_they_have_no_address():
    cells = b"<c><v>1</v></c>" * 90
    row = b'<row r="1000000">' + cells + b"</row></sheetData>"
    with pytest.raises(TableError, match="too large"):
        read_sheet(repacked(workbook([["x"], [1]]), b"</row></sheetData>", b"</row>" + row), "a")


@pytest.mark.parametrize("old", [b"</sheetData>", b"<sheets>"])
def test_a_workbook_with_broken_parts_is_called_damaged(old):
    with pytest.raises(TableError, match="damaged"):
        read_sheet(repacked(workbook([["x"], [1]]), old, b"<!-- "), "table.xlsx")


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(tables.archive, "MAX_UNPACKED_BYTES", 2**20)
    content = io.BytesIO(workbook([["x"], [1]]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", bytes(2**21))
    with pytest.raises(TableError, match="unpacks"):
        read_sheet(content.getvalue(), "table.xlsx")
    with pytest.raises(TableError, match="unpacks"):
        read_sheet(gzip.compress(content.getvalue()), "table.xlsx.gz")


PIECES = [*',;\t\n\n\r" .-$%(/:e0159é\0', "kg", "NA", "1,234", "1.234", "1/2/2024", "Total"]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.binary() | st.lists(st.sampled_from(PIECES), min_size=8).map("".join).map(str.encode))
def test_any_bytes_give_a_table_or_a_refusal(content):
    try:
        sheet = read_sheet(content, "table.csv")
    except TableError:
        return
    table = understand(sheet)
    assert table.frame.shape == read_like(sheet, table.columns).shape == sheet.cells.shape
    assert to_csv(table.frame)
