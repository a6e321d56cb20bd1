"""One step of training: forward, loss, gradient, update."""

from collections.abc import Callable

import keras
import tensorflow as tf

from core.catalog import OPTIMIZERS
from core.recipe import Recipe

RowMeasure = Callable[
    [tf.Tensor, tf.Tensor], tf.Tensor
]  # y [rows], scores [rows, outputs] -> [rows]


def train_step(
    model: keras.Model,
    optimizer: keras.Optimizer,
    row_losses: RowMeasure,
    x: tf.Tensor,
    y: tf.Tensor,
    share: tf.Tensor,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Move every parameter a little against its gradient. Returns the loss and the scores.

    `share` is each row's part in the mean: 1 / rows, or 0 for the padding of a short batch.
    """
    with tf.GradientTape() as tape:
        scores = model(x, training=True)
        loss = tf.reduce_sum(share * row_losses(y, scores))
        penalised = loss + sum(model.losses)
    gradients = tape.gradient(penalised, model.trainable_weights)
    optimizer.apply(gradients, model.trainable_weights)
    return loss, scores


def loss_function(recipe: Recipe, classes: int) -> RowMeasure:
    def row_losses(y: tf.Tensor, scores: tf.Tensor) -> tf.Tensor:
        if not classes:
            return tf.square(scores[:, 0] - y)
        wanted = (
            y if classes == 2 else tf.one_hot(tf.cast(y, tf.int32), classes, dtype=scores.dtype)
        )
        wanted = wanted * (1 - recipe.smoothing) + recipe.smoothing / classes
        if classes == 2 and recipe.loss == "squared_error":
            return tf.square(tf.sigmoid(scores[:, 0]) - wanted)
        if classes == 2:
            return tf.nn.sigmoid_cross_entropy_with_logits(wanted, scores[:, 0])
        if recipe.loss == "squared_error":
            return tf.reduce_mean(tf.square(scores - wanted), axis=1)
        return -tf.reduce_sum(wanted * tf.nn.log_softmax(scores), axis=1)

    return row_losses


def metric_function(classes: int) -> RowMeasure:
    """For each row: 1 if it is classified rightly, or else its squared error."""

    def row_metrics(y: tf.Tensor, scores: tf.Tensor) -> tf.Tensor:
        if not classes:
            return tf.square(scores[:, 0] - y)
        answer = scores[:, 0] > 0 if classes == 2 else tf.argmax(scores, axis=1)
        return tf.cast(tf.cast(answer, tf.float32) == y, tf.float32)

    return row_metrics


def build_optimizer(recipe: Recipe, model: keras.Model) -> keras.Optimizer:
    entry = OPTIMIZERS[recipe.optimizer]
    optimizer = getattr(keras.optimizers, entry.keras_class)(
        weight_decay=recipe.weight_decay or None, **entry.options
    )
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    optimizer.build(model.trainable_weights)
    return optimizer
