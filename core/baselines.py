"""What simpler methods achieve on the same split, and the error measures shared with them."""

from typing import NamedTuple

import numpy as np

from core.data.dataset import Dataset

FITTING_CELLS = 10_000_000  # scikit-learn's models see at most this many numbers


class Errors(NamedTuple):
    """A regression's errors on the whole test set, in the target's own units."""

    rmse: float
    mae: float
    r2: float


def regression_errors(data: Dataset, predicted: np.ndarray) -> Errors:
    actual = data.in_units(data.y_test)
    misses = data.in_units(predicted) - actual
    squared, variance = float(np.mean(misses**2)), float(actual.var())
    return Errors(
        squared**0.5, float(np.abs(misses).mean()), 1 - squared / variance if variance else 0
    )


def least_squares(data: Dataset, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and bias of linear regression on the first `rows`, by the normal equations."""
    x, y = data.x[:rows], data.y[:rows]
    x_mean, y_mean = x.mean(axis=0, dtype=np.float64), y.mean(dtype=np.float64)
    gram, moment = np.zeros((x.shape[1],) * 2), np.zeros(x.shape[1])
    for start in range(0, len(x), 10_000):  # in blocks, to need no float64 copy of the table
        block = x[start : start + 10_000] - x_mean
        gram += block.T @ block
        moment += block.T @ (y[start : start + 10_000] - y_mean)
    size = np.sqrt(np.diag(gram)).clip(1e-12)
    slopes = np.linalg.lstsq(gram / np.outer(size, size), moment / size, rcond=1e-10)[0] / size
    return slopes[:, None].astype(np.float32), np.array([y_mean - x_mean @ slopes], np.float32)


def linear_errors(data: Dataset) -> Errors:
    kernel, bias = least_squares(data, data.train_rows)
    return regression_errors(data, (data.x_test @ kernel + bias)[:, 0])


def _fitting_rows(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    rows = min(data.train_rows, FITTING_CELLS // max(data.shape.features, 5 * len(data.classes)))
    return data.x[:rows], data.y[:rows]


def regression_baselines(data: Dataset, seed: int = 0) -> dict[str, Errors]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    boosting = HistGradientBoostingRegressor(random_state=seed).fit(*_fitting_rows(data))
    mean = np.full(len(data.y_test), data.y[: data.train_rows].mean())
    return {
        "The mean": regression_errors(data, mean),
        "Linear regression": linear_errors(data),
        "Gradient boosting": regression_errors(data, boosting.predict(data.x_test)),
    }


def classification_baselines(data: Dataset) -> dict[str, float]:
    """Test accuracies."""
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression

    models = {
        "The commonest class": DummyClassifier(),
        "Logistic regression": LogisticRegression(max_iter=200),
        # Its own early stopping cannot split a class of one row.
        "Gradient boosting": HistGradientBoostingClassifier(early_stopping=False, random_state=0),
    }
    return {
        name: float(model.fit(*_fitting_rows(data)).score(data.x_test, data.y_test))
        for name, model in models.items()
    }
