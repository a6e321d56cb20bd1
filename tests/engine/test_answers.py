"""Predictions, the drawing page and `model.keras` turn scores into the same answers."""

import uuid

import keras
import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, softmax

from core.data.dataset import Shape
from core.nn import probes
from core.nn.saving import keras_file
from core.recipe import Recipe
from core.records import Network


def nearest_probabilities(scores):
    """The projection onto the simplex: lower all scores alike until those above 0 add up to 1."""
    scores = scores - scores.max()
    return np.maximum(scores - brentq(lambda t: np.maximum(scores - t, 0).sum() - 1, -2, 0), 0)


def constant(scores, loss, shape):
    """A network that gives `scores` whatever it is shown."""
    weights = [np.zeros((shape.features, len(scores)), np.float32), np.float32(scores)]
    return Network(uuid.uuid4().hex, Recipe(hidden=(), loss=loss), shape, weights)


def saved(network, folder):
    (folder / "model.keras").write_bytes(keras_file(network, 1.0, 0.0))
    model = keras.saving.load_model(folder / "model.keras")
    assert all(type(step).__module__.startswith("keras.src.layers") for step in model.operations)
    return model


ROUGH = np.array([0.7, 0.4, 0.2, -0.1, 0, 0.05, -0.3, 0, 0.1, 0])


@pytest.mark.parametrize(
    ("loss", "scores", "expected"),
    [
        ("squared_error", np.eye(10)[3], np.eye(10)[3]),
        ("squared_error", ROUGH, nearest_probabilities(ROUGH)),
        ("squared_error", ROUGH / 4 - 1, nearest_probabilities(ROUGH / 4)),
        ("squared_error", ROUGH * 1e12, np.eye(10)[0]),
        ("cross_entropy", ROUGH, softmax(ROUGH)),
    ],
    ids=["perfect", "rough", "all negative", "huge", "softmax"],
)
def test_a_digits_probabilities_are_the_same_everywhere(loss, scores, expected, tmp_path):
    network, blank = constant(scores, loss, Shape(784, 10, True)), np.zeros((1, 784), np.uint8)
    for answer in (
        probes.predict(network, blank)[0],
        probes.read_digit(network, blank.reshape(28, 28)).probabilities,
        saved(network, tmp_path)(blank)[0],
    ):
        np.testing.assert_allclose(answer, expected, atol=1e-5)


@pytest.mark.parametrize("loss", ["squared_error", "cross_entropy"])
def test_two_classes_share_one_sigmoid(loss, tmp_path):
    network, x = constant([1.5], loss, Shape(3, 2)), np.zeros((1, 3), np.float32)
    for answer in (probes.predict(network, x), saved(network, tmp_path)(x)):
        np.testing.assert_allclose(answer, [expit([-1.5, 1.5])], atol=1e-6)
