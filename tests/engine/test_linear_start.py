"""A table's default recipe against scikit-learn's linear models."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss

from core.data.dataset import Dataset
from core.data.tabular import Problem, prepare_problem
from core.nn.engine import advance
from core.nn.probes import predict
from core.recipe.presets import table_recipe
from core.records import Network

TEST_ROWS = 4000  # many, so that luck in the test rows decides nothing
SMALL = table_recipe(150, classify=True)


def weak_signal(rows, classes, seed=0):
    """Two of six columns hint at the class. The training rows are those of a table of `rows`."""
    rng, train_rows = np.random.default_rng(seed), int(0.8 * rows)
    x = rng.normal(size=(train_rows + TEST_ROWS, 6)).astype(np.float32)
    angles = 2 * np.pi * np.arange(classes) / classes
    scores = 0.6 * x[:, :2] @ [np.cos(angles), np.sin(angles)]
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1).astype(np.float32)
    return Dataset(x, y, train_rows, tuple("abcde"[:classes]))


def logistic(data, rows=None):
    rows = rows or data.train_rows
    return LogisticRegression(tol=1e-8).fit(data.x[:rows].astype(float), data.y[:rows])


def start_answers(recipe, data):
    weights = advance(recipe, data, until=0)[0].result
    return predict(Network(data.key, recipe, data.shape, weights), data.x_test)


@pytest.mark.parametrize(
    ("rows", "classes", "seed"),
    [*((150, n, seed) for n in (2, 4) for seed in range(3)), (100, 3, 0), (3000, 2, 0)],
)
def test_defaults_match_logistic_regression_on_weak_signals(rows, classes, seed):
    data = weak_signal(rows, classes, seed)
    score = advance(table_recipe(rows, classify=True), data)[0].score
    line = logistic(data)
    assert score.test_metric >= line.score(data.x_test, data.y_test) - 0.01
    assert score.test_loss <= log_loss(data.y_test, line.predict_proba(data.x_test)) + 0.01


def test_defaults_leave_the_line_when_the_classes_are_not_linear():
    data = weak_signal(150, 2)
    data.y[:] = data.x[:, 0] * data.x[:, 1] > 0
    assert logistic(data).score(data.x_test, data.y_test) < 0.65
    assert advance(SMALL, data)[0].score.test_metric > 0.85


def beside_the_line(seed, target):
    """The default's test error over linear regression's, for 1,000 days in their order."""
    rng = np.random.default_rng(seed)
    days = pd.DataFrame({"on": pd.date_range("2015", periods=1000), "x": rng.normal(size=1000)})
    problem = Problem.of(days.assign(y=target(rng, days.x)), "y", ["on", "x"], days.on)
    data = prepare_problem(problem, problem.default_recipe).data
    line = LinearRegression().fit(data.x_train.astype(float), data.y_train)
    error = np.sqrt(np.mean((line.predict(data.x_test) - data.y_test) ** 2)) * data.target_scale
    return advance(problem.default_recipe, data)[0].score.test_metric / error


def test_rows_in_time_order_leave_the_line_for_a_pattern_but_not_by_luck():
    for seed in range(3):
        assert beside_the_line(seed, lambda rng, x: np.cumsum(rng.normal(0.1, 1, 1000))) < 1.01
    assert beside_the_line(0, lambda rng, x: x.rolling(3, min_periods=1).mean() + x**2) < 0.7


def test_pictures_are_learnt_without_the_line():
    def problem(x):
        table = pd.DataFrame(x).add_prefix("p")
        return Problem.of(table.assign(y=pd.Categorical(y.astype(str))), "y", list(table))

    x, y = load_digits(return_X_y=True)
    recipe = problem(x).default_recipe
    data = prepare_problem(problem(x), recipe).data
    line = LogisticRegression(max_iter=500).fit(data.x_train, data.y_train)
    assert advance(recipe, data)[0].score.test_metric >= line.score(data.x_test, data.y_test)
    unrelated = np.random.default_rng(0).integers(17, size=x.shape)
    assert (recipe.shortcut, problem(unrelated).default_recipe.shortcut) == (False, True)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_start_is_logistic_regression_judged_on_rows_that_it_has_not_seen(classes):
    data = weak_signal(150, classes)
    expected = logistic(data).predict_proba(data.x_test)
    np.testing.assert_allclose(start_answers(SMALL, data), expected, atol=2e-3)
    unseen = log_loss(data.y[96:120], logistic(data, 96).predict_proba(data.x[96:120]))
    assert advance(SMALL, data, until=0)[0].score.validation_loss == pytest.approx(unseen, rel=2e-3)


@pytest.mark.parametrize("present", [(0, 2, 3), (1, 3)])
def test_a_class_missing_from_the_fitting_rows_is_never_the_answer(present):
    data = weak_signal(150, 4)
    data.y[:120] = np.array(present)[data.y[:120].astype(int) % len(present)]
    answers = start_answers(SMALL, data)
    shares = answers[:, present].sum(axis=1, keepdims=True)
    expected = logistic(data).predict_proba(data.x_test)
    np.testing.assert_allclose(answers[:, present] / shares, expected, atol=2e-3)
    assert np.delete(answers, present, axis=1).max() < 1 / 120
    assert set(answers.argmax(axis=1)) == set(present)


@pytest.mark.parametrize("classes", [2, 4])
def test_fitting_rows_of_one_class_start_by_answering_that_class(classes):
    data = weak_signal(150, classes)
    data.y[:120] = 1
    assert start_answers(SMALL, data)[:, 1].min() > 0.95


def test_the_start_finds_a_signal_in_unscaled_columns():
    data = weak_signal(150, 4)
    expected = logistic(data).predict(data.x_test)
    data.x[:] = data.x * [1e6, 10, 1e4, 1e8, 100, 1e3] + [5e6, 2000, 0, 0, 0, 0]
    assert np.mean(start_answers(SMALL, data).argmax(axis=1) == expected) > 0.97


def test_scores_trained_by_squared_error_start_from_least_squares():
    data = weak_signal(150, 4)
    wanted = np.eye(4)[data.y.astype(int)]
    misses = LinearRegression().fit(data.x[:120], wanted[:120]).predict(data.x_test) - wanted[120:]
    start = advance(SMALL.but(loss="squared_error"), data, until=0)[0].score
    assert start.test_loss == pytest.approx(np.mean(misses**2), rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_early_stopping_never_keeps_random_weights(seed):
    checkpoint, history = advance(SMALL.but(shortcut=False), weak_signal(150, 2, seed))
    trained = [score for score in history.scores if score.epoch]
    assert checkpoint.score == min(trained, key=lambda score: score.validation_loss)
