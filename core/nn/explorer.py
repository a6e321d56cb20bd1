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


def backpropagate(
    x: np.ndarray, y: float, parameters: list[np.ndarray], activation: str, learning_rate: float
) -> dict[str, np.ndarray]:
    """One step of a two-layer network, `parameters` being W1, b1, W2, b2: by hand and by tape."""
    phi = _activation(activation, Recipe.slope)
    h0 = tf.constant(x, tf.float32)

    def forward(w1: tf.Tensor, b1: tf.Tensor, w2: tf.Tensor, b2: tf.Tensor) -> list[tf.Tensor]:
        a1 = tf.linalg.matvec(w1, h0) + b1
        h1 = phi(a1)
        a2 = tf.linalg.matvec(w2, h1) + b2
        h2 = phi(a2)
        return [a1, h1, a2, h2, tf.reduce_sum((h2 - y) ** 2) / 2]

    tensors = [tf.constant(values, tf.float32) for values in parameters]
    with tf.GradientTape() as tape:
        tape.watch(tensors)
        values = forward(*tensors)
    by_tape = tape.gradient(values[-1], tensors)

    a1, h1, a2, h2, loss = map(np.array, values)
    slope1, slope2 = (curve(activation, Recipe.slope, a)[1] for a in (a1, a2))
    delta2 = (h2 - y) * slope2
    delta1 = (parameters[2].T @ delta2) * slope1
    by_hand = [np.outer(delta1, x), delta1, np.outer(delta2, h1), delta2]

    updated = [p - learning_rate * g for p, g in zip(parameters, by_hand, strict=True)]
    return {
        **{"a1": a1, "h1": h1, "a2": a2, "h2": h2, "loss": loss},
        **{"slope1": slope1, "slope2": slope2, "delta1": delta1, "delta2": delta2},
        "by_hand": np.concatenate(by_hand, axis=None),
        "by_tape": np.concatenate(by_tape, axis=None),
        "updated": np.concatenate(updated, axis=None),
        "new_loss": np.array(forward(*(tf.constant(p, tf.float32) for p in updated))[-1]),
    }
