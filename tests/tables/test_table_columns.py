"""How columns are typed, for training and for new rows, and how they are written out."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.tables import (
    READINGS,
    Column,
    Correction,
    TableError,
    read_like,
    read_sheet,
    to_csv,
    understand,
)

NAN = float("nan")
COUNT = [str(number) for number in range(1, 31)]


def sheet(separator=";", **columns):
    return read_sheet(pd.DataFrame(columns).to_csv(sep=separator, index=False).encode(), "t.csv")


def read(cells, separator=";", name="value", beside="7"):
    table = understand(sheet(separator, **{name: cells, "other": beside}))
    return table.columns[0], table.frame[name].tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,34,567", ".5"], [1234.5, 1234567, 0.5]),
        (["1.234,5", "1.234", "0,125"], [1234.5, 1234, 0.125]),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.50", "2’000"], [1234.5, 2000]),
        (["$1,200.50", "-$3", "($4.25)", "USD 5", "$-6"], [1200.5, -3, -4.25, 5, -6]),
        (["12,5 €", "3 EUR"], [12.5, 3]),
        (["1.071,-", "810,– €", "-5,--", "12,50"], [1071, 810, -5, 12.5]),
        (["CHF 1'071.-", "CHF 12.50"], [1071, 12.5]),
        (["−2", "3-", "(4)", "+5"], [-2, -3, -4, 5]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["1e3", "2.5E-2", "inf"], [1000, 0.025, NAN]),
        (["1", "NA", "?", "-", "n/a", "#N/A", "2"], [1, *[NAN] * 5, 2]),
        (["80 m²", "95 m2", "70"], [80, 95, 70]),
        (["2 kg", "500 g", "1.5kg"], [2, 0.5, 1.5]),
        (["950", "1.5k", "2M"], [950, 1500, 2e6]),
        (["1.5m", "500k"], [1.5e6, 5e5]),
        (["5 Lakh", "1.2 Cr"], [5e5, 1.2e7]),
        (["500", "1.5 kg", "700"], [500, NAN, 700]),
        (["5 MW", "6 MW", "5 mW"], [5, 6, NAN]),
        (["1200 sq ft", "900 sq. ft."], [1200, 900]),
        (["$5m", "$300K"], [5e6, 3e5]),
        (["1.2B", "300M"], [1.2e9, 3e8]),
        (["1.2B", "3B"], [1.2e9, 3e9]),
        (["12", "14B", "16"], [12, NAN, 16]),
        (["300 K", "280 K"], [300, 280]),
    ],
)
def test_numbers(cells, values):
    column, found = read(cells)
    assert (column.kind, column.question) == ("number", "")
    assert found == pytest.approx(values, nan_ok=True)


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1),
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
    st.sampled_from(["{}", "${}", "{} kg"]),
)
def test_numbers_survive_each_style(cents, marks, form):
    cells = [form.format(f"{n / 100:,.2f}".translate(str.maketrans(",.", marks))) for n in cents]
    assert read(cells)[1] == [n / 100 for n in cents]


def test_stray_words_and_foreign_units_are_missing_and_reported():
    column, values = read([f"${n}" for n in COUNT] + ["ask", "€5"])
    assert (column.kind, column.missing, np.nansum(values)) == ("number", 2, 465)
    assert "2 cells could not be read, such as “ask”" in column.note


@pytest.mark.parametrize(
    ("cells", "separator", "beside", "value", "asks"),
    [
        (["1.234", "2.345"], ",", "7", 1.234, False),
        (["1,234", "950"], ",", "7", 1234, False),
        (["1.234", "950"], ",", "7", 1234, True),
        (["1.234", "2.345"], ";", "7", 1.234, True),
        (["1,234", "2,345"], ";", "7", 1.234, True),
        (["1.234", "2.345"], ";", "7,5", 1234, False),
        (["1,234", "2,345"], "\t", "7.5", 1234, False),
        (["1.234"] * 3000 + ["1.234.567"], ";", "7", 1234, False),
        (["01/02/2024", "03/04/2024"], ",", "7", pd.Timestamp("2024-01-02"), True),
        (["01/02/2024", "03/04/2024"], ",", "31/01/2024", pd.Timestamp("2024-02-01"), False),
    ],
)
def test_only_true_ambiguity_raises_a_question(cells, separator, beside, value, asks):
    column, values = read(cells, separator, beside=beside)
    assert (values[0], cells[0] in column.question) == (value, asks)


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24", "20240131"],
        *["January 31st, 2024", "Wed, 31 Jan 2024", "2024-01-31T00:00:00Z", "1/31/2024 12:00 AM"],
    ],
)
def test_dates(cell):
    assert read([cell, cell], name="date")[1] == [pd.Timestamp("2024-01-31")] * 2


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Unnamed: 0", COUNT, "identifier"),
        ("n", COUNT, "identifier"),
        ("CustomerID", [f"{n}07" for n in COUNT], "identifier"),
        ("code", [f"A{n}" for n in COUNT], "identifier"),
        ("price", [f"{n}07" for n in COUNT], "number"),
        ("year", [str(year) for year in range(1990, 2020)], "number"),
        ("paid", COUNT[::-1], "number"),
        ("doors", ["2", "3", "4", "more"] * 5, "category"),
        ("drive", ["2WD", "4WD"] * 50 + ["AWD"] * 4, "category"),
        ("children", ["0", "1", "2"] * 40 + ["3+"] * 3, "category"),
        ("stars", ["1", "2", "3"] * 40 + ["tow", "x"], "number"),
        ("class", ["1st", "2nd", "3rd"], "category"),
        ("ages", ["10-19", "20-29"], "category"),
        ("blank", ["", ""], "identifier"),
    ],
)
def test_kinds(name, cells, kind):
    assert read(cells, name=name)[0].kind == kind


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["EU", "NA", "APAC", "?"], ["EU", "NA", "APAC", NAN]),
        (["Europe", "NA", "Asia"], ["Europe", NAN, "Asia"]),
        (["YES", "NA", "NO"], ["YES", NAN, "NO"]),
        (["K", "Na", "Mg", "NA"], ["K", "Na", "Mg", NAN]),
        (["+", "-", "+", "?"], ["+", "-", "+", NAN]),
        (["BB", "Bb", "bb", "Bb"], ["BB", "Bb", "bb", "Bb"]),
        (["AaBb", "AABB", "aabb"], ["AaBb", "AABB", "aabb"]),
        (["Yes", "No", "NO", "No", "YES"], ["Yes", "No", "No", "No", "Yes"]),
    ],
)
def test_values_that_look_like_markers_or_spellings_are_kept(cells, expected):
    column, values = read(cells)
    assert values == pytest.approx(expected, nan_ok=True)
    again = read_like(sheet(value=cells, other="7"), [column]).value.tolist()
    assert again == pytest.approx(expected, nan_ok=True)


def test_markers_and_merging_can_be_switched_for_a_column():
    cells = sheet(a=["Big", "big", "?", "n/a"], b=["0", "0,0", "5,5", "?"])
    said = {"a": Correction(markers=("n/a",), merged=False), "b": Correction(markers=("0",))}
    table = understand(cells, said)
    for frame in (table.frame, read_like(cells, table.columns)):
        assert frame.a.tolist() == pytest.approx(["Big", "big", "?", NAN], nan_ok=True)
        assert frame.b.tolist() == pytest.approx([NAN, NAN, 5.5, NAN], nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "suspect"),
    [
        (["-999", "-3", "12", "-999,0", "7,5"], "-999"),
        (["-200", "900", "2000", "-200"], "-200"),
        (["9999", "1", "2", "9999"], "9999"),
        (["-999", "1", "2", "3"], ""),
        (["999", "499", "999", "1299", "99", "99"], ""),
        (["-200", "-150", "90", "-200"], ""),
    ],
)
def test_a_code_far_outside_the_rest_is_asked_about_and_kept_until_then(cells, suspect):
    column, _ = read(cells)
    assert (column.suspect, column.missing) == (suspect, 0)
    assert not understand(sheet(a=cells, b="7"), {"a": Correction(markers=())}).columns[0].suspect


def test_two_digit_years_are_not_in_the_future_unless_the_dates_lead_there():
    now = pd.Timestamp.now().year

    def years(*wanted):
        return [day.year for day in read([f"1/31/{year % 100:02}" for year in wanted])[1]]

    for wanted in [(now - 99, now - 60, now - 20), (now - 97, now - 70, now), (now - 1, now + 2)]:
        assert years(*wanted) == list(wanted)
    said = {"a": Correction(last_year=1950)}
    assert understand(sheet(a=["1/31/60"] * 2, b="7"), said).frame.a[0].year == 1860


def test_serial_numbers_are_dates_if_the_name_or_the_visitor_says_so():
    cells, days = (
        ["45322", "45323.5"],
        [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01 12:00")],
    )
    assert read(cells, name="order_date")[1] == days
    column, values = read(cells, name="candidates")
    assert (column.may_be_dates, values) == (True, [45322, 45323.5])
    assert understand(sheet(sold=cells, b="7"), {"sold": "Date"}).frame.sold.tolist() == days


def test_a_code_matches_without_its_leading_zeros_unless_that_is_unclear():
    columns = understand(sheet(a=["00501", "07", "007", "12"], b="x"), {"a": "Category"}).columns
    found = read_like(sheet(a=["501", "7", "07", "012"], b="x"), columns).a.tolist()
    assert found == ["00501", "7", "07", "12"]


@pytest.mark.parametrize("label", READINGS)
def test_corrections_settle_a_column_and_survive_json(label):
    table = understand(sheet(a=["1.234", "2.345"], b=["x", "y"], c=""), dict.fromkeys("abc", label))
    for column in table.columns:
        assert (column.reading, column.question) == (label, "")
        assert Column(**json.loads(json.dumps(dataclasses.asdict(column)))) == column
    if label == "Number (1.234,5)":
        assert table.frame["a"].tolist() == [1234, 2345]


@pytest.fixture(scope="module")
def trained():
    columns = {"net_mass": ["1,200.5 kg", "900 kg", "3 kg"], "sold": ["Yes", "Yes", "YES"]}
    return understand(sheet(",", **columns, share=["5%", "6%", "7%"])).columns


def test_new_rows_are_read_as_training_was(trained):
    new = sheet(extra="x", SOLD=["yes ", "Maybe"], share="2%", **{" Net Mass": ["1,5 kg", "500 g"]})
    assert read_like(new, trained).to_dict("list") == {
        "net_mass": [1.5, 0.5],
        "sold": ["Yes", "Maybe"],
        "share": [2, 2],
    }


def test_a_single_new_row_with_an_empty_cell(trained):
    frame = read_like(sheet(net_mass=["1,100"], sold="", share="3"), trained)
    assert (frame["net_mass"].tolist(), frame["sold"].isna().tolist()) == ([1100], [True])


def test_an_unclear_new_number_takes_the_size_seen_in_training():
    columns = understand(sheet(",", a=["1.25", "2.5"])).columns
    assert read_like(sheet(a=["1,234"], b="x"), columns)["a"].tolist() == [1.234]


def test_new_rows_that_cannot_be_read_are_refused(trained):
    with pytest.raises(TableError, match="“net_mass”, “share”"):
        read_like(sheet(sold=["Yes"]), trained)
    with pytest.raises(TableError, match="percent"):
        read_like(sheet(net_mass=["3"], sold="Yes", share="0.05"), trained)


def test_percentages_take_the_scale_of_a_column_trained_without_the_sign():
    def like(trained, new):
        columns = understand(sheet(share=trained, other="7")).columns
        return read_like(sheet(share=new, other="7"), columns).share.tolist()

    assert like(["0.05", "0.4"], ["9%", "35%", "0.2"]) == pytest.approx([0.09, 0.35, 0.2])
    assert like(["5", "40"], ["9%", "35%"]) == [9, 35]
    with pytest.raises(TableError, match="had no percent sign"):
        like(["0.05", "0.4"], ["0.3%"])


@pytest.mark.parametrize("labels", [["2A", "3A", "1B", "2B"], ["1B", "2B", "1C", "2C"]])
def test_flat_numbers_are_not_amperes_or_billions(labels):
    column, values = read(labels * 10)
    assert (column.kind, values) == ("category", labels * 10)


def test_rows_without_numbers_are_not_taken_for_units_or_notes():
    rows = ["Ann,unknown,unknown,x", "Bob,30,10.5,m", "Cy,40,11,f", "Di,3,2,f", "Jo Ann de Wit,,,f"]
    content = "\n".join(["name,age,fare,sex", *rows]).encode()
    assert len(read_sheet(content, "t.csv").cells) == len(rows)


def test_semicolon_downloads_keep_their_numbers_and_hold_no_formulas():
    frame = pd.DataFrame({"a": ["1071,-", "x,=1", "x;=1"], "b": [1.5, -2.5, NAN]})
    lines = to_csv(frame, ";", ",").decode().split()
    assert lines[1:] == ["1071,-;1,5", "x,'=1;-2,5", '"x;\'=1";']


def test_downloads_hold_no_formulas():
    frame = pd.DataFrame({"=a": ["=1+1", "-2.5", "@é", None], "b": [-1.5, 2, NAN, 4]})
    assert to_csv(frame).decode() == "\ufeff'=a,b\r\n'=1+1,-1.5\r\n-2.5,2.0\r\n'@é,\r\n,4.0\r\n"
    lines = to_csv(pd.DataFrame({"a": ["-E1", "-1e3", "x;=1;@y", "x;y"]})).decode().split()
    assert lines[1:] == ["'-E1", "-1e3", "x;'=1;'@y", "x;y"]
