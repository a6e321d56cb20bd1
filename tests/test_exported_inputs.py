"""`prepare_inputs.py` gives the app's inputs for a file that pandas has read, or it raises."""

import builtins
import datetime
import gzip
import io
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.housing import housing
from core.data.inputs import prepare
from core.data.sources import PICTURE_PREPARATION
from core.data.tables import Correction, Layout, read_like, read_sheet, understand
from core.data.tabular import Problem, prepare_problem
from core.data.toys import Toy, toy_preparation
from core.errors import Refusal
from core.export.inputs import array_module
from core.export.tables import table_module
from core.recipe import Recipe
from core.runs.own_table import Uploaded
from tests.tables.files import ARFF, CLASSICS, ods, workbook, zipped

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore:The default engine", "ignore:Length of header"
)

ROWS = 60
AS_TEXT = {"dtype": str, "keep_default_na": False}
PARSED = {"parse_dates": ["x"]}
CATEGORY, COMMA, DAY_FIRST = "Category", "Number (1.234,5)", "Date (day first)"
NAN = float("nan")


def load(source):
    """The names in a generated file, which may import NumPy, pandas and the standard library."""

    def restricted(name, *args, **kwargs):
        assert name.partition(".")[0] in {
            "numpy",
            "pandas",
            "python_calamine",
            *sys.stdlib_module_names,
        }
        return __import__(name, *args, **kwargs)

    names = {"__builtins__": vars(builtins) | {"__import__": restricted}}
    exec(source, names)
    return names


class Upload:
    """A file whose first column repeats `cells`, with the app's inputs and its download."""

    def __init__(self, cells, reading=None, name="x", excel=False):
        rows = [[name, "y"], *([cells[row % len(cells)], row % 7] for row in range(ROWS))]
        self.excel, file = excel, io.BytesIO()
        if excel:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(file)
        else:
            pd.DataFrame(rows).to_csv(file, sep=";", header=False, index=False)
        self.content = file.getvalue()
        sheet = read_sheet(self.content, "file")
        feature = sheet.cells.columns[0]
        table = understand(sheet, {feature: reading} if reading else {})
        problem = Problem.of(table.frame, "y", [feature])
        self.problem = problem = replace(problem, columns=table.columns)
        self.inputs = prepare_problem(problem, Recipe(scaling="none")).inputs
        self.in_app = prepare(table.frame, self.inputs)
        self.source = table_module(problem, self.inputs)
        self.module = load(self.source)

    def prepare(self, table):
        return self.module["prepare"](table, self.module["INPUTS"])

    def exported(self, **options):
        file = io.BytesIO(self.content)
        if self.excel:
            return self.prepare(pd.read_excel(file, **options))
        return self.prepare(pd.read_csv(file, sep=";", **options))

    def check(self, expected, **options):
        """Compare with the app, and with the categories, numbers or dates that the cells mean."""
        x, first = self.exported(**options), self.inputs[0]
        np.testing.assert_array_equal(x, self.in_app)
        x = x[: len(expected)]
        if "category" in first:
            found = [self.inputs[row.argmax()]["category"] if row.any() else None for row in x]
            assert found == expected
            return
        if first["part"] == "days":
            expected = np.array(expected, "M8[m]").astype("m8[m]") / np.timedelta64(1, "D")
        np.testing.assert_allclose(x[:, 0], np.nan_to_num(expected, nan=first["fill"]), rtol=1e-7)


