"""Teaching a copy of a network one person's handwriting, without letting it forget MNIST."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.recipe import Recipe

MAX_SAMPLES = 100
MOST_FORGOTTEN = 0.002  # of the accuracy on MNIST's test set
ALIKE = 0.9  # the cosine between two blurred pictures
ROWS = 3072  # to tune on: copies of the samples, their look-alikes, and MNIST for the rest


@dataclass(frozen=True, eq=False)
class Copy:
    """A visitor's corrected copy of a network, less its weights."""

    id: str
    run: str  # the id of the run that it is a copy of, or "" for the shipped network
    name: str  # of that original
    key: str  # of its weights
    recipe: Recipe
    samples: np.ndarray  # [samples, 28, 28] bytes, the latest last
    labels: list[int]
    right: tuple[float, float]  # the share of the samples, before tuning and after
    mnist: tuple[float, float]  # the original's test accuracy, and its own

    def has_seen(self, pixels: np.ndarray) -> bool:
        """Whether this is much like a sample, and so a digit, whatever the judge thinks."""
        blurred = ndimage.gaussian_filter(np.r_[[pixels], self.samples] / 255, (0, 1.2, 1.2))
        rows = blurred.reshape(len(blurred), -1)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
        return bool((rows[1:] @ rows[0]).max() > ALIKE)


def copy_id(run: str) -> str:
    """As a link spells it."""
    return f"copy-{run[:8]}" if run else "copy"


def tuning_recipe(recipe: Recipe) -> Recipe:
    """Two gentle epochs for a network of `recipe`, on all rows and true labels."""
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
