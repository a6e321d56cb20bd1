"""How a network and simpler methods do on a data set's test rows, in the target's own units."""

import numpy as np

from core.data.dataset import Dataset
from core.recipe import Recipe
from core.tasks import Errors, Regression


def regression_errors(data: Dataset, predicted: np.ndarray) -> Errors:
    return Regression().report(data.in_units(data.y_test), data.in_units(predicted))


def linear_errors(data: Dataset) -> Errors:
    kernel, bias = data.task.linear_start(data.x_train, data.y_train, Recipe())
    return regression_errors(data, (data.x_test @ kernel + bias)[:, 0])


def baselines(data: Dataset, seed: int = 0) -> dict[str, Errors | float]:
    """Each simpler method's errors, or for classes its accuracy."""
    predictions = data.task.baselines(data.x_train, data.y_train, data.x_test, seed)
    return {
        name: data.task.report(data.in_units(data.y_test), data.in_units(predicted))
        for name, predicted in predictions.items()
    }