AGREE = {  # cells, how the visitor has the column read, and what the cells mean
    "booleans": (["TRUE", "false"], None, ["TRUE", "false"]),
    "booleans and blanks": (["True", "False", ""], None, ["True", "False", None]),
    "codes": (["73301", "10001"], CATEGORY, ["73301", "10001"]),
    "codes and blanks": (["00501", "10001", ""], CATEGORY, ["00501", "10001", None]),
    "decimal codes": (["2.50", "2.50", "2.5", "3"], CATEGORY, ["2.50", "2.50", "2.50", "3"]),
    "spellings": (["Big flat", "Big flat", " BIG \u00a0flat ", "b"], None, ["Big flat"] * 3),
    "unicode": (["ＡＢ", "ＡＢ", "ab", "ΟΔΟΣ", "ΟΔΟΣ", "οδοσ"], None, ["ＡＢ"] * 3 + ["ΟΔΟΣ"] * 3),
    "markers among words": (["a", "?", "-", "NA", "b"], None, ["a", None, None, None, "b"]),
    "markers among numbers": (["1.5", "?", "-", "None", "7"], None, [1.5, NAN, NAN, NAN, 7]),
    "infinity": (["1.5", "inf", "7"], None, [1.5, NAN, 7]),
    "decimal commas": (["1.234,5", "0,25", "1.000"], None, [1234.5, 0.25, 1000]),
    "whole numbers and blanks": (["23", "", "61"], COMMA, [23, NAN, 61]),
    "groups": (["1,234.5", "12,34,567", "1 000"], None, [1234.5, 1234567, 1000]),
    "currency": (["$1,200.50", "-$3", "($4)", "USD 5", "6"], None, [1200.5, -3, -4, 5, 6]),
    "units": (["12 m²", "−7.5m²"], None, [12, -7.5]),
    "percentages": (["12%", "0.5 %"], None, [12, 0.5]),
    "day first": (["10/12/2023", "18/01/2023", "?"], None, ["2023-12-10", "2023-01-18", "NaT"]),
    "two-digit years": (["1/31/70", "2/3/24"], None, ["1970-01-31", "2024-02-03"]),
    "month names": (["March 3rd, 2024 1:30 pm", "5-Jan-24"], None, ["2024-03-03T13:30"]),
    "time zones": (["2024-01-31T23:00+09:00", "2024-06-01T01:00Z"], None, ["2024-01-31T23:00"]),
    "far dates": (["9999-12-31", "1600-01-01"], None, ["9999-12-31", "1600-01-01"]),
    "serial dates": (["45322", "45323.5", ""], "Date", ["2024-01-31", "2024-02-01T12:00", "NaT"]),
    "case": (["AA", "Aa", "aa"], None, ["AA", "Aa", "aa"]),
    "spellings kept": (["Big", "big", "BIG  x"], Correction(merged=False), ["Big", "big", "BIG x"]),
    "markers kept": (["a", "?", "b"], Correction(markers=("b",)), ["a", "?", None]),
    "a code for missing": (
        ["1,5", "-200", "-200,0"],
        Correction(markers=("-200",)),
        [1.5, NAN, NAN],
    ),
    "dates as digits": (["20240131", "", "20231201"], DAY_FIRST, ["2024-01-31", "NaT"]),
}


@pytest.mark.parametrize("case", AGREE)
def test_cells_are_read_as_in_the_app(case):
    cells, reading, expected = AGREE[case]
    upload = Upload(cells, reading)
    for options in ({}, {"dtype": str}, AS_TEXT, {"dtype_backend": "numpy_nullable"}):
        upload.check(expected, **options)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["25,5", "130,25"], {"decimal": ","}, [25.5, 130.25]),
        (["01/02/2024", "01/31/2024", ""], PARSED, ["2024-01-02", "2024-01-31", "NaT"]),
        (["2024-01-31 23:00+09:00", "2024-02-01 01:00+09:00"], PARSED, ["2024-01-31T23:00"]),
        (["2024-01-31 23:00+01:00", "2024-07-01 01:00+02:00"], PARSED, ["2024-01-31T23:00"]),
    ],
)
def test_values_that_pandas_has_parsed_are_taken(cells, options, expected):
    Upload(cells).check(expected, **options)


@pytest.mark.parametrize(
    ("cells", "reading", "expected"),
    [
        ([True, False, None], None, ["True", "False", None]),
        ([1, 2.125, "more", None], CATEGORY, ["1", "2.1250", "more", None]),
        ([datetime.datetime(2024, 2, 1, 9, 30), "3/4/2024"], None, ["2024-02-01T09:30"]),
    ],
)
def test_workbooks(cells, reading, expected):
    upload = Upload(cells, reading, excel=True)
    upload.check(expected)
    upload.check(expected, **AS_TEXT)


