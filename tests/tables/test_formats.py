"""Formats other than tidy CSV, among them look-alikes of the classic public files."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.data import tables
from core.data.tables import Layout, TableError, read_sheet
from core.runs.own_table import Uploaded, take_table
from core.runs.uploads import held
from tests.tables.files import ARFF, CLASSICS, ods, workbook, zipped

CSV = b"a,b\n1,2\n3,4\n"
CELLS = {"a": ["1", "3"], "b": ["2", "4"]}


def cells(content, **chosen):
    content = content.encode() if isinstance(content, str) else content
    return read_sheet(content, "file", Layout(**chosen)).cells.to_dict("list")


@pytest.mark.parametrize("name", CLASSICS)
def test_classics_are_read_whole_with_their_task(name):
    text, shape, target, classes = CLASSICS[name]
    upload = Uploaded(text.encode(), name)
    assert (upload.rows, len(upload.columns)) == shape
    kind = next(column.kind for column in upload.columns if column.name == upload.target)
    assert (upload.target, kind == "category" or bool(upload.numbered_classes)) == (target, classes)
    assert not any(column.question for column in upload.columns)


@pytest.mark.parametrize(
    ("encoding", "town"),
    [
        *(("cp1252", it) for it in ["£5 Café", "£5", "€5", "12°C", "5 m²", "München", "Genève"]),
        ("cp1251", "Новгород"),
        ("gbk", "北京市海淀区"),
        ("cp932", "神奈川県横浜市みなとみらい"),
        ("cp949", "서울특별시"),
        ("big5", "臺北市信義區"),
    ],
)
def test_code_pages(encoding, town):
    assert cells(f"town,n\n{town},1\n{town},2\n".encode(encoding))["town"] == [town] * 2


def test_a_western_sign_in_the_names_alone():
    text = "Hour,Temperature(°C),Dew point(°C)\n" + "0,-5.2,-17.6\n" * 50
    assert list(cells(text.encode("cp1252")))[1] == "Temperature(°C)"


def test_shift_jis_needs_some_variety_or_else_the_control():
    text = "town,n\n東京都港区,1\n{},2\n"
    assert cells(text.format("大阪市北区").encode("cp932"))["town"] == ["東京都港区", "大阪市北区"]
    alike = text.format("東京都港区").encode("cp932")  # chardet wants four different lead bytes
    assert cells(alike, encoding="cp932")["town"] == ["東京都港区"] * 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le"])
def test_a_rare_accent_far_down(encoding):
    text = "town,n\n" + "Bonn,1\n" * 40_000 + "Köln,2\n"
    assert cells(text.encode(encoding))["town"][-1] == "Köln"


def test_plain_ascii_leaves_new_rows_free_to_be_utf8():
    assert read_sheet(CSV).layout.encoding == "utf-8"


def test_quotes_that_join_lines_are_told_and_can_be_overruled():
    text = 'kind\ttext\nx\t"Go on\ny\tfine"\nx\tyes\n'
    assert read_sheet(text.encode()).notes == ("Quotes carry 1 cell over several lines.",)
    assert cells(text, quotes="none")["text"] == ['"Go on', 'fine"', "yes"]
    assert cells("'a','b'\n'1,5','2'\n", quotes="single") == {"a": ["1,5"], "b": ["2"]}


@pytest.mark.parametrize(
    ("make", "change", "rows"),
    [
        (lambda: b'a,b\n1,"2\n' + b"3,4\n" * 5, {"quotes": "none"}, 6),
        (lambda: b'a,b\n1,"' + b"well, so\n" * 5 + b'"\n2,x\n', {"quotes": "multiline"}, 2),
        (lambda: (b"1;" + b"x," * 1001 + b"\n") * 3, {"separator": ";"}, 3),
        (lambda: zipped({"a.csv": b" " * 99, "b.csv": CSV}), {"member": "b.csv"}, 2),
        (lambda: workbook([["a"], [1]], [["x"]], extra="XFD1048576"), {"sheet": "Sheet1"}, 1),
    ],
)
def test_a_guess_that_leads_to_a_refusal_can_be_corrected(make, change, rows):
    take_table("corrector", make(), "file")
    refused = held.get("corrector", "refused")
    assert change.get("sheet") in (None, *refused.grid.sheets)
    refused.read_again("corrector", **change)
    assert (held.get("corrector", "refused"), held.get("corrector", "table").rows) == (None, rows)
    held.forget("corrector")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\n1 2\n3 4\n", CELLS),
        ("  a   b\r\n  1\t2\r\n  3   4  \r\n", CELLS),
        ("# made by hand, twice\n# a b\n1 2\n3 4\n", CELLS),
        ("A table of four numbers\n\na b\n1 2\n3 4\n", CELLS),
        ("x y\n1 200\n2 150\n", {"x": ["1", "2"], "y": ["200", "150"]}),
        ('n name\n1 "a  b"\n2 "c"\n', {"n": ["1", "2"], "name": ["a  b", "c"]}),
        (
            "town       n   m\nNew York   1   2\nRome           4\n"
            "Oslo       5   6\nBern       7   8\n",
            {
                "town": ["New York", "Rome", "Oslo", "Bern"],
                "n": ["1", "", "5", "7"],
                "m": [*"2468"],
            },
        ),
        ("a,b\nx | y | z,1\nu | v | w,2\n", {"a": ["x | y | z", "u | v | w"], "b": ["1", "2"]}),
        ("a\tb c\nx y z\t1\nu v w\t\n", {"a": ["x y z", "u v w"], "b c": ["1", ""]}),
    ],
)
def test_separators(text, expected):
    assert cells(text) == expected


def test_each_guess_is_told_and_can_be_overruled():
    content = "Łódź;x,y\n1;2,3\n4;5,6\nTotal;7,9\n".encode("cp1250")
    assert read_sheet(content, "", Layout(encoding="cp1250", separator=";")).layout == Layout(
        "text", None, None, "cp1250", ";", header=1, stacked=0
    )
    chosen = {"encoding": "cp1250", "separator": ";"}
    assert cells(content, **chosen) == {"Łódź": ["1", "4"], "x,y": ["2,3", "5,6"]}
    assert cells(content, **chosen, every_row=True)["Łódź"] == ["1", "4", "Total"]
    assert cells(content, **chosen, header=0)["Column 1"] == ["Łódź", "1", "4"]
    assert cells(content, **chosen, header=2) == {"1": ["4"], "2,3": ["5,6"]}
    assert cells(content, **chosen, stacked=1)["Łódź"] == ["4"]
    assert cells(content, encoding="cp1250", separator=",")["y"][:2] == ["3", "6"]
    with pytest.raises(TableError, match="no rows of data below the names in row 9"):
        cells(content, header=9)


def test_the_header_row_is_counted_as_in_the_preview():
    sheet = read_sheet(
        b"sep=;\nOne; two; three; four\n\n" + CSV.replace(b",", b";"), "", Layout(header=4)
    )
    assert (sheet.grid.preview[3], sheet.cells.to_dict("list")) == (["a;b"], CELLS)


def test_any_sheet_can_be_chosen():
    content = workbook([["a", "b"], [1, 2], [3, 4]], [["x"], *[[n] for n in range(9)]])
    sheet = read_sheet(content)
    assert (list(sheet.cells), sheet.layout.sheet) == (["x"], sheet.grid.sheets[2])
    assert cells(content, sheet=sheet.grid.sheets[1]) == CELLS


def test_open_document_and_old_excel():
    assert cells(Path(__file__).with_name("small.xls").read_bytes()) == CELLS
    assert cells(zipped({"book.ods": ods([["a", "b"], [1, 2], [3, 4]])})) == CELLS


def test_arff_with_quotes_comments_and_sparse_rows():
    assert cells(ARFF) == {
        "floor area": ["1.5", "?", "0", "7"],
        "kind": ["old, small", "it's new", "it's new", "old, small"],
        "class": ["1", "2", "2", "1"],
    }
    assert [it.kind for it in Uploaded(ARFF.encode(), "").columns] == ["number", *["category"] * 2]


def test_parquet_keeps_its_types():
    frame = pd.DataFrame({"x": [1.234, 950, None], "on": pd.date_range("2024-02-01", periods=3)})
    table = tables.understand(read_sheet(frame.assign(ok=[True, False, True]).to_parquet()))
    pd.testing.assert_frame_equal(table.frame[["x", "on"]], frame, check_dtype=False)
    assert [(it.kind, it.question) for it in table.columns][::2] == [
        ("number", ""),
        ("category", ""),
    ]


def test_archives():
    assert cells(gzip.compress(CSV)) == CELLS
    assert cells(gzip.compress(zipped({"t.csv": CSV}))) == CELLS
    assert cells(zipped({"t.csv.gz": gzip.compress(CSV)})) == CELLS
    assert cells(zipped({"Index": b"words " * 99, "d/": b"", "d/Collection": CSV})) == CELLS
    extras = {"README.txt": b"words " * 99, "__MACOSX/._t.csv": bytes(999), "t.names": b"x" * 999}
    content = zipped({**extras, "d/t.csv": CSV, "small.csv": b"x\n5\n"})
    assert (cells(content), read_sheet(content).grid.members) == (CELLS, ["d/t.csv", "small.csv"])
    assert cells(content, member="small.csv") == {"x": ["5"]}


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def sparse(rows):
    names = "".join(f"@attribute a{n} {{{'x' * 500},y}}\n" for n in range(900))
    return f"@relation r\n{names}@data\n".encode() + b"{}\n" * rows


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gzip.compress(bytes(2**20)) * 900, "unpacks to more than the limit of 55 MB"),
        (lambda: zipped({"a.csv": bytes(56 * 2**20)}, zipfile.ZIP_DEFLATED), "unpacks"),
        (lambda: gzip.compress(CSV)[:-9], "damaged"),
        (lambda: zipped({"notes.pdf": b"x"}), "holds no table"),
        (lambda: parquet(x=np.zeros(tables.MAX_ROWS + 1, bool)), "500,001 rows"),
        (lambda: parquet(x=[[1], [2]]), "“x” hold lists"),
        (lambda: b"@relation r\n@attribute a real\n@data\n{7 1}\n", "damaged line"),
        (lambda: sparse(100_000), "unpacks"),
        (lambda: b"@relation r\n@attribute a real\n@data\n" + b"{9 1}\n" * 2_000_000, "rows"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(TableError, match=cause):
        read_sheet(make())


def test_corrections_outlast_a_separator_that_hid_their_columns():
    take_table("corrector", b"rooms;rent\n2;500\n3;-999\n", "flats.csv")
    held.get("corrector", "table").correct("corrector", "rent", markers=("-999",))
    for separator in ",;":
        held.get("corrector", "table").read_again("corrector", separator=separator)
    assert held.get("corrector", "table").columns[1].missing == 1
    held.forget("corrector")
