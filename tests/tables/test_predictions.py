import io

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.data.inputs import prepare
from core.data.predictions import predict_rows
from core.data.tables import Column, TableError
from core.data.tabular import Prepared, Problem, prepare_problem
from core.recipe import Recipe
from core.runs.own_table import Uploaded
from pages.components.tables.results import rare_class_note

SALES = "state,sold,area,price\n" + "".join(
    f"{['Ok', 'Bad'][n % 2]},2024-{n % 12 + 1:02}-{n * 7 % 28 + 1:02},{500 + n * 37 % 900},{n}.5\n"
    for n in range(60)
)


@pytest.fixture
def answer(session):
    """With a network that answers with its first input."""

    def answer(trained, new, target="price", ticks=()):
        upload = Uploaded(trained.encode(), "t.csv")
        upload.wanted_target, upload.ticks = target, dict.fromkeys(ticks, False)
        problem = session.problem(upload.offer(session))
        prepared = prepare_problem(problem, Recipe(scaling="none"))
        predicted = predict_rows(new.encode(), problem, prepared, lambda x: x[:, 0])
        return predicted.rows.iloc[:, -1].tolist(), " ".join(predicted.notes)

    return answer


def test_every_new_row_is_answered_and_warned_of_on_either_side(answer):
    new = "state,area\nGood,?\nGood,-700\nPoor,1600\nGood,300\nAverage,700\nTotal,800\n"
    values, notes = answer(SALES, new, ticks=["state", "sold"])
    assert values[1:] == [-700, 1600, 300, 700, 800]
    assert "“area” is outside the range seen in training (500 to 1,3" in notes
    assert ") in 3 of the rows" in notes


def test_dotted_dates_are_day_first_after_iso_dates_and_slashed_ones_are_doubted(answer):
    days, notes = answer(SALES, "sold;n\n01.11.2024;1\n2024-11-01;2\n", ticks=["state", "area"])
    assert (days[0], notes) == (days[1], "")
    notes = answer(SALES, "sold,n\n01/11/2024,1\n", ticks=["state", "area"])[1]
    assert "“01/11/2024” written day first or month first? It was read month first" in notes


def test_rows_without_names_may_come_with_or_without_the_target(answer):
    trained = "".join(f"{n}.5,{n * 7 % 50}.5,{n * 3 % 40}.5\n" for n in range(60))
    for new in ["1,20,30\n", "20,30\n", "?,20,30\n", "Column 3,Column 2\n30,20\n"]:
        assert answer(trained, new, "Column 1")[0] == [20]
    with pytest.raises(TableError, match="lacks the column “Column 2”"):
        answer(trained, "1,,30\n", "Column 1")
    with pytest.raises(TableError, match="needs the 3 columns"):
        answer(trained, "1,2,3,4\n", "Column 1")


@pytest.mark.parametrize(
    ("scale", "offset", "answers", "expected"),
    [
        (1, 0, [3.426505e-7, -2.1e-12, 0, 2.5], [3.426505e-7, -2.1e-12, 0, 2.5]),
        (1e-7, 3e-7, [0.1], [3.1e-7]),
        (70_000, 300_000, [0.1], [307_000]),
        (1, 1e9, [0.1], [1_000_000_000.1]),
        (1, 0, [np.nan, np.inf], [np.nan, np.inf]),
    ],
)
def test_downloaded_predictions_keep_their_significant_digits(scale, offset, answers, expected):
    data = Dataset(np.zeros((1, 1)), np.zeros(1), 1, (), scale, offset)
    inputs = [{"column": "x", "part": "value", "fill": 0, "centre": 0, "spread": 1}]
    predicted = predict_rows(
        b"x,z\n" + b"1,5\n" * len(answers),
        Problem(pd.DataFrame({"x": [1.0], "y": [1.0]}), "y", 1, 0, (Column("x", "number"),)),
        Prepared(inputs, data),
        lambda x: np.array(answers, np.float32),
    )
    download = pd.read_csv(io.BytesIO(predicted.csv()))
    np.testing.assert_array_equal(download["predicted y"], expected)


def test_a_new_month_is_an_ordinary_input_after_months_with_equal_sines():
    days = pd.to_datetime(["2024-02-05", "2024-04-08"] * 20)
    problem = Problem.of(pd.DataFrame({"day": days, "y": np.arange(40.0)}), "y", ["day"])
    july = pd.DataFrame({"day": pd.to_datetime(["2024-07-01"])})
    assert np.abs(prepare(july, prepare_problem(problem, Recipe()).inputs)).max() < 10


def test_a_rare_class_is_told_in_rows_beside_the_score_of_one_answer():
    note = rare_class_note("“no”", np.array([0] * 4 + [1] * 12), 0, 0.0)
    assert "only 4 of the test rows, and this network finds 0" in note
    assert "one answer scores 50.0%" in note


def test_examples_name_missing_cells_and_leave_midnight_out():
    examples = Uploaded(b"on,n\n2024-01-31,1.5\n2024-02-01,n/a\n2024-02-02,2.5\n", "t.csv").examples
    assert examples["on"][1] == "2024-01-31 | 2024-02-01 | 2024-02-02"
    assert examples["n"] == ["1.5 | n/a | 2.5", "1.5 | missing | 2.5"]
