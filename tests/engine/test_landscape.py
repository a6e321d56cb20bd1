"""The descent page's numbers, against optimisers and derivatives written out in NumPy."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from core.data.landscapes import LANDSCAPES, ROWS, SPAN, Path, shuffled_batches
from core.nn import landscape
from pages.components.charts.plot import BEYOND, Plot
from pages.components.descent.outcome import outcome
from tests.engine.descent_oracle import MODELS, loss, walk

weights = st.floats(-SPAN, SPAN, width=32).filter(lambda w: abs(w) > 0.05)


@settings(max_examples=30)
@given(
    st.sampled_from(list(LANDSCAPES)),
    st.tuples(weights, weights),
    st.sampled_from([0.001, 0.02, 0.1]),
    st.integers(1, ROWS),
    st.integers(0, 9999),
)
def test_each_path_is_the_textbook_optimisers(name, start, rate, batch_size, seed):
    batches = shuffled_batches(batch_size, 6, seed)
    for optimizer, path in landscape.race(name, start, rate, batch_size, 6, seed).items():
        wanted = walk(name, optimizer, start, rate, batches)
        np.testing.assert_allclose(path.weights, wanted, rtol=2e-3, atol=2e-3)
        np.testing.assert_allclose(path.losses, [loss(name, w) for w in path.weights], rtol=1e-4)
        fit = MODELS[name](*path.weights[-1], LANDSCAPES[name].x)
        np.testing.assert_allclose(path.fit, fit, rtol=1e-4, atol=1e-4)


def test_no_setting_traces_again():
    for steps, name in enumerate(LANDSCAPES, start=1):
        landscape.race(name, (1, steps / 2), steps / 100, steps, steps, steps)
    assert landscape._racer().experimental_get_tracing_count() == 1


@given(st.integers(1, ROWS), st.integers(0, 9999))
def test_an_epoch_uses_each_row_once_and_more_steps_only_add_to_a_path(batch_size, seed):
    sizes = [len(part) for part in np.split(np.arange(ROWS), range(batch_size, ROWS, batch_size))]
    batches = shuffled_batches(batch_size, 3 * len(sizes), seed)
    assert batches.sum(axis=1).tolist() == 3 * sizes
    assert (batches.reshape(3, -1, ROWS).sum(axis=1) == 1).all()
    np.testing.assert_array_equal(shuffled_batches(batch_size, 200, seed)[: len(batches)], batches)


@pytest.mark.parametrize("name", LANDSCAPES)
def test_the_map_and_its_minima(name):
    losses, minima = landscape.terrain(name)
    side = np.linspace(-SPAN, SPAN, len(losses))
    for row, column in [(0, 0), (17, 160), (200, 31)]:
        assert losses[row, column] == pytest.approx(loss(name, (side[column], side[row])))

    bounds, found = [(-SPAN, SPAN)] * 2, []
    for start in np.random.default_rng(0).uniform(-3, 3, (12, 2)):
        end = minimize(lambda w: loss(name, w), start, bounds=bounds, tol=1e-13)
        if np.abs(end.x).max() < SPAN and not any(np.allclose(end.x, w, atol=0.01) for w in found):
            found.append(end.x)
    wanted = sorted([*w, loss(name, w)] for w in found)
    np.testing.assert_allclose(sorted(minima.tolist()), wanted, rtol=2e-3)
    assert list(minima[:, 2]) == sorted(minima[:, 2])


def outcomes(name, start=None, rate=None, steps=100):
    land, minima = LANDSCAPES[name], landscape.terrain(name)[1]
    paths = landscape.race(name, start or land.start, rate or land.learning_rate, ROWS, steps, 0)
    return {optimizer: outcome(path, steps, minima) for optimizer, path in paths.items()}


def test_sgd_diverges_just_where_theory_says():
    inputs = np.stack([LANDSCAPES["valley"].x, np.ones(ROWS)])
    limit = 2 / np.linalg.eigvalsh(2 * inputs @ inputs.T / ROWS).max()
    assert LANDSCAPES["valley"].learning_rate < limit < 0.2  # the slider's next notch
    assert outcomes("valley", rate=0.98 * limit, steps=500)["sgd"].startswith("in the ring")
    assert outcomes("valley", rate=1.02 * limit, steps=500)["sgd"] == "diverging, off the map"

    wild = walk("valley", "sgd", (1, 1), 10, np.ones((30, ROWS), bool))
    step = next(
        n for n, w in enumerate(wild) if ROWS * loss("valley", w) > np.finfo("f").max.item()
    )
    assert outcomes("valley", (1, 1), 10)["sgd"] == f"diverged: overflowed in step {step}"


def test_each_landscape_teaches_what_it_says():
    plateau = outcomes("plateau")
    assert plateau["sgd"] == "hardly moving"
    assert plateau["rmsprop"].startswith("in the ring")
    w1, w2 = LANDSCAPES["minima"].start
    assert outcomes("minima")["adam"].startswith("in the higher ring")
    assert outcomes("minima", (w2, w1))["adam"].startswith("in the ring")
    assert set(outcomes("saddle", (0, 0)).values()) == {"not moving"}
    arrivals = {name: int(words.split()[-1]) for name, words in outcomes("bowl").items()}
    assert min(arrivals, key=arrivals.get) == "sgd"


@pytest.mark.parametrize(
    ("w1", "words"),
    [
        ([3, 0.1, 1, 0.1, 0], "in the ring since step 3"),
        ([3, 2, 1, 0.5, 0], "under way"),
        ([1, -1, 1, -1, 1], "bouncing about"),
        ([3, 4, 5, 5, 5], "off the map"),
    ],
)
def test_an_outcome_describes_the_path(w1, words):
    path = Path(np.transpose([w1, [0] * 5]), np.square(w1) + 1.0, np.zeros(ROWS))
    assert outcome(path, 4, np.array([[0, 0, 1]])) == words


def test_a_step_to_far_away_keeps_its_direction():
    x, y = np.array([[0, 3e20, 6e20], [0, 1e20, 1e20]])
    seen, unseen = Plot(100, 100, (-1, 1), (-1, 1)).strokes(x, y).split(" ")
    ends = list(map(float, re.split("[ML,]", seen)[1:]))
    assert ends == pytest.approx([50, 50, 100 + BEYOND, 50 - (50 + BEYOND) / 3], abs=0.06)
    assert unseen == ""
