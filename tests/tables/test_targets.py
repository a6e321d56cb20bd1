"""The task: which column, as classes or a number, and tested on which rows."""

import numpy as np
import pandas as pd
import pytest

from core.data.tabular import Problem, prepare_problem
from core.recipe import Recipe
from core.runs.own_table import Uploaded
from core.tasks import task_for

ROWS = np.arange(60)
KINDS = {
    "n": ROWS * 7 % 53 + 0.5,
    "c": np.array(["red", "green", "blue"])[ROWS % 3],
    "b": np.array(["yes", "no"])[ROWS % 2],
    "d": np.datetime64("2024-01-01") + ROWS * 7 % 53,
    "i": [f"A{row}" for row in ROWS],
}
DAYS = np.datetime64("2024-01-01") + ROWS


def upload(**columns):
    columns = {name: KINDS[it] if isinstance(it, str) else it for name, it in columns.items()}
    return Uploaded(pd.DataFrame(columns).to_csv(index=False).encode(), "t.csv")


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"town": "c", "SalePrice": "n", "area": "n"}, "SalePrice"),
        ({"city": "c", "area": "n", "cost": "n", "town": "c"}, "cost"),
        ({"length": "n", "width": "n", "plant": "c", "seen": "d"}, "plant"),
        ({"colour": "c", "odour": "c", "price": "i"}, "odour"),
        ({"survived": "b", "class": "c", "fare": "n"}, "survived"),
        ({"plan": "c", "calls": "n", "region": "c", "left": "b"}, "left"),
        ({"price": "n", "x": "n", "y": "n", "z": "n"}, "price"),
        ({"id": "i", "seen": "d"}, ""),
    ],
)
def test_the_first_guess_at_a_target(columns, target):
    assert upload(**columns).target == target


@pytest.mark.parametrize(
    ("name", "values", "classes"),
    [
        ("ill", ROWS % 2 + 1, True),
        ("wheat", ROWS % 3 + 1, True),
        ("glass type", ROWS % 7 + 1, True),
        ("stars", ROWS % 5 + 1, False),
        ("bedrooms", ROWS % 3 + 1, False),
        ("dose", ROWS % 2 + 0.5, None),
        ("label", ROWS * 7 % 53, None),
    ],
)
def test_a_few_whole_numbers_may_be_classes(session, name, values, classes):
    table = upload(x="n", **{name: values})
    assert table.numbered_classes is classes
    if classes is not None:
        for choice, expected in [(True, tuple(map(str, np.unique(values)))), (False, ())]:
            table.as_classes[name] = choice
            assert session.problem(table.offer(session)).classes == expected


@pytest.mark.parametrize("days", [DAYS, DAYS[::-1], np.r_[DAYS[::2], DAYS[1::2]]])
def test_rows_in_time_order_are_tested_and_validated_on_the_latest(session, days):
    table = upload(day=days, price=(days - DAYS[0]).astype(int) + 0.5)
    problem = session.problem(table.offer(session))
    data = prepare_problem(problem, Recipe(scaling="none", validation=0.25)).data
    assert [data.y[list(rows)].tolist() for rows in data.split(0.25)] == [
        (ROWS[part] + 0.5).tolist() for part in (slice(36), slice(36, 48), slice(48, 60))
    ]
    table.wanted_clock = ""
    shuffled = Problem.of(pd.DataFrame({"x": ROWS, "y": ROWS}), "y", ["x"])
    assert list(session.problem(table.offer(session)).test.index) == list(shuffled.test.index)


def test_dates_in_no_order_are_shuffled_unless_asked():
    table = upload(day=np.random.default_rng(0).permutation(DAYS), price="n")
    assert (table.clock, table.clocks) == ("", {"day": False})


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.5, 0.1, 0.4], [0.5, 0.5]])
def test_recall_and_balanced_accuracy_are_scikit_learns(shares):
    from sklearn.metrics import accuracy_score, balanced_accuracy_score, recall_score

    y, answers = np.random.default_rng(0).choice(len(shares), (2, 400), p=shares)
    expected = {
        "accuracy": accuracy_score(y, answers),
        "balanced accuracy": balanced_accuracy_score(y, answers),
    }
    if min(shares) == 0.1:
        expected["recall"] = recall_score(y, answers, average=None)[1]
    assert task_for(len(shares)).report(y.astype(float), answers) == pytest.approx(expected)
