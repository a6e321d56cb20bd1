"""The activation explorer's numbers, from the trainer's own functions and the tape."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

import numpy as np
import tensorflow as tf

from core.nn.model import activation_layer, as_inputs, draw_weights
from core.nn.normalisation import batch_of, normalisation_layer
from core.nn.statistics import rms
from core.recipe import Recipe
from core.tasks import ManyClasses

_activation = lru_cache(maxsize=16)(activation_layer)


def curve(name: str, slope: float, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An activation's values and derivatives at `a`."""
    inputs = tf.constant(a, tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = _activation(name, slope)(inputs)
    return np.array(outputs), np.array(tape.gradient(outputs, inputs))


def curves(names: tuple[str, ...], slope: float, a: np.ndarray) -> list[tuple[np.ndarray, ...]]:
    return [curve(name, slope, a) for name in names]


def softmax(scores: np.ndarray, temperature: float) -> dict[str, np.ndarray]:
    """Softmax as the trainer computes it, and as its formula is written."""
    z = tf.constant(scores / temperature, tf.float32)
    return {
        "stable": np.array(tf.nn.softmax(z)),
        "powers": np.array(tf.exp(z)),
        "naive": np.array(tf.exp(z) / tf.reduce_sum(tf.exp(z))),
    }


@lru_cache(maxsize=64)
def _unit_weights(inputs: int, units: int, layer: int) -> tf.Tensor:
    """Drawn once with stddev 1, so that the stddev slider only scales them."""
    return tf.constant(draw_weights("normal", 1.0, (inputs, units), seed=layer))


@lru_cache(maxsize=16)
def _normaliser(kind: str, width: int) -> Callable[[tf.Tensor], tf.Tensor]:
    """Untrained, so one serves every layer. It keeps the width that it first meets."""
    return tf.identity if kind == "none" else normalisation_layer(kind, dtype="float64")


def through_depth(
    pixels: np.ndarray,
    y: np.ndarray,
    activation: str,
    depth: int,
    width: int,
    stddev: float,
    normalisation: str = "none",
) -> dict[str, list[float]]:
    """The size of each untrained hidden layer's output, and of the loss's gradient for it.

    In float64, because 30 exploding layers are soon past the largest float32.
    """
    phi = activation_layer(activation, Recipe.slope, dtype="float64")
    norm = _normaliser(normalisation, width)
    h = tf.cast(as_inputs(tf.constant(pixels)), tf.float64)
    *kernels, last = [
        stddev * tf.cast(_unit_weights(inputs, units, layer), tf.float64)
        for layer, (inputs, units) in enumerate(pairwise([h.shape[1], *[width] * depth, 10]))
    ]
    outputs = []
    with tf.GradientTape() as tape, batch_of(tf.ones(len(y), tf.float64)):
        tape.watch(h)
        for kernel in kernels:
            h = phi(norm(h @ kernel))
            outputs.append(h)
        loss = tf.reduce_sum(ManyClasses(10).losses(tf.constant(y), h @ last, Recipe()))
    return {
        "activation": [float(rms(h)) for h in outputs],
        "gradient": [float(rms(gradient)) for gradient in tape.gradient(loss, outputs)],
    }
