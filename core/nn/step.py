"""One step of training: forward, loss, gradient, update."""

import keras
import tensorflow as tf

from core.nn.augment import augment
from core.nn.model import as_inputs
from core.nn.randomness import Dropout
from core.recipe import Recipe
from core.recipe.catalog import OPTIMIZERS
from core.tasks import Task


def train_step(
    model: keras.Model,
    optimizer: keras.Optimizer,
    task: Task,
    recipe: Recipe,
    x: tf.Tensor,
    y: tf.Tensor,
    share: tf.Tensor,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Move every parameter a little against its gradient. Returns the loss and the scores.

    `share` is each row's part in the mean: 1 / rows, or 0 for the padding of a short batch.
    """
    with tf.GradientTape() as tape:
        scores = model(x, training=True)
        loss = tf.reduce_sum(share * task.losses(y, scores, recipe))
        penalised = loss + sum(model.losses)
    gradients = tape.gradient(penalised, model.trainable_weights)
    optimizer.apply(gradients, model.trainable_weights)
    return loss, scores


def training_inputs(
    model: keras.Model, recipe: Recipe, x: tf.Tensor, y: tf.Tensor, key: tf.Tensor
) -> tf.Tensor:
    """Seed a step's dropout and distort its rows. `key` is the seed and the step's number."""
    for layer in model.layers:
        if isinstance(layer, Dropout):
            layer.key.state.assign(tf.cast(key, layer.key.state.dtype))
    inputs = as_inputs(x)
    return augment(inputs, y, recipe.augmentation, key) if recipe.augmentation else inputs


def build_optimizer(recipe: Recipe, model: keras.Model) -> keras.Optimizer:
    entry = OPTIMIZERS[recipe.optimizer]
    optimizer = getattr(keras.optimizers, entry.keras_class)(
        weight_decay=recipe.weight_decay or None, **entry.options
    )
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    optimizer.build(model.trainable_weights)
    return optimizer
