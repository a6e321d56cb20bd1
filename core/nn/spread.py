"""Samples of what every layer puts out and of its gradient, for histograms."""

import numpy as np
import tensorflow as tf

from core.nn.model import as_inputs, dense_layers
from core.nn.normalisation import batch_of
from core.nn.probes import load
from core.records import Network

MOST_VALUES = 20_000  # for a layer


def layer_values(network: Network, x: np.ndarray, y: np.ndarray) -> dict[str, list[np.ndarray]]:
    """For each dense layer, with the rows as one batch: its outputs, and its weights' gradients."""
    loaded = load(network)
    with tf.GradientTape() as tape, batch_of(tf.ones(len(y))):
        _, after, scores = loaded.trace(as_inputs(tf.constant(x)))
        loss = tf.reduce_mean(network.shape.task.losses(tf.constant(y), scores, network.recipe))
    gradients = tape.gradient(loss, [layer.kernel for layer in dense_layers(loaded.model)])
    return {"activation": [*map(_some, [*after, scores])], "gradient": [*map(_some, gradients)]}


def _some(tensor: tf.Tensor) -> np.ndarray:
    values = tensor.numpy().ravel()
    if len(values) <= MOST_VALUES:
        return values
    return np.random.default_rng(0).choice(values, MOST_VALUES)
