"""Teaching a copy of a network one person's handwriting, without letting it forget MNIST."""

from functools import cache

import numpy as np

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.recipe import Recipe

MAX_SAMPLES = 100
ROWS = 3072  # to tune on: copies of the samples, their look-alikes, and MNIST for the rest


def tuning_recipe(recipe: Recipe) -> Recipe:
    """Two gentle epochs for a network that was trained by `recipe`."""
    own = {"optimizer": "adam", "batch_size": 128, "learning_rate": 0.0005, "epochs": 2}
    plain = {"dropout": 0.0, "l1": 0.0, "weight_decay": 0.0, "augmentation": ()}
    plain["precision"] = "float32"
    return recipe.structure().but(schedule="warm_cosine", **own, **plain)


@cache
def rehearsal() -> Dataset:
    """Rows of MNIST, so that the old skill is practised too, and a token test set."""
    digits = mnist()
    rows = np.r_[:ROWS, digits.train_rows : digits.train_rows + 10]
    return Dataset(digits.x[rows], digits.y[rows], ROWS, digits.classes)
