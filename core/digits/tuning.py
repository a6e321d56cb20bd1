"""Teaching a copy of a network one person's handwriting, without letting it forget MNIST."""

import uuid
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.plan import Plan
from core.recipe import Recipe
from core.runs.lab import Lab
from core.runs.records import Network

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
def _rehearsal() -> Dataset:
    """Rows of MNIST, so that the old skill is practised too, and a token test set."""
    digits = mnist()
    rows = np.r_[:ROWS, digits.train_rows : digits.train_rows + 10]
    return Dataset(digits.x[rows], digits.y[rows], ROWS, digits.classes)


def get_ready(lab: Lab, network: Network) -> None:
    """Compile the tuning in idle time, ahead of the first correction."""
    lab.scheduler.prepare(tuning_recipe(network.recipe), _rehearsal())


def fine_tune(lab: Lab, network: Network, pictures: list[np.ndarray], labels: list[int]) -> Tuned:
    x, y = np.reshape(pictures, (len(pictures), -1)), np.array(labels, np.float32)
    plan = Plan.of(tuning_recipe(network.recipe), _rehearsal())
    with lab.scheduler.borrowed(plan.structure) as worker:
        weights, samples, digits = worker.call(
            "core.nn.tune:tune", network, plan.recipe, mnist(), _rehearsal(), x, y
        )
    return Tuned(replace(network, key=uuid.uuid4().hex, weights=weights), samples, digits)