LOST = {  # as above, then pandas' options and the value that the error names
    "None": (["None", "Gas", ""], None, ["None", "Gas", None], {}, "nan"),
    "NA": (["EU", "NA", "AS"], None, ["EU", "NA", "AS"], {}, "nan"),
    "leading zeros": (["01", "1", "2"], CATEGORY, ["01", "1", "2"], {}, "1"),
    "a rare twin": (["7", "8"] * 29 + ["007", "8"], CATEGORY, ["7", "8"], {}, "7"),
    "inf": (["5", "inf"], CATEGORY, ["5", "inf"], {}, "inf"),
    "grouped codes": (["1,000", "500"], CATEGORY, ["1,000", "500"], {"thousands": ","}, "1000"),
    "thousands": (["950", "1.234"], COMMA, [950, 1234], {}, "1.234"),
    "round thousands": (["2.000", "3.000"], COMMA, [2000, 3000], {}, "2.0"),
    "day first": (["01/02/2024", "03/04/2024"], DAY_FIRST, ["2024-02-01"], PARSED, "2024-01-02"),
    "century": (["1/31/67", "2/3/24"], None, ["1967-01-31"], PARSED, "2067-01-31"),
    "odd dates": (["1/31/24"] * 9 + ["2024"], None, ["2024-01-31"], PARSED, "2024-01-31"),
    "months": (["2024.10", "2024.01"], DAY_FIRST, ["2024-10-01", "2024-01-01"], {}, "2024.1"),
    "dated labels": (["2024-01", "2024-02"], CATEGORY, ["2024-01"], PARSED, "2024-01-01"),
}


@pytest.mark.parametrize("case", LOST)
def test_what_pandas_has_lost_raises_and_the_named_fix_works(case):
    cells, reading, expected, options, value = LOST[case]
    upload = Upload(cells, reading)
    with pytest.raises(ValueError, match=rf"'x'.*{value}.*dtype=str, keep_default_na=False"):
        upload.exported(**options)
    upload.check(expected, **AS_TEXT)


STRAYS = [["x", "code", "y"]] + [
    [[1, 2.5, 7, 0, 9][n % 5] if n != 9 else True, [1e20, 1e20 + 2**14, "b"][n % 3], n % 7]
    for n in range(ROWS)
]
TIDY = pd.DataFrame({"x": np.arange(ROWS) / 8, "kind": ["é", "b"] * 30, "y": np.arange(ROWS) % 7})
FILES = {
    "strays.xlsx": lambda: workbook([["Title"], [], *STRAYS], [["other"]]),
    "a.ods": lambda: ods([[*TIDY], *TIDY.to_numpy().tolist()]),
    "a.parquet": TIDY.to_parquet,
    "a.csv.gz": lambda: gzip.compress(TIDY.to_csv(sep=";", decimal=",").encode("cp1252")),
    "a.zip": lambda: zipped({"README": "x" * 9999, "a.tsv": TIDY.to_csv(sep="\t")}),
    "b.zip": lambda: zipped({"a.csv.gz": gzip.compress(TIDY.to_csv().encode())}),
    "a.arff": lambda: (ARFF + ARFF.partition("@DATA")[2] * 9).encode(),
    "r.txt": lambda: TIDY.to_csv(sep=" ", index_label=False).encode(),
} | {
    name: CLASSICS[name][0].encode
    for name in CLASSICS
    if name.endswith((".data", ".test")) or name[0] in "Ap"
}


@pytest.mark.parametrize("name", FILES)
def test_the_download_opens_each_format_as_the_app_did(name, session, tmp_path):
    (path := tmp_path / name).write_bytes(content := FILES[name]())
    upload = Uploaded(content, name)
    upload.answer_suspicion("", "-200", missing=True)
    problem = session.problem(upload.offer(session))
    prepared = prepare_problem(problem, Recipe())
    module = load(table_module(problem, prepared.inputs))
    x = module["prepare"](module["read_table"](path), module["INPUTS"])
    assert len(x) == upload.rows
    np.testing.assert_array_equal(x[problem.rows.index], prepared.data.x)


