"""What a network is asked for: a number, one of two classes, or one of many.

The server imports this module, so TensorFlow and scikit-learn are imported only where used.
"""

from __future__ import annotations

import math
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from core.recipe import Recipe

if TYPE_CHECKING:
    from tensorflow import Tensor

FITTING_CELLS = 10_000_000  # scikit-learn's models see at most this many numbers
WIDEST_NORMAL_EQUATIONS = 2000  # inputs; their memory grows with its square
MEAN, LINEAR, BOOSTING = "The mean", "Linear regression", "Gradient boosting"
COMMONEST, LOGISTIC = "The commonest class", "Logistic regression"
BALANCED, RECALL = "balanced accuracy", "recall"

Linear = tuple[np.ndarray, np.ndarray]  # a kernel [features, outputs] and a bias [outputs]


@dataclass(frozen=True)
class Task(ABC):
    """Rows are `x` [rows, features], targets `y` [rows] and raw `scores` [rows, outputs]."""

    classes: int = 0
    metric_name: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]  # simpler than a network, the quickest first

    @property
    def outputs(self) -> int:
        return 1

    @abstractmethod
    def losses(self, y: Tensor, scores: Tensor, recipe: Recipe) -> Tensor:
        """Each row's loss."""

    @abstractmethod
    def metrics(self, y: Tensor, scores: Tensor) -> Tensor:
        """Each row's part in the metric."""

    @abstractmethod
    def metric(self, mean: float, target_scale: float) -> float:
        """The metric as it is reported, from the mean of `metrics`."""

    @abstractmethod
    def answers(self, scores: Tensor, recipe: Recipe, scale: float, offset: float) -> Tensor:
        """What the scores mean, by stock Keras layers: probabilities, or the rescaled target."""

    @abstractmethod
    def error(self, metric: float) -> float:
        """A metric as something to make small: the share of wrong answers, or the RMSE."""

    @abstractmethod
    def guess_error(self, y: np.ndarray) -> float:
        """The `error` of the best answer that ignores the inputs."""

    @abstractmethod
    def linear_start(self, x: np.ndarray, y: np.ndarray, recipe: Recipe) -> Linear:
        """The linear model whose scores suit the recipe's loss."""

    @abstractmethod
    def baseline(
        self, method: str, x: np.ndarray, y: np.ndarray, x_test: np.ndarray, seed: int
    ) -> np.ndarray:
        """The answers for `x_test` of one of the simpler `methods`."""

    @abstractmethod
    def report(self, y: np.ndarray, answers: np.ndarray) -> dict[str, float]:
        """The figures by which methods are compared, the metric among them."""

    def fitting_rows(self, method: str, x: np.ndarray) -> int:
        """How many rows of `x` one of the `methods` learns from."""
        return len(x if method in (MEAN, LINEAR, COMMONEST) else self._affordable(x, x)[0])

    def _affordable(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = FITTING_CELLS // max(x.shape[1], 5 * self.classes)
        return x[:rows], y[:rows]


class Regression(Task):
    metric_name = "RMSE"
    methods = (MEAN, LINEAR, BOOSTING)

    def losses(self, y: Tensor, scores: Tensor, recipe: Recipe) -> Tensor:
        return self.metrics(y, scores)

    def metrics(self, y: Tensor, scores: Tensor) -> Tensor:
        import tensorflow as tf

        return tf.square(scores[:, 0] - y)

    def metric(self, mean: float, target_scale: float) -> float:
        return math.sqrt(mean) * target_scale

    def answers(self, scores: Tensor, recipe: Recipe, scale: float, offset: float) -> Tensor:
        from keras import layers

        return layers.Rescaling(scale, offset)(scores)

    def error(self, metric: float) -> float:
        return metric

    def guess_error(self, y: np.ndarray) -> float:
        return float(y.std())

    def linear_start(self, x: np.ndarray, y: np.ndarray, recipe: Recipe) -> Linear:
        return least_squares(x, y[:, None])

    def baseline(
        self, method: str, x: np.ndarray, y: np.ndarray, x_test: np.ndarray, seed: int
    ) -> np.ndarray:
        from sklearn.ensemble import HistGradientBoostingRegressor

        if method == MEAN:
            return np.full(len(x_test), y.mean())
        if method == LINEAR:
            kernel, bias = self.linear_start(x, y, Recipe())
            return (x_test @ kernel + bias)[:, 0]
        boosting = HistGradientBoostingRegressor(random_state=seed)
        return boosting.fit(*self._affordable(x, y)).predict(x_test)

    def report(self, y: np.ndarray, answers: np.ndarray) -> dict[str, float]:
        from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

        measures = {"RMSE": root_mean_squared_error, "MAE": mean_absolute_error, "R²": r2_score}
        return {name: float(measure(y, answers)) for name, measure in measures.items()}


class Classification(Task):
    metric_name = "accuracy"
    methods = (COMMONEST, LOGISTIC, BOOSTING)

    def metric(self, mean: float, target_scale: float) -> float:
        return mean

    def error(self, metric: float) -> float:
        return 1 - metric

    def guess_error(self, y: np.ndarray) -> float:
        return float(1 - np.bincount(y.astype(int)).max() / len(y))

    def baseline(
        self, method: str, x: np.ndarray, y: np.ndarray, x_test: np.ndarray, seed: int
    ) -> np.ndarray:
        from sklearn.ensemble import HistGradientBoostingClassifier

        if method == COMMONEST:
            return np.full(len(x_test), np.bincount(y.astype(int)).argmax())
        if method == LOGISTIC:
            kernel, bias = self._logistic_regression(x, y)
            return (x_test @ kernel + bias).argmax(axis=1)
        # Its own early stopping cannot split a class of one row.
        boosting = HistGradientBoostingClassifier(early_stopping=False, random_state=seed)
        return boosting.fit(*self._affordable(x, y)).predict(x_test)

    def report(self, y: np.ndarray, answers: np.ndarray) -> dict[str, float]:
        """A class's recall is the share of its rows that are found. Balanced is their mean."""
        predicted = answers.argmax(axis=1) if answers.ndim == 2 else answers
        right, counts = predicted == y, np.bincount(y.astype(int))
        recalls = np.bincount(y.astype(int), right)[counts > 0] / counts[counts > 0]
        figures = {"accuracy": right.mean(), BALANCED: recalls.mean()}
        if (rare := rare_class(y)) is not None:
            figures[RECALL] = right[y == rare].mean()
        return {name: float(figure) for name, figure in figures.items()}

    def _smoothed(self, wanted: Tensor, recipe: Recipe) -> Tensor:
        return wanted * (1 - recipe.smoothing) + recipe.smoothing / self.classes

    def _logistic_regression(self, x: np.ndarray, y: np.ndarray) -> Linear:
        """A logit for each class. One that no row has gets a probability under 1 / rows."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        x, y = self._affordable(x, y)
        seen = np.unique(y).astype(int)
        kernel, bias = np.zeros((x.shape[1], self.classes)), np.full(self.classes, -np.log(len(y)))
        bias[seen] = 0
        if len(seen) > 1:
            # The solver stalls on large columns, so a stddev above 3 is brought down to 3.
            centre, spread = x.mean(axis=0, dtype=float), (x.std(axis=0, dtype=float) / 3).clip(1)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                fit = LogisticRegression(max_iter=200).fit((x - centre) / spread, y)
            fitted = seen[-len(fit.coef_) :]  # of two classes, the first keeps the logit 0
            kernel[:, fitted] = (fit.coef_ / spread).T
            bias[fitted] = fit.intercept_ - centre @ kernel[:, fitted]
        return kernel.astype(np.float32), bias.astype(np.float32)


class TwoClasses(Classification):
    """One score, whose sigmoid is the probability of the second class."""

    def losses(self, y: Tensor, scores: Tensor, recipe: Recipe) -> Tensor:
        import tensorflow as tf

        wanted = self._smoothed(y, recipe)
        if recipe.loss == "squared_error":
            return tf.square(tf.sigmoid(scores[:, 0]) - wanted)
        return tf.nn.sigmoid_cross_entropy_with_logits(wanted, scores[:, 0])

    def metrics(self, y: Tensor, scores: Tensor) -> Tensor:
        import tensorflow as tf

        return tf.cast(tf.cast(scores[:, 0] > 0, y.dtype) == y, tf.float32)

    def answers(self, scores: Tensor, recipe: Recipe, scale: float, offset: float) -> Tensor:
        from keras import layers

        both = layers.Concatenate()([layers.Rescaling(-1.0)(scores), scores])
        return layers.Activation("sigmoid")(both)

    def linear_start(self, x: np.ndarray, y: np.ndarray, recipe: Recipe) -> Linear:
        kernel, bias = self._logistic_regression(x, y)
        return np.diff(kernel), np.diff(bias)


class ManyClasses(Classification):
    """A score for each class. Cross-entropy trains them as logits, squared error as shares."""

    @property
    def outputs(self) -> int:
        return self.classes

    def losses(self, y: Tensor, scores: Tensor, recipe: Recipe) -> Tensor:
        import tensorflow as tf

        one_hot = tf.one_hot(tf.cast(y, tf.int32), self.classes, dtype=scores.dtype)
        wanted = self._smoothed(one_hot, recipe)
        if recipe.loss == "squared_error":
            return tf.reduce_mean(tf.square(scores - wanted), axis=1)
        return -tf.reduce_sum(wanted * tf.nn.log_softmax(scores), axis=1)

    def metrics(self, y: Tensor, scores: Tensor) -> Tensor:
        import tensorflow as tf

        return tf.cast(tf.cast(tf.argmax(scores, axis=1), y.dtype) == y, tf.float32)

    def answers(self, scores: Tensor, recipe: Recipe, scale: float, offset: float) -> Tensor:
        from keras import layers

        if recipe.loss == "squared_error":
            # Sparsemax gives the probabilities nearest to the scores. It is blind to a shift of
            # them all, and the shift by log-softmax keeps huge ones within float32's precision.
            return layers.Activation("sparsemax")(layers.Activation("log_softmax")(scores))
        return layers.Softmax()(scores)

    def linear_start(self, x: np.ndarray, y: np.ndarray, recipe: Recipe) -> Linear:
        if recipe.loss == "squared_error":
            x, y = self._affordable(x, y)
            return least_squares(x, np.eye(self.classes)[y.astype(int)])
        return self._logistic_regression(x, y)


def task_for(classes: int) -> Task:
    return {0: Regression, 2: TwoClasses}.get(classes, ManyClasses)(classes)


def rare_class(y: np.ndarray) -> int | None:
    """The rarest class, if it has under half the rows of the commonest: accuracy then misleads."""
    classes, counts = np.unique(y, return_counts=True)
    return int(classes[counts.argmin()]) if counts.min() < counts.max() / 2 else None


def least_squares(x: np.ndarray, y: np.ndarray) -> Linear:
    """Linear regression for `y` [rows, outputs], by the normal equations.

    Summed in blocks, where scikit-learn would need a float64 copy of the whole table.
    """
    if x.shape[1] > WIDEST_NORMAL_EQUATIONS:
        return _sparse_least_squares(x, y)
    x_mean, y_mean = x.mean(axis=0, dtype=float), y.mean(axis=0, dtype=float)
    gram, moment = np.zeros((x.shape[1],) * 2), np.zeros((x.shape[1], y.shape[1]))
    for start in range(0, len(x), 10_000):
        block = x[start : start + 10_000] - x_mean
        gram += block.T @ block
        moment += block.T @ (y[start : start + 10_000] - y_mean)
    size = np.sqrt(np.diag(gram)).clip(1e-12)[:, None]
    kernel = np.linalg.lstsq(gram / (size * size.T), moment / size, rcond=1e-10)[0] / size
    return kernel.astype(np.float32), (y_mean - x_mean @ kernel).astype(np.float32)


def _sparse_least_squares(x: np.ndarray, y: np.ndarray) -> Linear:
    """Only categories make so many inputs, and those are nearly all zero."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import LinearRegression

    fitted = LinearRegression().fit(csr_array(x, dtype=float), y)
    return fitted.coef_.T.astype(np.float32), fitted.intercept_.astype(np.float32)
