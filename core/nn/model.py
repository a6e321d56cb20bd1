"""From a recipe to a Keras model and its first weights."""

import math
from collections.abc import Callable
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from core.data.dataset import Dataset, Shape
from core.nn.normalisation import normalisation_layer
from core.nn.products import dense_class
from core.nn.randomness import Dropout
from core.recipe import Recipe
from core.recipe.catalog import INITS


def activation_layer(name: str, slope: float, /, **options: str) -> keras.Layer:
    if name == "leaky_relu":
        return layers.LeakyReLU(slope, **options)
    return layers.Activation(name, **options)


def build_model(recipe: Recipe, shape: Shape, stock: bool = False) -> keras.Model:
    """A multilayer perceptron: `a = W h + b`, then `h = phi(a)`, once for each hidden layer.

    It maps [rows, features] to raw scores [rows, outputs]. Its weights start empty.
    A `stock` model is for answers only, and has none of our own layers.
    """
    penalty = keras.regularizers.L1(recipe.l1) if recipe.l1 else None

    def dense(
        h: keras.KerasTensor, units: int, name: str, trainable: bool = True
    ) -> keras.KerasTensor:
        fastest = dense_class(recipe.batch_size, h.shape[1], units, recipe.precision == "mixed")
        return (fastest if trainable and not stock else layers.Dense)(
            units,
            kernel_initializer="zeros",
            kernel_regularizer=penalty if trainable else None,
            trainable=trainable,
            name=name,
        )(h)

    inputs = keras.Input((shape.features,), name="inputs")
    h = _bins(inputs, recipe) if recipe.binned else inputs
    for number, units in enumerate(recipe.hidden, start=1):
        h = dense(h, units, f"hidden_{number}")
        if recipe.normalisation != "none":
            h = normalisation_layer(recipe.normalisation, stock, name=f"norm_{number}")(h)
        h = activation_layer(recipe.activation, recipe.slope, name=f"phi_{number}")(h)
        if recipe.dropout and not stock:
            h = Dropout(recipe.dropout, stream=number)(h)
    scores = dense(h, shape.task.outputs, "output")
    if recipe.shortcut:
        line = dense(inputs, shape.task.outputs, "shortcut", trainable=False)
        scores = layers.Add()([scores, line])
    return keras.Model(inputs, scores)


def _bins(ranks: keras.KerasTensor, recipe: Recipe) -> keras.KerasTensor:
    """Piecewise-linear encoding: ramp k of a rank r in 0..1 is `clip(r * bins - k, 0, 1)`."""
    features = ranks.shape[1]
    h = layers.Permute((2, 1))(layers.RepeatVector(recipe.bins)(ranks))
    h = layers.Rescaling(float(recipe.bins), offset=[-float(k) for k in range(recipe.bins)])(h)
    h = layers.ReLU(max_value=1)(h)
    if recipe.embedding:
        h = layers.EinsumDense(
            "rfb,fbe->rfe",  # row, feature, bin, embedding
            (features, recipe.embedding),
            activation="relu",
            bias_axes="fe",
            kernel_initializer="zeros",
            name="embedding",
        )(h)
    return layers.Flatten()(h)


def dense_layers(model: keras.Model) -> list[keras.Layer]:
    """The hidden layers, then the output layer."""
    return [layer for layer in model.layers if layer.name.startswith(("hidden", "output"))]


class Trace(NamedTuple):
    """What happened inside a network on the way to its scores."""

    before: list[tf.Tensor]  # each hidden layer's `a`, after any normalisation
    after: list[tf.Tensor]  # each hidden layer's `phi(a)`
    scores: tf.Tensor


def tracer(model: keras.Model) -> Callable[[tf.Tensor], Trace]:
    """A view of `model` that shares its weights and also returns its hidden values."""
    hidden = [layer for layer in model.layers if layer.name.startswith("phi_")]
    before, after = [phi.input for phi in hidden], [phi.output for phi in hidden]
    view = keras.Model(model.input, [*before, *after, model.output])

    def trace(x: tf.Tensor) -> Trace:
        *values, scores = keras.tree.flatten(view(x))
        return Trace(values[: len(hidden)], values[len(hidden) :], scores)

    return trace


def row_specs(shape: Shape) -> list[tf.TensorSpec]:
    """The types of `x` and `y`, for any number of rows."""
    x = tf.TensorSpec((None, shape.features), tf.uint8 if shape.pixels else tf.float32)
    return [x, tf.TensorSpec((None,))]


def as_inputs(x: tf.Tensor) -> tf.Tensor:
    """Pixels stay bytes until the last moment, at a quarter of the memory."""
    return tf.cast(x, tf.float32) / 255 if x.dtype == tf.uint8 else x


def draw_weights(init: str, stddev: float, shape: tuple[int, ...], seed: int) -> np.ndarray:
    options = {"stddev": stddev} if INITS[init].takes_stddev else {}
    if init != "zeros":
        options["seed"] = seed
    return np.array(getattr(keras.initializers, INITS[init].keras_class)(**options)(shape))


def first_weights(model: keras.Model, recipe: Recipe, data: Dataset, rows: int) -> list[np.ndarray]:
    """Starting values for `model.weights`. A shortcut's line is fitted to the first `rows`."""
    if recipe.weights:
        shapes = [tuple(weight.shape) for weight in model.weights]
        parts = np.split(np.array(recipe.weights, np.float32), np.cumsum([*map(math.prod, shapes)]))
        return [part.reshape(shape) for part, shape in zip(parts[:-1], shapes, strict=True)]
    values = {
        weight.path: np.full(weight.shape, weight.name in ("gamma", "moving_variance"), np.float32)
        for weight in model.weights
    }
    drawn = [weight for weight in model.weights if not weight.path.startswith("norm_")]
    for number, weight in enumerate(drawn):  # the same with and without normalisation
        random = weight.name == "kernel" or recipe.random_biases
        values[weight.path] = draw_weights(
            recipe.init if random else "zeros",
            recipe.stddev,
            tuple(weight.shape),
            seed=recipe.seed * 100 + number,
        )
    if recipe.shortcut:
        kernel, bias = data.task.linear_start(data.x[:rows], data.y[:rows], recipe)
        values["shortcut/kernel"] = kernel * 255 if data.shape.pixels else kernel  # see `as_inputs`
        values["shortcut/bias"] = bias
        values["output/kernel"] *= 0  # so that the network starts as the line and nothing else
        values["output/bias"] *= 0
    return list(values.values())
