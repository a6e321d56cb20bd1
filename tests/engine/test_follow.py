"""What is shown of one digit, and of every layer, against NumPy."""

import numpy as np
import pytest

from core.data.mnist import mnist
from core.nn import follow, probes, spread
from core.nn.engine import advance
from core.recipe import Recipe
from core.records import Network
from pages.components.mnist.passage import rows, short
from pages.components.trainer.controls import layer_stddevs
from pages.components.trainer.histograms import shares
from tests.engine.test_oracle import gradients

DIGITS = mnist()
RECIPE = Recipe(hidden=(9, 6), smoothing=0.1, random_biases=True, dropout=0.5, seed=2)


def network_of(recipe):
    return Network(str(recipe), recipe, DIGITS.shape, follow.untrained(recipe, DIGITS))


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


@pytest.mark.parametrize("loss", ["cross_entropy", "squared_error"])
def test_every_line_and_two_steps_match_numpy(loss):
    network, pixels = network_of(RECIPE.but(loss=loss)), DIGITS.x_test[0]
    x, y = pixels[None] / 255, np.eye(10)[7] * 0.9 + 0.01
    untouched = probes.predict(network, pixels[None])
    weights, losses = [w.astype(float) for w in network.weights], []
    for step in range(3):
        w1, b1, w2, b2, w3, b3 = weights
        a1 = x @ w1 + b1
        a2 = np.maximum(a1, 0) @ w2 + b2
        s = (np.maximum(a2, 0) @ w3 + b3)[0]
        if loss == "squared_error":
            losses.append(np.mean((s - y) ** 2))
            found = gradients(weights, x, lambda s: 2 * (s - y) / 10)
        else:
            losses.append(-np.sum(y * np.log(softmax(s))))
            found = gradients(weights, x, lambda s: softmax(s) - y)
        if step < 2:
            weights = [w - 0.02 * g for w, g in zip(weights, found, strict=True)]

    passage = follow.follow(network, pixels, 7, 0.02, 2)
    np.testing.assert_allclose(passage["losses"], losses, rtol=1e-4)
    assert losses[2] < losses[1] < losses[0]
    lines = {row.code: row for row in rows(network, pixels, 7, 0.02, passage)}
    assert lines["a2 = h1 @ W2 + b2"].numbers.startswith(", ".join(map(short, a2[0, :3])))
    assert lines["h1 = relu(a1)"].numbers.startswith(", ".join(map(short, a1[0, :3].clip(0))))

    def cells(code):
        return [float(number.replace("−", "-")) for number, _ in lines[code].cells]

    np.testing.assert_allclose(cells("s = h2 @ W3 + b3"), s, atol=0.0051)
    np.testing.assert_allclose(cells("y = one_hot(7) * 0.9 + 0.01"), y)
    if loss == "cross_entropy":
        np.testing.assert_allclose(cells("p = softmax(s)"), softmax(s), atol=0.00051)
    for n, (kernel, gradient) in enumerate(zip(weights[::2], found[::2], strict=True), start=1):
        place = passage["weights"][n - 1]["place"]
        assert abs(gradient[place]) == pytest.approx(np.abs(gradient).max())
        stepped = float(lines[f"W{n} -= lr * grad{n}"].numbers.split()[-1].replace("−", "-"))
        assert stepped == pytest.approx(kernel[place] - 0.02 * gradient[place], rel=1e-3)
    np.testing.assert_array_equal(probes.predict(network, pixels[None]), untouched)


def test_the_untrained_network_is_the_one_that_a_run_starts_from():
    recipe = Recipe(hidden=(), epochs=1, seed=5)
    first = advance(recipe, DIGITS, until=0)[0].weights
    np.testing.assert_array_equal(network_of(recipe).weights[0], first[0])


@pytest.mark.parametrize("init", ["he", "glorot", "zeros"])
def test_the_stddev_shown_is_that_of_the_first_weights(init):
    recipe = Recipe(init=init)
    drawn = [kernel.std() for kernel in network_of(recipe).weights[::2]]
    np.testing.assert_allclose(layer_stddevs(recipe, DIGITS.shape), drawn, rtol=0.05)


def test_histograms_count_each_layers_outputs_and_gradients():
    network, x, y = network_of(RECIPE.but(smoothing=0.0)), DIGITS.x[:50], DIGITS.y[:50]
    found = spread.layer_values(network, x, y)
    wanted = np.eye(10)[y.astype(int)]
    expected = gradients(network.weights, x / 255, lambda s: (softmax(s) - wanted) / 50)
    for got, gradient in zip(found["gradient"], expected[::2], strict=True):
        np.testing.assert_allclose(got, gradient.ravel(), atol=1e-6)
    first = np.maximum(x / 255 @ network.weights[0] + network.weights[1], 0).ravel()
    edges, (counted, *_) = shares(found["activation"], trim=0)
    assert counted.sum() == pytest.approx(100)
    assert counted[:25].sum() == pytest.approx(100 * np.mean(first < edges[25]))
    assert shares([np.array([np.nan, 1, 1, -np.inf])])[1][0].sum() == 50
