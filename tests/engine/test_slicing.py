from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.dataset import Dataset, Shape, split_rows
from core.data.mnist import mnist
from core.data.plan import Plan, count_parameters
from core.errors import Refusal
from core.nn.compiled import compiled_for
from core.nn.engine import advance
from core.nn.model import build_model
from core.nn.randomness import uniform
from core.recipe import Recipe
from tests.helpers import assert_same_weights

FEW = Dataset(mnist().x[:700], mnist().y[:700], 500, mnist().classes)
RANDOM = Recipe(hidden=(20, 12), dropout=0.2, batch_size=48, epochs=3, schedule="warm_cosine").but(
    augmentation=("affine", "elastic", "width", "styles"), early_stopping=True
)


@settings(max_examples=12)
@given(st.lists(st.integers(0, 30), max_size=5))
def test_the_result_does_not_depend_on_where_slices_are_cut(cuts):
    whole, history = advance(RANDOM, FEW)
    checkpoint, scores = None, ()
    for until in [*sorted(cuts), None]:
        advance(RANDOM.but(seed=5), FEW, until=2)  # another run uses the same compiled model
        checkpoint, measured = advance(RANDOM, FEW, checkpoint, until)
        scores += measured.scores
    assert_same_weights(checkpoint, whole)
    assert [score.test_loss for score in scores] == [score.test_loss for score in history.scores]
    assert checkpoint.score.epoch == whole.score.epoch


def test_training_further_is_the_recipe_with_another_round():
    further, _ = advance(RANDOM.but(rounds=2), FEW, advance(RANDOM, FEW)[0])
    assert_same_weights(further, advance(RANDOM.but(rounds=2), FEW)[0])


def test_the_three_sliders_change_the_result_and_compile_nothing():
    first = advance(RANDOM, FEW)[0].weights[0]
    compiled = set(compiled_for.cache)
    for change in [{"learning_rate": 0.01}, {"epochs": 2}, {"stddev": 0.3}, {"seed": 1}]:
        assert not np.array_equal(advance(RANDOM.varied(**change), FEW)[0].weights[0], first)
    assert set(compiled_for.cache) == compiled


@given(st.integers(1, 3000), st.integers(1, 1024), st.booleans(), st.integers(0, 2))
def test_every_row_is_used_once_an_epoch(rows, batch_size, shuffle, epoch):
    recipe = Recipe(batch_size=batch_size, shuffle=shuffle)
    plan = Plan(recipe, Shape(5, 0), split_rows(rows + 1, rows, 0))
    step, used = epoch * plan.epoch_steps, []
    while step < (epoch + 1) * plan.epoch_steps:
        batches, counts = plan.batches(step, plan.chunk_end(step))
        used += [row for batch, n in zip(batches, counts, strict=True) for row in batch[: int(n)]]
        step = plan.chunk_end(step)
    assert sorted(used) == list(range(rows))


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(shortcut=True),
        Recipe(hidden=()),
        Recipe(scaling="bins"),
        Recipe(scaling="bins", embedding=0),
    ],
)
def test_the_cost_counts_the_parameters_that_keras_makes(recipe):
    assert count_parameters(recipe, Shape(7, 3)) == build_model(recipe, Shape(7, 3)).count_params()


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        (Recipe(hidden=(1024,) * 8), "94 MB .* is 36. Try narrower layers, or SGD"),
        (
            Recipe(hidden=(1024,) * 8, optimizer="sgd", epochs=100),
            "trillion operations; the limit .* is 100",
        ),
        (Recipe(hidden=(), batch_size=1, epochs=100), "6,000,000 steps; the limit .* 2,000,000"),
    ],
)
def test_a_costly_recipe_is_refused_with_the_reason_and_the_limit(recipe, words):
    with pytest.raises(Refusal, match=words):
        Plan.of(recipe, mnist()).check()


def test_random_numbers_are_uniform_and_independent():
    draws = [
        uniform((20_000,), tf.constant(key), stream).numpy()
        for key, stream in [([0, 0], 0), ([0, 1], 0), ([1, 0], 0), ([0, 0], 1)]
    ]
    counts, _ = np.histogram(draws, bins=10, range=(0, 1))
    assert np.abs(counts / 8000 - 1).max() < 0.05
    assert np.abs(np.corrcoef([*draws, np.roll(draws[0], 1)]) - np.eye(5)).max() < 0.03


@pytest.mark.parametrize(
    ("epoch_seconds", "prompt", "ends_early"),
    [(0.0, True, False), (1e9, True, True), (1e9, False, False)],
)
def test_a_score_ends_a_slice_only_where_scores_are_rare(epoch_seconds, prompt, ends_early):
    recipe = RANDOM.but(epochs=12)
    plan = Plan.of(recipe, FEW)
    start = replace(advance(recipe, FEW, until=plan.epoch_steps)[0], seconds=epoch_seconds)
    checkpoint, measured = advance(recipe, FEW, start, seconds=1e6, prompt=prompt)
    assert measured.scores
    assert (checkpoint.step < plan.steps) == ends_early