@pytest.mark.parametrize(
    ("trained", "reading", "new"),
    [
        (["00501", "10001", "07", "007"], CATEGORY, ["501", "010001", "7", "07"]),
        (["2024-01-31", "2024-06-01"], None, ["01.11.2024", "2024-11-01", "45322"]),
        (["2024-01-31", "2024-06-01"], None, ["01/11/2024", "01/31/2024"]),
    ],
)
def test_new_rows_in_another_spelling_are_read_as_in_the_app(trained, reading, new):
    upload, frame = Upload(trained, reading), pd.DataFrame({"x": new, "y": "1"})
    sheet = read_sheet(frame.to_csv(index=False).encode(), "", Layout(header=1))
    in_app = prepare(read_like(sheet, upload.problem.columns), upload.inputs)
    np.testing.assert_array_equal(upload.prepare(frame), in_app)


def test_numbers_that_pandas_was_told_to_misread_get_a_warning():
    with pytest.warns(UserWarning, match="'x'.*outside the range.*15"):
        Upload(["1.5", "2.5"]).exported(thousands=".", decimal=",")


def test_dates_in_a_workbook_can_be_categories():
    days = [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)]
    Upload(days, CATEGORY, excel=True).check(["2024-01-31", "2024-02-01"], **AS_TEXT)


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (["2 kg", "3 kg"], ["500 g"]),
        (["$5", "$7"], ["$1.5k"]),
        (["$5", "$7"], ["€5"]),
        (["300 K", "280 K"], ["300K"]),
        (["0.12", "0.5"], ["12%"]),
        (["2024-01-31", "2024-06-01"], ["01/11/2024"]),
        (["12%", "50%"], [0.12]),
        (["1,5", "2,25"], ["1.234"]),
        (["1.5", "2000"], ["1,234", "12,5"]),
        (["01/31/2024", "02/03/2024"], ["02/03/2024", "31/01/2024"]),
    ],
)
def test_unclear_new_values_raise(trained, new):
    with pytest.raises(ValueError, match="Write") as error:
        Upload(trained).prepare(pd.DataFrame({"x": new}))
    assert f"Column 'x' holds {new[0]!r}" in str(error.value)


def test_new_rows_may_use_the_other_style_where_it_is_plain():
    x = Upload(["1.5", "20"]).prepare(pd.DataFrame({"x": ["12,5", "3"]}, index=[9, 9]))
    assert x.tolist() == [[12.5], [3]]


def test_rare_and_unseen_categories_are_all_zero_with_a_warning():
    upload = Upload(["10", "20"] * 29 + ["30", "20"], CATEGORY)
    with pytest.warns(UserWarning, match="'x'.*30"):
        x = upload.prepare(pd.DataFrame({"x": [20, 30, 40]}))
    assert x.tolist() == [[0, 1], [0, 0], [0, 0]]


def test_column_names_are_matched_as_in_the_app():
    upload = Upload(["3", "5"], name=" Floor \n area ")
    upload.check([3, 5])
    assert upload.prepare(pd.DataFrame({"z": [1], "FLOOR_AREA": [4]})).tolist() == [[4]]
    assert upload.prepare(pd.DataFrame({"floor_area": [1], "Floor area": [4]})).tolist() == [[4]]
    assert upload.prepare(pd.DataFrame({" Floor area": [4], "Floor area": [1]})).tolist() == [[4]]
    with pytest.raises(ValueError, match=r"no column 'Floor area'.*'size'.*rename"):
        upload.prepare(pd.DataFrame({"size": [4]}))


def test_quotes_after_a_space_are_taken_off():
    table = pd.read_csv(io.StringIO('y, "x"\n1, "b"\n'))
    assert Upload(["a", "b"]).prepare(table).tolist() == [[0, 1]]


