"""Layers that rescale each `a` to mean 0 and variance 1, then apply a learned scale and shift."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import keras
import tensorflow as tf
from keras import layers

EPSILON = 1e-5
MOMENTUM = 0.9  # with Keras's 0.99, a short run would be tested on statistics from its start
FEW_ROWS = 16  # a smaller batch moves the statistics less, in proportion

_real_rows: ContextVar[tf.Tensor | None] = ContextVar("real_rows", default=None)


@contextmanager
def batch_of(real: tf.Tensor) -> Iterator[None]:
    """Within this, batch statistics come from the rows for which `real` [rows] is 1, not 0."""
    token = _real_rows.set(real)
    try:
        yield
    finally:
        _real_rows.reset(token)


class BatchNorm(layers.BatchNormalization):
    """Normalises each unit over a batch's rows while training, and by moving averages after."""

    def call(self, a: tf.Tensor, training: bool = False) -> tf.Tensor:
        if (real := _real_rows.get()) is None:
            if not training:
                return super().call(a)
            real = tf.ones_like(a[:, 0])
        mean, variance = tf.nn.weighted_moments(a, [0], real[:, None])
        if training:
            pull = (1 - self.momentum) * tf.minimum(1.0, tf.reduce_sum(real) / FEW_ROWS)
            self.moving_mean.assign_add(pull * (mean - self.moving_mean))
            self.moving_variance.assign_add(pull * (variance - self.moving_variance))
        return self.gamma * (a - mean) * tf.math.rsqrt(variance + self.epsilon) + self.beta


def normalisation_layer(kind: str, stock: bool = False, **options: str) -> keras.Layer:
    """A `stock` layer gives the same answers, and loads without this file."""
    if kind == "layer":
        return layers.LayerNormalization(epsilon=EPSILON, **options)
    layer = layers.BatchNormalization if stock else BatchNorm
    return layer(momentum=MOMENTUM, epsilon=EPSILON, **options)
