"""A model with its compiled functions, shared by all runs of one structure."""

import cachetools
import numpy as np
import tensorflow as tf

from core.catalog import ACTIVATIONS, DEAD_SLOPE, SATURATED_SLOPE
from core.data.dataset import Shape
from core.nn.augment import augment
from core.nn.dice import Dropout
from core.nn.network import as_inputs, build_model, dense_layers, tracer
from core.nn.step import build_optimizer, loss_function, metric_function, train_step
from core.plan import MAX_PARAMETERS
from core.recipe import Recipe


def size(values: tf.Tensor) -> tf.Tensor:
    """The root mean square."""
    return tf.sqrt(tf.reduce_mean(tf.square(values)))


class Compiled:
    def __init__(self, recipe: Recipe, shape: Shape, stretch: int) -> None:
        self.recipe, self.stretch = recipe, stretch
        self.model = build_model(recipe, shape)
        self.trace = tracer(self.model)
        self.optimizer = build_optimizer(recipe, self.model)
        self.row_losses = loss_function(recipe, shape.classes)
        self.row_metrics = metric_function(shape.classes)
        self.kernels = [layer.kernel for layer in dense_layers(self.model)]
        self.dice = [layer.key.state for layer in self.model.layers if isinstance(layer, Dropout)]
        self.slots = [v for v in self.optimizer.variables if v is not self.optimizer.learning_rate]

        x = tf.TensorSpec((None, shape.features), tf.uint8 if shape.pixels else tf.float32)
        y = tf.TensorSpec((None,))
        self.train = tf.function(self._train, jit_compile=True)
        # Called too seldom to repay XLA's compilation, and with any number of rows:
        self.score = tf.function(self._score, input_signature=[x, y], autograph=False)
        self.inspect = tf.function(self._inspect, input_signature=[x, y], autograph=False)

        # Compile now, with no steps to take, so that no run's clock counts it.
        rows = np.zeros((stretch, recipe.batch_size, shape.features), x.dtype.as_numpy_dtype)
        labels, nothing = np.zeros(rows.shape[:2], np.float32), np.zeros(stretch, np.float32)
        self.train(rows, labels, nothing, nothing, np.zeros(2, np.int32))
        self.score(rows[0], labels[0])
        self.inspect(rows[0], labels[0])

    def load(self, weights: list[np.ndarray], slots: list[np.ndarray]) -> None:
        """Take on a run's state. No slots means an optimiser that remembers nothing yet."""
        slots = slots or [np.zeros(slot.shape, slot.dtype) for slot in self.slots]
        for variable, value in zip(self.model.weights + self.slots, weights + slots, strict=True):
            variable.value.assign(value, read_value=False)

    def _train(
        self, x: tf.Tensor, y: tf.Tensor, counts: tf.Tensor, rates: tf.Tensor, key: tf.Tensor
    ) -> tf.Tensor:
        """Take a step for each batch of `x` [stretch, batch, features] that has rows.

        `key` is the seed and the first step's number. Returns [stretch, 2]: loss and metric.
        """
        i, results = tf.constant(0), tf.zeros((self.stretch, 2))
        steps = tf.math.count_nonzero(counts, dtype=tf.int32)
        while i < steps:  # over a `tf.range`, XLA would compile anew for each number of steps
            step_key = key + [0, i]  # noqa: RUF005 (this adds tensors)
            for dice in self.dice:
                dice.assign(tf.cast(step_key, dice.dtype))
            self.optimizer.learning_rate.assign(rates[i])
            inputs = as_inputs(x[i])
            if self.recipe.augmentation:
                inputs = augment(inputs, y[i], self.recipe.augmentation, step_key)
            share = (
                tf.cast(tf.range(x.shape[1], dtype=tf.float32) < counts[i], tf.float32) / counts[i]
            )
            loss, scores = train_step(
                self.model, self.optimizer, self.row_losses, inputs, y[i], share
            )
            metric = tf.reduce_sum(share * self.row_metrics(y[i], scores))
            results = tf.tensor_scatter_nd_update(results, [[i]], [[loss, metric]])
            i += 1
        return results

    def _score(self, x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        """The sums of the rows' losses and metrics."""
        scores = self.model(as_inputs(x))
        return tf.reduce_sum([self.row_losses(y, scores), self.row_metrics(y, scores)], axis=1)

    def _inspect(self, x: tf.Tensor, y: tf.Tensor) -> dict[str, tf.Tensor]:
        """The figures of a `Snapshot`."""
        with tf.GradientTape(persistent=True) as tape:
            before, after, scores = self.trace(as_inputs(x))
            loss = tf.reduce_mean(self.row_losses(y, scores))
        slopes = [tf.abs(tape.gradient(h, a)) for a, h in zip(before, after, strict=True)]
        if ACTIVATIONS[self.recipe.activation].saturates:
            stuck = [slope < SATURATED_SLOPE for slope in slopes]
        else:
            stuck = [tf.reduce_max(slope, axis=0) < DEAD_SLOPE for slope in slopes]
        figures = {
            "loss": loss,
            "gradient": [size(gradient) for gradient in tape.gradient(loss, self.kernels)],
            "activation": [size(h) for h in [*after, scores]],
            "weight": [size(kernel) for kernel in self.kernels],
            "stuck": [tf.reduce_mean(tf.cast(flags, tf.float32)) for flags in stuck],
            "variety": [
                tf.math.divide_no_nan(size(a - a[:, :1]), size(a)) if a.shape[1] > 1 else 1.0
                for a in before
            ],
        }
        return {name: tf.convert_to_tensor(values) for name, values in figures.items()}

    def samples(self) -> list[np.ndarray]:
        """About a thousand weights from all over each kernel."""
        flat = (np.ravel(kernel.value) for kernel in self.kernels)
        return [weights[:: len(weights) // 1000 | 1].copy() for weights in flat]


def _room(compiled: Compiled) -> int:
    """The cache holds one network of the largest size, or up to twenty small ones."""
    return min(MAX_PARAMETERS, max(compiled.model.count_params(), MAX_PARAMETERS // 16))


@cachetools.cached(cachetools.LRUCache(MAX_PARAMETERS * 5 // 4, getsizeof=_room))
def compiled_for(structure: Recipe, shape: Shape, stretch: int) -> Compiled:
    return Compiled(structure, shape, stretch)
