"""The compiled engine against the textbook loop."""

import numpy as np
import pytest

from core.data.dataset import Dataset
from core.nn import loop
from core.nn.engine import advance
from core.recipe import Recipe
from tests.engine.test_slicing import FEW, RANDOM


def table(classes):
    """A noisy wave in ranks from 0 to 1. No batch size here divides its training rows."""
    rng = np.random.default_rng(0)
    x = rng.random((330, 3), np.float32)
    y = np.sin(9 * x[:, 0]) + rng.normal(0, 0.4, len(x))
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    return Dataset(x, y.astype(np.float32), 230, tuple("abc"[:classes]), 1.0 if classes else 7.0)


SMALL = Recipe(hidden=(12,), activation="tanh", batch_size=32, learning_rate=0.03, seed=3)
BINNED = SMALL.but(scaling="bins", bins=16, embedding=4, early_stopping=True, validation=0.3)
CASES = {  # recipe, data, and the epochs that the run may answer with
    "dropout, augmentation and warm-up": (RANDOM, FEW, [3]),
    "embedding, stopped early": (BINNED.but(epochs=20, shortcut=True), table(0), range(1, 20)),
    "linear start kept": (
        BINNED.but(scaling="standard", shortcut=True, learning_rate=0.001, smoothing=0.1),
        table(3),
        [0],
    ),
    "batch normalisation of a few mislabelled rows": (
        BINNED.but(
            normalisation="batch", training_rows=70, label_noise=0.2, early_stopping=False
        ).but(optimizer="momentum"),
        table(3),
        [5],
    ),
    "penalties and two rounds": (
        SMALL.but(l1=1e-3, weight_decay=0.1, schedule="cosine", rounds=2, optimizer="momentum"),
        table(2),
        [10],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_engine_ends_where_the_textbook_loop_does(name):
    recipe, data, epochs = CASES[name]
    network, score = loop.train(recipe, data)
    checkpoint, _ = advance(recipe, data)
    assert checkpoint.score.epoch == score.epoch
    assert score.epoch in epochs
    assert checkpoint.score.test_metric == pytest.approx(score.test_metric, rel=1e-4)
    for got, expected in zip(checkpoint.result, network.weights, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-4)


def test_the_loop_says_when_the_weights_overflow():
    with pytest.raises(OverflowError, match="learning rate"):
        loop.train(Recipe(hidden=(), optimizer="sgd", learning_rate=10.0, batch_size=2), table(0))