@pytest.mark.parametrize("options", [{}, AS_TEXT])
def test_columns_that_pandas_has_shifted_raise(options):
    upload, text = Upload(["3", "5"]), "x,y\n3,1,\n5,2,\n"
    with pytest.raises(ValueError, match="index_col=False"):
        upload.prepare(pd.read_csv(io.StringIO(text), **options))
    mended = pd.read_csv(io.StringIO(text), index_col=False, **options)
    assert upload.prepare(mended).tolist() == [[3], [5]]


def test_a_visitors_text_stays_text_in_a_fresh_process(tmp_path):
    words = ['"""; raise SystemExit(3) #', "{{ 7 * 7 }} \\ ' é\nb"]
    upload = Upload(words, name="'''{% x %}\"\"\"")
    labelled = upload.problem.rows.assign(y=words * (ROWS // 2))
    source = table_module(replace(upload.problem, rows=labelled), upload.inputs)
    (tmp_path / "prepare_inputs.py").write_text(source, encoding="utf-8")
    (tmp_path / "file.csv").write_bytes(upload.content)
    script = (
        "import sys; sys.modules.update(core=None, pyarrow=None, sklearn=None)\n"
        "import pandas as pd; from prepare_inputs import *\n"
        "print(ascii([prepare(pd.read_csv('file.csv', sep=';'), INPUTS)[:2].tolist(), CLASSES]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == ascii([[[1.0, 0.0], [0.0, 1.0]], words])


@pytest.mark.parametrize("scaling", ["standard", "quantile"])
def test_columns_that_were_not_uploaded_hold_plain_numbers(scaling):
    prepared = prepare_problem(housing(), Recipe(scaling=scaling))
    module = load(table_module(housing(), prepared.inputs))
    x = module["prepare"](housing().rows.iloc[:100, ::-1], module["INPUTS"])
    np.testing.assert_array_equal(x, prepared.data.x[:100])


def test_digits_and_toys():
    digits = load(array_module(PICTURE_PREPARATION, ["0", "1"]))
    assert digits["prepare"](np.full((2, 28, 28), 255)).tolist() == [[1] * 784] * 2
    assert digits["CLASSES"] == ["0", "1"]
    assert load(array_module(toy_preparation(Toy(features=("x2", "product"))), ()))["prepare"](
        [[2, 3]]
    ).tolist() == [[3, 2]]


FAMILIES = [
    ["1", "01", "1.0", "1.000", "1.234", "950", "-2.50", "+3", "1e3", ".5", "5.", "inf", " 7 "],
    ["1,5", "1,234", "1.234", "1.234,5", "1 234", "12", "0,125", "5-", "5,-", "(5)", "--5"],
    ["$5", "-$1,200", "$ -2", "5 kg", "70 g", "12%", "0.5", "3k", "4 €", "EUR 4", "8", "12B"],
    ["True", "TRUE", "false", "1", "0", "None", "none", "é", "e\u0301", "İ", "i", "a  b", "A b"],
    ["01/02/2024", "31/01/2024", "1/31/70", "2.3.24", "2024-03-04", "20240506", "May 2024", "2024"],
]
COLUMNS = st.sampled_from(FAMILIES).flatmap(
    lambda family: st.lists(st.sampled_from([*family, "", "?", "NA"]), min_size=2, max_size=4)
)
READ_AS = st.sampled_from([None, CATEGORY, COMMA, "Number (1,234.5)", DAY_FIRST])


@settings(max_examples=40)
@given(COLUMNS, READ_AS)
def test_any_column_agrees_or_raises(cells, reading):
    with suppress(Refusal):
        upload = Upload(cells, reading)
        if len(upload.in_app) < ROWS or "'x'" not in upload.source:
            return  # the app took rows for titles or notes
        for options in ({}, {"dtype": str}, AS_TEXT, PARSED):
            try:
                x = upload.exported(**options)
            except ValueError as error:
                assert str(error).startswith("Column 'x' holds")
            else:
                np.testing.assert_array_equal(x, upload.in_app)
