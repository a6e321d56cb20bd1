"""Early stopping: a run answers with the weights of the epoch that did best on validation rows."""

import math

import keras
import numpy as np

from core.data.dataset import Dataset
from core.nn.model import first_weights
from core.nn.scoring import Scorer
from core.recipe import Recipe
from core.records import Score


class EarlyStopping:
    """The run's score, and with early stopping the weights that earned it."""

    def __init__(self, recipe: Recipe, data: Dataset, model: keras.Model, scorer: Scorer) -> None:
        self.recipe, self.data, self.model, self.scorer = recipe, data, model, scorer
        self.split = data.split(recipe.held_out, recipe.training_rows)
        self.score: Score | None = None
        self.weights: list[np.ndarray] = []

    def start(self) -> Score | None:
        """Make a linear start the best so far, and return its score. Random weights never are.

        The line is judged on validation rows that it has not seen. The copy that is kept is then
        fitted to those too, so that keeping the start is exactly the linear model.
        """
        if not (self.recipe.early_stopping and self.recipe.shortcut):
            return None
        start = self.model.get_weights()
        validation = self.scorer.measure(self.data, self.split.validation)
        cut_short = self.split.train.stop < self.split.validation.start  # by Training rows
        rows = len(self.split.train) if cut_short else self.data.train_rows
        self.model.set_weights(first_weights(self.model, self.recipe, self.data, rows))
        test = self.scorer.measure(self.data, self.split.test)
        score = Score(0.0, 0.0, None, None, *test, *validation)
        self.offer(score)
        self.model.set_weights(start)
        return score

    def offer(self, score: Score) -> None:
        """Take the model as it is now, unless it has overflowed or an earlier one was better."""
        if not math.isfinite(score.test_loss):
            return
        if not self.recipe.early_stopping:
            self.score = score
        elif not (self.score and self.weights) or self._improves(score, self.score):
            self.score, self.weights = score, self.model.get_weights()

    def _improves(self, score: Score, best: Score) -> bool:
        # Few validation rows can favour an epoch by luck, so the linear model is given up only
        # for a gain larger than luck would explain.
        linear = self.recipe.shortcut and best.epoch == 0
        luck = min(0.3, 8 / len(self.split.validation)) if linear else 0
        return (score.validation_loss or 0) < (best.validation_loss or 0) * (1 - luck)
