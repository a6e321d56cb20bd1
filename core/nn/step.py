"""What a step of training needs, in the textbook loop and in the compiled one."""

import keras
import tensorflow as tf

from core.nn.augment import augment
from core.nn.model import as_inputs
from core.nn.randomness import Dropout
from core.recipe import Recipe
from core.recipe.catalog import OPTIMIZERS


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
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    optimizer.build(model.trainable_weights)
    return optimizer
