"""What can be expected of a data set: a recipe that works on it, and the error within reach."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from core.data.dataset import Dataset
from core.data.toys import Toy, toy_data
from core.plan import Plan
from core.presets import DIGITS, HOUSING, TOYS, table_recipe
from core.recipe import Recipe


@dataclass(frozen=True)
class Reference:
    """An error is the share of test rows classified wrongly, or their RMSE."""

    data: Dataset
    default: Recipe
    par: float | None = None  # the error that a sound recipe reaches, where that is known
    plane_par: float | None = None  # for a toy that lacks x₁ or x₂: the par with those two
    tight: bool = False  # the default only just suffices, so a fix must give up nothing of it

    @classmethod
    def digits(cls, data: Dataset) -> Self:
        return cls(data, DIGITS["Default"], par=0.02)

    @classmethod
    def housing(cls, data: Dataset) -> Self:
        return cls(data, HOUSING["Default"], par=0.48)

    @classmethod
    def table(cls, data: Dataset) -> Self:
        return cls(data, table_recipe(len(data.y)))

    @classmethod
    def toy(cls, toy: Toy) -> Self:
        plane = toy.but(features=Toy.features)
        if set(plane.features) <= set(toy.features):
            return cls(toy_data(toy), TOYS["Default"], _toy_par(plane), tight=True)
        return cls(toy_data(toy), TOYS["Default"], _toy_par(toy), _toy_par(plane), tight=True)

    def plan(self, recipe: Recipe) -> Plan:
        return Plan.of(recipe, self.data)

    def length(self, recipe: Recipe) -> float:
        """How many steps a recipe takes for each one of the default's."""
        return self.plan(recipe).steps / self.plan(self.default).steps

    def limit(self, par: float) -> float:
        """The error above which a finished run has clearly fallen short of `par`."""
        return max(1.4 * par, par + 0.085 * self.data.guess_error)


@lru_cache(maxsize=64)
def _toy_par(toy: Toy) -> float:
    """The error of the best of a few Gaussian kernel fits, which follows the toy's noise.

    A kernel follows a clean surface more closely than a small network does, hence the floor.
    """
    data = toy_data(toy)
    rows, x = data.train_rows, data.x.astype(float)
    distances = np.square(x[:, None] - x[:rows]).sum(axis=2)
    mean, errors = data.y[:rows].mean(), []
    for width in (0.2, 0.5, 1.5):
        kernel = np.exp(-distances / (2 * width**2))
        weights = np.linalg.solve(kernel[:rows] + 0.3 * np.eye(rows), data.y[:rows] - mean)
        misses = np.abs(mean + kernel[rows:] @ weights - data.y_test)
        errors.append(np.mean(misses > 0.5) if data.classes else np.sqrt(np.mean(misses**2)))
    return float(max(min(errors), 0 if data.classes else 0.14 * data.guess_error))
