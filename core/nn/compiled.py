"""A model with its compiled functions, shared by all runs of one structure."""

import cachetools
import numpy as np
import tensorflow as tf

from core.data.dataset import Shape
from core.data.plan import MAX_PARAMETERS
from core.nn.model import build_model, row_specs
from core.nn.normalisation import batch_of
from core.nn.scoring import Scorer
from core.nn.statistics import layer_statistics
from core.nn.step import build_optimizer, training_inputs
from core.recipe import Recipe


class Compiled:
    def __init__(self, recipe: Recipe, shape: Shape, chunk_steps: int) -> None:
        self.recipe, self.task = recipe, shape.task
        self.model = build_model(recipe, shape)
        self.optimizer = build_optimizer(recipe, self.model)
        self.slots = [v for v in self.optimizer.variables if v is not self.optimizer.learning_rate]
        self.holds = ""  # the id of the checkpoint whose state is in the model and optimiser
        self.copy = build_model(recipe, shape)  # which is measured while the model trains on
        self.scorer = Scorer(self.copy, recipe, shape)
        self.statistics = layer_statistics(self.copy, recipe, shape)

        # Compile now, with no steps to take, so that no run's clock counts it.
        dtype = row_specs(shape)[0].dtype.as_numpy_dtype
        x = np.zeros((chunk_steps, recipe.batch_size, shape.features), dtype)
        y, nothing = np.zeros(x.shape[:2], np.float32), np.zeros(chunk_steps, np.float32)
        given = x, y, nothing, nothing, np.zeros(2, np.int32)
        # Calling a concrete function skips the search among traces, which small networks notice.
        self.train = tf.function(self._train, jit_compile=True).get_concrete_function(*given)
        self.train(*given)
        self.scorer.sums(x[0], y[0])
        self.statistics(x[0], y[0])

    def load(self, weights: list[np.ndarray], slots: list[np.ndarray]) -> None:
        """Take on a run's state. No slots means an optimiser that remembers nothing yet."""
        slots = slots or [np.zeros(slot.shape, slot.dtype) for slot in self.slots]
        for variable, value in zip(self.model.weights + self.slots, weights + slots, strict=True):
            variable.value.assign(value, read_value=False)

    def _train(
        self, x: tf.Tensor, y: tf.Tensor, counts: tf.Tensor, rates: tf.Tensor, key: tf.Tensor
    ) -> tf.Tensor:
        """Take a step for each batch of `x` [steps, batch, features] that has rows, in one stretch.

        `key` is the seed and the first batch's step. Returns [steps, 2]: loss and metric.
        """
        i, results = tf.argmax(tf.sign(counts), output_type=tf.int32), tf.zeros((x.shape[0], 2))
        end = i + tf.math.count_nonzero(counts, dtype=tf.int32)
        while i < end:  # over a `tf.range`, XLA would compile anew for each number of steps
            step_key = key + [0, i]  # noqa: RUF005 (this adds tensors)
            self.optimizer.learning_rate.assign(rates[i])
            inputs = training_inputs(self.model, self.recipe, x[i], y[i], step_key)
            real = tf.cast(tf.range(float(x.shape[1])) < counts[i], tf.float32)  # not padding
            share = real / counts[i]  # each row's part in the mean
            with tf.GradientTape() as tape, batch_of(real):
                scores = self.model(inputs, training=True)
                loss = tf.reduce_sum(share * self.task.losses(y[i], scores, self.recipe))
                penalised = loss + sum(self.model.losses)
            weights = self.model.trainable_weights
            self.optimizer.apply(tape.gradient(penalised, weights), weights)
            metric = tf.reduce_sum(share * self.task.metrics(y[i], scores))
            results = tf.tensor_scatter_nd_update(results, [[i]], [[loss, metric]])
            i += 1
        return results


def _room(compiled: Compiled) -> int:
    """The cache holds one network of the largest size, or up to twenty small ones."""
    return min(MAX_PARAMETERS, max(compiled.model.count_params(), MAX_PARAMETERS // 16))


@cachetools.cached(cachetools.LRUCache(MAX_PARAMETERS * 5 // 4, getsizeof=_room))
def compiled_for(structure: Recipe, shape: Shape, chunk_steps: int) -> Compiled:
    return Compiled(structure, shape, chunk_steps)
