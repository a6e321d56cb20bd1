"""The engine against backpropagation and optimisers written out in NumPy."""

import numpy as np
import pytest

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.nn.engine import advance
from core.recipe import Recipe
from core.recipe.presets import DIGITS


def gradients(weights, x, error_of):
    """For a ReLU network. `error_of` gives the loss's derivative for the scores."""
    layers = [x]
    for w, b in zip(weights[::2], weights[1::2], strict=True):
        layers.append(np.maximum(layers[-1] @ w + b, 0))
    delta, found = error_of(layers[-2] @ weights[-2] + weights[-1]), []
    for h, w in zip(layers[-2::-1], weights[-2::-2], strict=True):
        found = [h.T @ delta, delta.sum(axis=0), *found]
        delta = (delta @ w.T) * (h > 0)
    return found


def start_of(recipe, data):
    return [w.astype(float) for w in advance(recipe, data, until=0)[0].weights]


def test_tutorial_steps_match_numpy():
    recipe, data = DIGITS["Tutorial"], mnist()
    start = weights = start_of(recipe, data)
    for step in range(25):
        rows = slice(60 * step, 60 * step + 60)
        wanted = np.eye(10)[data.y[rows].astype(int)]
        found = gradients(weights, data.x[rows] / 255, lambda s, w=wanted: 2 * (s - w) / w.size)
        weights = [w - 0.001 * g for w, g in zip(weights, found, strict=True)]
    ours = advance(recipe, data, until=25)[0].weights
    for got, expected, first in zip(ours, weights, start, strict=True):
        change = expected - first  # the weights themselves would hide an error in so small a change
        np.testing.assert_allclose(got - first, change, atol=2e-3 * np.abs(change).max())


def test_tutorial_starts_from_a_truncated_normal():
    kernel, bias, *_ = start_of(DIGITS["Tutorial"], mnist())
    assert np.abs(kernel).max() <= 0.2
    assert kernel.std() == pytest.approx(0.088, abs=0.001)
    assert not bias.any()


def update(name, gradient, memory, step, rate):
    if name == "sgd":
        return gradient
    if name == "momentum":
        memory[0] = 0.9 * memory[0] + rate * gradient  # a velocity, as Keras defines it
        return memory[0] / rate
    if name == "rmsprop":
        memory[0] = 0.9 * memory[0] + 0.1 * gradient**2
        return gradient / np.sqrt(memory[0] + 1e-7)
    memory[0] = 0.9 * memory[0] + 0.1 * gradient
    memory[1] = 0.999 * memory[1] + 0.001 * gradient**2
    return np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * memory[0] / (np.sqrt(memory[1]) + 1e-7)


@pytest.mark.parametrize(
    ("optimizer", "classes"), [("sgd", 0), ("momentum", 2), ("rmsprop", 0), ("adam", 3)]
)
def test_optimisers_penalties_schedule_and_short_batch_match_numpy(optimizer, classes):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 4)).astype(np.float32)
    y = (rng.integers(classes, size=30) if classes else rng.normal(size=30)).astype(np.float32)
    data = Dataset(x, y, train_rows=23, classes=tuple("abc"[:classes]))
    recipe = Recipe(
        hidden=(6,), optimizer=optimizer, learning_rate=0.02, schedule="cosine", batch_size=10
    ).but(epochs=2, shuffle=False, l1=0.01, weight_decay=0.5, smoothing=0.1)

    def error_of(scores, y):
        if classes == 0:
            return 2 * (scores - y[:, None]) / len(y)
        if classes == 2:
            return (1 / (1 + np.exp(-scores)) - (0.9 * y[:, None] + 0.05)) / len(y)
        shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
        return (shares - (0.9 * np.eye(3)[y.astype(int)] + 0.1 / 3)) / len(y)

    weights = start_of(recipe, data)
    memories = [[0, 0] for _ in weights]
    for step, rows in enumerate([slice(0, 10), slice(10, 20), slice(20, 23)] * 2):
        rate = 0.02 * (1 + np.cos(np.pi * step / 6)) / 2
        found = gradients(weights, x[rows], lambda scores, rows=rows: error_of(scores, y[rows]))
        for weight, gradient, memory in zip(weights, found, memories, strict=True):
            if weight.ndim == 2:
                gradient += 0.01 * np.sign(weight)
                weight *= 1 - rate * 0.5
            weight -= rate * update(optimizer, gradient, memory, step + 1, rate)
    for got, expected in zip(advance(recipe, data)[0].weights, weights, strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-5)


def test_scores_cover_every_test_row_in_the_targets_units():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(500, 3)).astype(np.float32), rng.normal(size=500).astype(np.float32)
    checkpoint, _ = advance(Recipe(hidden=(), epochs=1), Dataset(x, y, 101, target_scale=50.0))
    kernel, bias = checkpoint.weights
    misses = (x[101:] @ kernel + bias)[:, 0] - y[101:]
    assert checkpoint.score.test_metric == pytest.approx(50 * np.sqrt(np.mean(misses**2)), rel=1e-5)
