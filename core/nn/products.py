"""Dense layers that learn faster than Keras's own. They answer exactly as it does."""

from collections.abc import Callable

import keras
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from core.nn import processor

THIN = 32  # rows, inputs or units: with more of all three, `ThinDense` gains nothing


class MixedDense(keras.layers.Dense):
    """Learns with products in bfloat16. Its weights, their updates and its answers are float32."""

    def call(self, h: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training:
            return super().call(h)
        product = tf.cast(h, tf.bfloat16) @ tf.cast(self.kernel, tf.bfloat16)
        return tf.cast(product, tf.float32) + self.bias


class ThinDense(keras.layers.Dense):
    """Learns by the usual gradients, written in the way that XLA is quickest at."""

    def call(self, h: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training or tf.__internal__.get_enclosing_xla_context() is None:
            return super().call(h)
        return _product(h, tf.convert_to_tensor(self.kernel)) + self.bias


def dense_class(rows: int, inputs: int, outputs: int, mixed: bool) -> type[keras.layers.Dense]:
    """The layer that is fastest on batches of so many rows."""
    if 2 * rows * inputs * outputs < processor.ONEDNN_OPERATIONS:
        return ThinDense if min(rows, inputs, outputs) <= THIN else keras.layers.Dense
    return MixedDense if mixed and processor.has_bfloat16() else keras.layers.Dense


def uses_bfloat16(model: keras.Model) -> bool:
    return any(isinstance(layer, MixedDense) for layer in model.layers)


@tf.custom_gradient
def _product(h: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable[..., object]]:
    def gradients(g: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # The kernel's gradient is hᵀg, or (gᵀh)ᵀ. Take whichever moves fewer numbers about.
        if h.shape.num_elements() <= g.shape.num_elements() + kernel.shape.num_elements():
            of_kernel = _stored(tf.transpose(h)) @ g
        else:
            of_kernel = tf.transpose(_stored(_stored(tf.transpose(g)) @ h))
        return g @ tf.transpose(kernel), of_kernel

    return h @ kernel, gradients


def _stored(matrix: tf.Tensor) -> tf.Tensor:
    """Otherwise XLA folds a transposition into the product, which is up to three times as slow."""
    return xla.optimization_barrier(matrix)[0]
