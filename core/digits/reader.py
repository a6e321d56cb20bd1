"""The network that ships with the app.

It learnt eleven classes: the digits, and "not a digit". With all its outputs it is the judge of
what ink is a digit. With the first ten it is a digit reader like any that a visitor trains.
"""

from functools import cache

import numpy as np
from scipy.special import softmax

from core.data.dataset import FILES, Shape
from core.recipe import Recipe
from core.records import Network

FILE = FILES / "reader.npz"
CLASSES, NO_DIGIT = (*"0123456789", "?"), 10
RECIPE = Recipe(
    hidden=(1024, 512, 256),
    smoothing=0.05,
    learning_rate=0.002,
    schedule="warm_cosine",
    batch_size=512,
    epochs=100,
    weight_decay=0.1,
    augmentation=("affine", "elastic", "width"),
    precision="mixed",
)
SURE = 0.7  # below this probability, an answer is shown as a guess


@cache
def judge_network() -> Network:
    with np.load(FILE) as file:
        weights = [array.astype(np.float32) for array in file.values()]
    return Network("judge", RECIPE, Shape(784, len(CLASSES), pixels=True), weights)


@cache
def shipped_network() -> Network:
    *hidden, kernel, bias = judge_network().weights
    weights = [*hidden, kernel[:, :NO_DIGIT], bias[:NO_DIGIT]]
    return Network("shipped", RECIPE, Shape(784, NO_DIGIT, pixels=True), weights)


def judge(x: np.ndarray) -> np.ndarray:
    """The probabilities of each digit and of none, for pixels [rows, 784].

    This is asked at every move of the pen, and a trip to a worker takes longer than the sums.
    Unlike `@`, `einsum` starts no threads in the server.
    """
    weights, h = judge_network().weights, x / np.float32(255)
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        scores = np.einsum("ri,io->ro", h, kernel) + bias
        h = np.maximum(scores, 0)
    return softmax(scores, axis=1)
