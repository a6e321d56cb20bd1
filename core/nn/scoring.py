"""A network's loss and metric on rows that it does not train on."""

import keras
import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset, Shape
from core.data.plan import Plan
from core.nn.model import as_inputs, row_specs
from core.recipe import Recipe
from core.records import Score


class Scorer:
    def __init__(self, model: keras.Model, recipe: Recipe, shape: Shape) -> None:
        def sums(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
            scores, task = model(as_inputs(x)), shape.task
            return tf.reduce_sum([task.losses(y, scores, recipe), task.metrics(y, scores)], axis=1)

        # Called too seldom to repay XLA's compilation, and with any number of rows:
        self.sums = tf.function(
            sums, input_signature=row_specs(shape), autograph=False
        ).get_concrete_function()
        self.block = Plan.scoring_rows(recipe, shape)

    def measure(self, data: Dataset, rows: range) -> tuple[float, float]:
        """The mean loss and the metric of `rows`."""
        x, y = data.x[rows.start : rows.stop], data.y[rows.start : rows.stop]
        total = np.zeros(2)
        for at in range(0, len(rows), self.block):
            total += self.sums(x[at : at + self.block], y[at : at + self.block]).numpy()
        loss, mean = (total / len(rows)).tolist()
        return loss, data.task.metric(mean, data.target_scale)

    def score(self, data: Dataset, held_out: float, epoch: float) -> Score:
        """The figures of the test rows, and of the validation rows if there are any."""
        _, validation, test = data.split(held_out)
        figures = self.measure(data, validation) if validation else (None, None)
        return Score(epoch, 0.0, None, None, *self.measure(data, test), *figures)
