"""What it learnt and Fool it, against NumPy, SciPy and scikit-learn."""

import uuid
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import ndimage
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestCentroid

from core.data.dataset import Shape
from core.data.mnist import mnist
from core.errors import Refusal
from core.nn import insight
from core.recipe import Recipe
from core.recipe.distortion import Distortion
from core.records import Network
from core.runs import insights
from core.runs.questions import CALL_OPERATIONS

PIXELS, Y = mnist().x_test[:300], mnist().y_test[:300].astype(int)
X = PIXELS / 255


def network(hidden, scale=1.0, classes=10, **settings):
    rng, shape = np.random.default_rng(0), Shape(784, classes, True)
    sizes, weights = [784, *hidden, shape.task.outputs], []
    for inputs, units in pairwise(sizes):
        weights += [scale * rng.normal(size=(inputs, units)) / inputs**0.5, np.zeros(units)]
    weights = [values.astype(np.float32) for values in weights]
    return Network(uuid.uuid4().hex, Recipe(hidden=hidden, **settings), shape, weights)


def distort(net, pixels, y, how):
    return next(insight.distort(net, pixels, y, [how]))


def forward(net, x):
    outputs = [x]
    for kernel, bias in zip(net.weights[::2], net.weights[1::2], strict=True):
        outputs.append(np.maximum(scores := outputs[-1] @ kernel + bias, 0))
    return [*outputs[:-1], scores]


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
@pytest.mark.parametrize("hidden", [(), (1,), (40, 20)])
def test_each_layers_map_and_favourites(hidden):
    net = network(hidden)
    found, outputs = insight.layers(net, PIXELS, Y), forward(net, X)
    for layer, h in zip(found, outputs, strict=True):
        pca = PCA(min(2, h.shape[1]), svd_solver="full")
        wanted = pca.fit_transform(h)
        places = layer["places"] / np.linalg.norm(layer["places"])
        np.testing.assert_allclose(
            abs(places[:, : h.shape[1]]), abs(wanted) / np.linalg.norm(wanted), atol=2e-4
        )
        assert places.shape == (300, 2)
        assert layer["variance_shown"] == pytest.approx(sum(pca.explained_variance_ratio_), 1e-3)
        assert layer["nearest_own"] == pytest.approx(NearestCentroid().fit(h, Y).score(h, Y))
    for layer, h in zip(found[1:], outputs[1:], strict=True):
        best = np.argsort(-h, axis=0, kind="stable")[:9].T
        above_least = h.min(axis=0)[:, None] < np.sort(h, axis=0)[::-1][:9].T
        np.testing.assert_array_equal(layer["favourites"], np.where(above_least, best, -1))


def test_dead_units_have_no_favourites_and_huge_ones_still_have_a_map():
    dead = network((40, 20))
    dead.weights[1][:] = -100
    for layer in insight.layers(dead, PIXELS, Y)[1:]:
        assert (layer["favourites"] == -1).all()
        assert layer["variance_shown"] == 0
        assert not layer["places"].any()
    assert not (distort(dead, PIXELS, Y, Distortion(attack=0.1)) - X).numpy().round(5).any()

    usual, huge = (insight.layers(network((40, 20), scale), PIXELS, Y)[-1] for scale in (1, 1e10))
    np.testing.assert_allclose(huge["places"], usual["places"], atol=1e-3)
    with pytest.raises(Refusal, match="overflow"):
        insight.layers(network((40, 20), 1e15), PIXELS, Y)


@pytest.mark.parametrize(("shift", "rotation"), [(3, 0), (0, 30), (2, 90)])
def test_turning_and_shifting(shift, rotation):
    pictures = X.reshape(-1, 28, 28)
    turned = ndimage.rotate(pictures, rotation, (1, 2), False, order=1, mode="grid-constant")
    wanted = ndimage.shift(turned, (0, 0, shift), order=0).reshape(X.shape)
    found = distort(network(()), PIXELS, Y, Distortion(shift, rotation))
    np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_noise_has_its_stddev():
    grey = np.full_like(PIXELS, 128)
    noisy = distort(network(()), grey, Y, Distortion(noise=0.1)).numpy()
    assert (noisy.mean(), noisy.std()) == pytest.approx((128 / 255, 0.1), abs=1e-3)


@pytest.mark.parametrize(("scale", "settings"), [(1, {"loss": "squared_error"}), (12, {})])
def test_the_attack_is_the_sign_of_the_cross_entropys_gradient(scale, settings):
    """At the larger scale, many of those gradients are zero in float32."""
    net = network((40, 20), scale, **settings)
    _, h1, h2, scores = forward(net, X)
    y = scores.argmax(axis=1)  # so that every answer starts out right
    errors = softmax(scores, axis=1) * (1 - np.eye(10)[y])
    errors[np.arange(300), y] = -errors.sum(axis=1)
    w1, w2, w3 = net.weights[::2]
    slopes = ((errors @ w3.T * (h2 > 0)) @ w2.T * (h1 > 0)) @ w1.T
    attacked = np.clip(X + 0.02 * np.sign(slopes), 0, 1)
    found = distort(net, PIXELS, y, Distortion(attack=0.02))
    assert np.mean(np.abs(found - attacked) > 1e-5) < 1e-4

    after = forward(net, attacked)[-1]
    wanted = np.mean(after.argmax(axis=1) == y)
    assert 0 < wanted < 0.9
    assert insight.accuracies(net, PIXELS, y, Distortion.each_strength("attack")[:2]) == [1, wanted]
    accuracy, pixels, answer = insight.fooled(net, PIXELS, y, Distortion(attack=0.02), 7)
    assert (accuracy, answer.argmax()) == (wanted, after[7].argmax())
    np.testing.assert_allclose(pixels, 255 * attacked[7], atol=0.51)
    if not settings:
        np.testing.assert_allclose(answer, softmax(after[7]), atol=1e-3)


def test_two_classes_are_attacked_through_their_one_score():
    net = network((), classes=2)
    y = (forward(net, X)[-1][:, 0] > 0).astype(int)
    assert insight.accuracies(net, PIXELS, y, [Distortion(), Distortion(attack=0.3)]) == [1, 0]


def test_the_largest_network_is_asked_in_short_calls_and_never_on_the_probe_worker():
    largest, rows = network((1024,) * 8), []

    def call_slow(function, net, x, y, *more):
        asked = more[0] if more and isinstance(more[0], list) else more[:1] or [Distortion()]
        rows.append(sum(len(x) * (3 if each.attack else 1) for each in asked))
        return [0.5] * len(asked)

    lab, sample = SimpleNamespace(call_slow=call_slow), insights.Sample.of(mnist(), 500, largest)
    for name in Distortion.specs():
        assert np.shape(insights.accuracy_curves(lab, [largest], sample, name)) == (1, 7)
    insights.fooled(lab, largest, sample, Distortion(), 0)
    insights.layers(lab, largest, insights.Sample.of(mnist(), 1000, largest))
    assert max(rows) * 2 * sum(values.size for values in largest.weights) <= CALL_OPERATIONS
