"""Backpropagation by hand, with the tape as its witness."""

from collections.abc import Callable
from functools import cache

import numpy as np
import tensorflow as tf

from core.nn.model import activation_layer
from core.recipe import Recipe
from core.tasks import ManyClasses

Numbers = dict[str, np.ndarray]


@cache
def _stepper(activation: str) -> Callable[..., dict[str, tf.Tensor]]:
    phi = activation_layer(activation, Recipe.slope)

    def slope(a: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            tape.watch(a)
            h = phi(a)
        return tape.gradient(h, a)

    @tf.function(autograph=False)
    def step(x: tf.Tensor, y: tf.Tensor, parameters: tf.Tensor) -> dict[str, tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(parameters)
            w1, b1, w2, b2 = tf.split(parameters, [4, 2, 2, 1])
            a1 = tf.linalg.matvec(tf.reshape(w1, (2, 2)), x) + b1
            h1 = phi(a1)
            a2 = tf.reduce_sum(w2 * h1) + b2
            h2 = phi(a2)
            loss = tf.reduce_sum((h2 - y) ** 2) / 2

        slope1, slope2 = slope(a1), slope(a2)
        delta2 = (h2 - y) * slope2
        passed_back = w2 * delta2
        delta1 = passed_back * slope1
        by_hand = tf.concat([delta1[0] * x, delta1[1] * x, delta1, delta2 * h1, delta2], axis=0)
        return {
            **{"a1": a1, "h1": h1, "a2": a2, "h2": h2, "loss": loss, "passed_back": passed_back},
            **{"slope1": slope1, "slope2": slope2, "delta1": delta1, "delta2": delta2},
            **{"by_hand": by_hand, "by_tape": tape.gradient(loss, parameters)},
        }

    return step


def descend(
    x: np.ndarray, y: float, start: np.ndarray, activation: str, learning_rate: float, steps: int
) -> list[Numbers]:
    """All numbers of a 2-2-1 network at the `start` and after each step, until one overflows.

    Its nine `parameters` are W1 by rows, b1, W2 and b2.
    """
    example = tf.constant(x, tf.float32), tf.constant(y, tf.float32)
    parameters, states = tf.constant(start, tf.float32), list[Numbers]()
    for _ in range(steps + 1):
        found = _stepper(activation)(*example, parameters) | {"parameters": parameters}
        state = {name: np.array(values) for name, values in found.items()}
        if not np.isfinite(np.concatenate(list(state.values()), axis=None)).all():
            break
        states.append(state)
        parameters -= learning_rate * found["by_hand"]
    return states


def cross_entropy(z: np.ndarray, label: int) -> tuple[float, np.ndarray]:
    """The trainer's loss for one row of scores, and its gradient: where backpropagation starts."""
    scores = tf.constant([z], tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(scores)
        loss = ManyClasses(len(z)).losses(tf.constant([label]), scores, Recipe())
    return float(loss[0]), np.array(tape.gradient(loss, scores)[0])
