"""Fewer training rows, and wrong labels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.data.plan import Plan
from core.nn.engine import advance
from core.recipe import Recipe
from tests.helpers import assert_same_weights

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(2600, 3)).astype(np.float32), RNG.integers(3, size=2600).astype(np.float32)
DATA = Dataset(X, Y, 200, tuple("abc"))
RECIPE = Recipe(hidden=(), batch_size=16, training_rows=30, label_noise=0.5, epochs=61)


@given(st.integers(1000, 70_000), st.floats(0, 1), st.integers(0, 9999))
def test_a_share_of_the_training_labels_is_redrawn_and_no_others(rows, share, seed):
    recipe = Recipe(training_rows=rows, label_noise=share, validation=0.1, seed=seed)
    changed = Plan.of(recipe, mnist()).taught(mnist()).y != mnist().y
    used = min(rows, 54_000)
    assert not changed[used:].any()
    assert changed[:used].mean() == pytest.approx(0.9 * share, abs=0.04)  # a tenth draw their own


def test_a_run_is_that_of_the_smaller_table_with_the_wrong_labels():
    kept = np.r_[:30, 200:2600]
    smaller = Dataset(X[kept], Plan.of(RECIPE, DATA).taught(DATA).y[kept], 30, DATA.classes)
    expected, _ = advance(RECIPE.but(training_rows=0, label_noise=0.0), smaller)
    got, history = advance(RECIPE, DATA, advance(RECIPE, DATA, until=7)[0])
    assert_same_weights(got, expected)
    kernel, bias = got.weights
    assert got.score.test_metric == pytest.approx(
        np.mean((X[200:] @ kernel + bias).argmax(axis=1) == Y[200:])
    )
    epochs = [score.epoch for score in history.scores]
    assert 20 <= len(epochs) < 30
    assert epochs[-1] == 61


def test_a_linear_start_learns_from_no_more_rows_than_the_run():
    recipe = Recipe(hidden=(), training_rows=30, shortcut=True, early_stopping=True)
    y = X[:, 0] + RNG.normal(size=2600).astype(np.float32)
    *_, kernel, bias = advance(recipe, Dataset(X, y, 200), until=0)[0].best
    line = np.linalg.lstsq(np.c_[X[:30], np.ones(30)], y[:30])[0]
    np.testing.assert_allclose(np.r_[kernel[:, 0], bias], line, atol=1e-4)
