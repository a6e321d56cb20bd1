"""Teaching a copy of a network one person's handwriting, without letting it forget MNIST."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.recipe import Recipe
from core.records import Network

MAX_SAMPLES = 100
ROWS = 3072  # to tune on: copies of the samples, their look-alikes, and MNIST for the rest


@dataclass(frozen=True, eq=False)
class Tuned:
    """The copy, with accuracies before and after."""

    network: Network
    samples: tuple[float, float]
    mnist: tuple[float, float]


def tuning_recipe(recipe: Recipe) -> Recipe:
    """Two gentle epochs for a network that was trained by `recipe`."""
    kept = ("hidden", "activation", "slope", "loss", "smoothing")
    return Recipe(
        **{name: getattr(recipe, name) for name in kept},
        learning_rate=0.0005,
        schedule="warm_cosine",
        epochs=2,
    )


@cache
def rehearsal() -> Dataset:
    """Rows of MNIST, so that the old skill is practised too, and a token test set."""
    digits = mnist()
    rows = np.r_[:ROWS, digits.train_rows : digits.train_rows + 10]
    return Dataset(digits.x[rows], digits.y[rows], ROWS, digits.classes)
