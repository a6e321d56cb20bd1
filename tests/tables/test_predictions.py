import io

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.data.inputs import prepare
from core.data.predictions import predict_rows
from core.data.tables import Column, read_sheet
from core.data.tabular import Prepared, Problem, prepare_problem
from core.recipe import Recipe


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
        read_sheet(b"x,z\n" + b"1,5\n" * len(answers), "new.csv"),
        [Column("x", "number")],
        "y",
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
