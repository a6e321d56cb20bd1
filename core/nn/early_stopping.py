"""Early stopping: a run answers with the weights of the epoch that did best on validation rows."""

import math
from functools import cached_property

import keras
import numpy as np

from core.data.dataset import Dataset
from core.nn.model import as_inputs, first_weights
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
        linear = self.recipe.shortcut and best.epoch == 0
        to_beat = (best.validation_loss or 0) * (self._beyond_luck if linear else 1)
        return (score.validation_loss or 0) < to_beat

    @cached_property
    def _beyond_luck(self) -> float:
        """The share of the line's validation loss that an epoch must get below to replace it.

        Few rows can favour an epoch by luck. So can many in time order: where each error is much
        like the one before, with correlation r, (1 + r) / (1 - r) rows tell no more than one.
        """
        rows = self.split.validation
        share = 1 - min(0.3, 8 / len(rows))
        if self.data.classes:
            return share
        line = self.model.get_layer("shortcut")(as_inputs(self.data.x[rows.start : rows.stop]))
        errors = self.data.y[rows.start : rows.stop] - np.asarray(line, float)[:, 0]
        r = errors[1:] @ errors[:-1] / (errors @ errors or 1)
        return max(0.05, share ** ((1 + r) / (1 - r))) if r > 0.5 else share
