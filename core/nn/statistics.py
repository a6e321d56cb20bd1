"""The inside of a network in a few figures for each layer: those of a `Snapshot`."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from core.data.dataset import Shape
from core.nn.model import as_inputs, dense_layers, row_specs, tracer
from core.nn.normalisation import batch_of
from core.recipe import Recipe
from core.recipe.catalog import ACTIVATIONS, DEAD_SLOPE, SATURATED_SLOPE


def rms(values: tf.Tensor) -> tf.Tensor:
    """The root mean square."""
    return tf.sqrt(tf.reduce_mean(tf.square(values)))


def layer_statistics(
    model: keras.Model, recipe: Recipe, shape: Shape
) -> Callable[[np.ndarray, np.ndarray], dict[str, tf.Tensor]]:
    """A function that measures `model` on rows `x` with targets `y`, as one batch."""
    trace, kernels = tracer(model), [layer.kernel for layer in dense_layers(model)]

    @tf.function(input_signature=row_specs(shape), autograph=False)
    def measure(x: tf.Tensor, y: tf.Tensor) -> dict[str, tf.Tensor]:
        with tf.GradientTape(persistent=True) as tape, batch_of(tf.ones_like(y)):
            before, after, scores = trace(as_inputs(x))
            loss = tf.reduce_mean(shape.task.losses(y, scores, recipe))
        slopes = [tf.abs(tape.gradient(h, a)) for a, h in zip(before, after, strict=True)]
        if ACTIVATIONS[recipe.activation].saturates:
            stuck = [slope < SATURATED_SLOPE for slope in slopes]
        else:
            stuck = [tf.reduce_max(slope, axis=0) < DEAD_SLOPE for slope in slopes]
        figures = {
            "loss": loss,
            "gradient": [rms(gradient) for gradient in tape.gradient(loss, kernels)],
            "activation": [rms(h) for h in [*after, scores]],
            "weight": [rms(kernel) for kernel in kernels],
            "stuck": [tf.reduce_mean(tf.cast(flags, tf.float32)) for flags in stuck],
            "variety": [
                tf.math.divide_no_nan(rms(a - a[:, :1]), rms(a)) if a.shape[1] > 1 else 1.0
                for a in before
            ],
        }
        return {name: tf.convert_to_tensor(values) for name, values in figures.items()}

    return measure.get_concrete_function()


def weight_samples(model: keras.Model) -> list[np.ndarray]:
    """About a thousand weights from all over each kernel."""
    kernels = (layer.kernel.value.value() for layer in dense_layers(model))
    flat = (np.ravel(memoryview(kernel)) for kernel in kernels)  # `numpy()` would copy each whole
    return [weights[:: len(weights) // 1000 | 1].copy() for weights in flat]
