"""Both normalisations against their formulas in NumPy, differentiated numerically."""

import keras
import numpy as np
import pytest

from core.data.dataset import Dataset
from core.data.plan import Plan, count_parameters
from core.errors import Refusal
from core.nn import probes
from core.nn.engine import advance
from core.nn.saving import keras_file
from core.recipe import Recipe
from core.records import Network

RNG = np.random.default_rng(4)
X, Y = RNG.normal(size=(60, 3)).astype(np.float32), RNG.normal(size=60).astype(np.float32)
X[0] = 9  # this row pads a short batch, where it would stand out
DATA = Dataset(X, Y, train_rows=45)
BATCHES = [slice(0, 20), slice(20, 40), slice(40, 45)]
RECIPE = Recipe(hidden=(4,), activation="tanh", optimizer="sgd", learning_rate=0.05, epochs=2).but(
    batch_size=20, shuffle=False, weight_decay=0.3
)


def forward(weights, x, axis, moving=None):
    w1, b1, gamma, beta, w2, b2 = weights
    a = x @ w1 + b1
    mean, variance = moving or (a.mean(axis, keepdims=True), a.var(axis, keepdims=True))
    return (np.tanh(gamma * (a - mean) / np.sqrt(variance + 1e-5) + beta) @ w2 + b2)[:, 0]


def gradients(weights, rows, axis):
    found = [np.zeros_like(weight) for weight in weights]
    for weight, gradient in zip(weights, found, strict=True):
        for at in np.ndindex(weight.shape):
            for nudge, sign in [(1e-6, 1), (-2e-6, -1), (1e-6, 0)]:
                weight[at] += nudge
                loss = np.mean((forward(weights, X[rows], axis) - Y[rows]) ** 2)
                gradient[at] += sign * loss / 2e-6
    return found


@pytest.mark.parametrize(("kind", "axis"), [("batch", 0), ("layer", 1)])
def test_training_scoring_and_export_match_the_formula(kind, axis, tmp_path):
    recipe = RECIPE.but(normalisation=kind)
    w1, b1, w2, b2 = (w.astype(float) for w in advance(RECIPE, DATA, until=0)[0].weights)
    weights, mean, variance = [w1, b1, np.ones(4), np.zeros(4), w2, b2], np.zeros(4), np.ones(4)
    first_loss = np.mean((forward(weights, X[:20], axis) - Y[:20]) ** 2)
    for rows in BATCHES * 2:
        a = X[rows] @ w1 + b1
        pull = 0.1 * min(1, len(a) / 16)
        mean, variance = mean + pull * (a.mean(0) - mean), variance + pull * (a.var(0) - variance)
        before = w1.copy()
        for weight, gradient in zip(weights, gradients(weights, rows, axis), strict=True):
            weight -= 0.05 * (gradient + 0.3 * weight * (weight.ndim == 2))
    moving = [mean, variance] if kind == "batch" else []

    assert advance(recipe, DATA, until=1)[1].points[0].loss == pytest.approx(first_loss, rel=1e-5)
    checkpoint, history = advance(recipe, DATA)
    for got, expected in zip(checkpoint.weights, weights[:4] + moving + weights[4:], strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-5)
    assert count_parameters(recipe, DATA.shape) == sum(w.size for w in checkpoint.weights)
    ratio = np.linalg.norm(w1 - before) / np.linalg.norm(w1)
    assert history.snapshots[-1].update[0] == pytest.approx(ratio, rel=1e-3)

    answers = forward(weights, X[45:], axis, moving)
    assert checkpoint.score.test_loss == pytest.approx(np.mean((answers - Y[45:]) ** 2), rel=1e-4)
    network = Network(kind, recipe, DATA.shape, checkpoint.weights)
    np.testing.assert_allclose(probes.predict(network, X[45:]), answers, atol=1e-4)
    (path := tmp_path / "model.keras").write_bytes(keras_file(network, 1, 0))
    loaded = keras.saving.load_model(path)
    assert all(type(layer).__module__.startswith("keras.") for layer in loaded.layers)
    np.testing.assert_allclose(loaded(X[45:])[:, 0], answers, atol=1e-4)


def test_the_first_snapshot_sees_the_batch_statistics_that_training_will():
    recipe = RECIPE.but(normalisation="batch", init="normal", stddev=0.01)
    assert advance(recipe, DATA, until=0)[1].snapshots[0].activation[0] > 0.2


def test_batch_normalisation_of_single_rows_is_refused():
    with pytest.raises(Refusal, match="at least two"):
        Plan.of(RECIPE.but(normalisation="batch", batch_size=1), DATA).check()
