"""The presets reach their figures, and the experiments show what their texts promise."""

import keras
import numpy as np
import pytest

from benchmarks import peers
from core.data import sources
from core.data.sources import toy_source
from core.data.toys import PATTERNS, Toy
from core.diagnosis import Reference, diagnose
from core.recipe.presets import DIGITS, HOUSING, TOYS
from core.runs.run import Status

TUTORIAL = DIGITS["Tutorial"]


def test_tutorial_after_one_and_ten_epochs(train):
    scores = train(sources.MNIST, TUTORIAL.but(epochs=10)).history.scores
    assert 0.19 <= scores[0].test_metric <= 0.25
    assert 0.65 <= scores[9].test_metric <= 0.68


def test_tutorial_with_stddev_one_overflows_in_the_first_epoch(train):
    run = train(sources.MNIST, TUTORIAL.but(stddev=1.0))
    assert run.status is Status.EXPLODED
    assert 0 < run.epoch < 1
    assert np.isfinite(run.history.points).all()
    assert len(run.history.points) == run.step


def test_tutorial_with_a_tiny_stddev_is_stuck(train):
    run = train(sources.MNIST, TUTORIAL.but(stddev=0.001, epochs=3))
    assert run.score.test_metric == pytest.approx(0.1135)


@pytest.mark.parametrize(("name", "accuracy"), [("Default", 0.98), ("Augmented (99%)", 0.99)])
def test_digit_presets(session, train, name, accuracy):
    run = train(sources.MNIST, DIGITS[name])
    assert run.score.test_metric >= accuracy
    assert diagnose(run, Reference.of(run.source, session.dataset(run.source, run.recipe))) is None


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("Tutorial: by hand, raw", 0.66, 1.36),
        ("Tutorial: by hand, scaled", 0.55, 0.58),
    ],
)
def test_housing_tutorials_have_their_measured_squared_errors(train, name, low, high):
    """The references come from a few other seeds, so they must lie within the spread of ours."""
    recipes = [HOUSING[name].but(seed=seed) for seed in range(6)]
    errors = [train(sources.HOUSING, recipe).score.test_metric ** 2 for recipe in recipes]
    assert min(errors) <= high
    assert max(errors) >= low
    assert 0.94 * low <= np.median(errors) <= 1.06 * high


def test_the_concise_tutorial_agrees_with_keras_fit(session, train):
    """Both end at 0.33 to 0.36, somewhat better than the single reference figure of 0.38."""
    recipe = HOUSING["Tutorial: concise"]
    ours = np.mean(
        [train(sources.HOUSING, recipe.but(seed=n)).score.test_metric ** 2 for n in range(4)]
    )
    data = session.dataset(sources.HOUSING, recipe)
    x, y = peers.arrays(data)
    keras.utils.set_random_seed(0)
    model, optimizer = peers.keras_parts(recipe, x, y)
    model.compile(optimizer, "mse", steps_per_execution=64)
    model.fit(x, y, recipe.batch_size, recipe.epochs, verbose=0)
    theirs = data.report(model(data.x_test).numpy()[:, 0])["RMSE"] ** 2
    assert ours == pytest.approx(theirs, abs=0.03)
    assert ours <= 0.38


@pytest.mark.parametrize(("name", "rmse"), [("Default", 0.51), ("Best", 0.445)])
def test_housing_presets(session, train, name, rmse):
    run = train(sources.HOUSING, HOUSING[name])
    assert run.score.test_metric <= rmse
    assert diagnose(run, Reference.of(run.source, session.dataset(run.source, run.recipe))) is None


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_default_network_fits_every_toy(session, train, pattern):
    run = train(toy_source(Toy(pattern=pattern)), TOYS["Default"])
    assert run.score.test_metric >= 0.95 if run.classify else run.score.test_metric < 0.15
    assert diagnose(run, Reference.of(run.source, session.dataset(run.source, run.recipe))) is None
