"""The network that ships with the app."""

from functools import cache

import numpy as np

from core.data.dataset import FILES, Shape
from core.recipe import Recipe
from core.records import Network

FILE = FILES / "reader.npz"
RECIPE = Recipe(
    hidden=(800, 400, 200),
    smoothing=0.05,
    learning_rate=0.002,
    schedule="warm_cosine",
    batch_size=256,
    epochs=100,
    weight_decay=0.05,
    augmentation=("affine", "elastic", "width", "styles"),
)
SURE = 0.7  # below this probability, an answer is shown as a guess


@cache
def shipped_network() -> Network:
    with np.load(FILE) as file:
        weights = [array.astype(np.float32) for array in file.values()]
    return Network("shipped", RECIPE, Shape(784, 10, pixels=True), weights)
