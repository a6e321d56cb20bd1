"""The loss of a two-weight model, and the paths that Keras's optimisers take down it."""

from collections.abc import Callable
from functools import cache, partial

import keras
import numpy as np
import tensorflow as tf
from numpy.lib.stride_tricks import sliding_window_view

from core.data.landscapes import LANDSCAPES, ROWS, SPAN, Landscape, Path, shuffled_batches
from core.recipe.catalog import OPTIMIZERS

GRID = 201  # points along each side of a map
NEAR = 10  # a minimum is lower than all within so many points


def _answers(land: Landscape, weights: tf.Tensor, x: np.ndarray) -> tf.Tensor:
    """What the model makes of `x` [rows] with each pair of `weights` [..., 2]: [..., rows]."""
    phi = keras.activations.get(land.activation)
    return land.model(phi, weights[..., :1], weights[..., 1:], tf.constant(x, weights.dtype))


def _errors(land: Landscape, weights: tf.Tensor) -> tf.Tensor:
    return tf.square(_answers(land, weights, land.x) - land.y)


def _slope(land: Landscape, weights: tf.Tensor, batch: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The loss on all rows, and the gradient of the loss on those in the `batch`."""
    with tf.GradientTape() as tape:
        tape.watch(weights)
        errors = _errors(land, weights)
        batch_loss = tf.reduce_sum(batch * errors) / tf.reduce_sum(batch)
    return tf.reduce_mean(errors, axis=-1), tape.gradient(batch_loss, weights)


@cache
def _racer() -> Callable[..., tf.Tensor]:
    """Traced once: the landscape, start, rate and batches are only numbers to it."""
    runners = []
    for entry in OPTIMIZERS.values():
        weights = keras.Variable(np.zeros(2, np.float32))
        optimizer = getattr(keras.optimizers, entry.keras_class)(**entry.options)
        optimizer.build([weights])
        runners.append((weights, optimizer))

    def run(which: tf.Tensor, start: tf.Tensor, rate: tf.Tensor, batches: tf.Tensor) -> tf.Tensor:
        for weights, optimizer in runners:
            weights.assign(start)
            for memory in optimizer.variables:
                memory.assign(tf.zeros_like(memory))
            optimizer.learning_rate.assign(rate)

        visited = tf.TensorArray(tf.float32, len(batches))
        for step in tf.range(len(batches)):
            places = tf.stack([weights.value for weights, _ in runners])
            slopes = [partial(_slope, land, places, batches[step]) for land in LANDSCAPES.values()]
            losses, gradients = tf.switch_case(which, slopes)
            visited = visited.write(step, tf.concat([places, losses[:, None]], axis=1))
            for (weights, optimizer), gradient in zip(runners, tf.unstack(gradients), strict=True):
                optimizer.apply([gradient], [weights])
        return visited.stack()

    shapes = [tf.TensorSpec(shape) for shape in ([2], [], [None, ROWS])]
    return tf.function(run, input_signature=[tf.TensorSpec([], tf.int32), *shapes])


def race(
    name: str, start: tuple[float, float], rate: float, batch_size: int, steps: int, seed: int
) -> dict[str, Path]:
    """Each optimiser's path, all on the same batches. One ends early if it overflows float32."""
    land, rows = LANDSCAPES[name], shuffled_batches(batch_size, steps + 1, seed)
    numbers = (np.array(it, np.float32) for it in (start, rate, rows))
    visited = np.array(_racer()(np.int32(list(LANDSCAPES).index(name)), *numbers)).swapaxes(0, 1)
    paths = [path[np.minimum.accumulate(np.isfinite(path).all(axis=1))] for path in visited]
    fits = np.array(_answers(land, tf.stack([path[-1, :2] for path in paths]), land.x))
    return {
        optimizer: Path(path[:, :2].astype(float), path[:, 2].astype(float), fit)
        for optimizer, path, fit in zip(OPTIMIZERS, paths, fits, strict=True)
    }


def _survey(land: Landscape, centre: np.ndarray, reach: float, points: int) -> list[np.ndarray]:
    """A square grid of weights [w2, w1, 2], and the loss at each."""
    side = np.linspace(-reach, reach, points)
    grid = centre + np.stack(np.meshgrid(side, side), axis=-1)
    return [grid, np.mean(_errors(land, tf.constant(grid)), axis=-1)]


def terrain(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The loss over the map [w2, w1], and its minima [w1, w2, loss], the lowest first."""
    land = LANDSCAPES[name]
    grid, losses = _survey(land, np.zeros(2), SPAN, GRID)
    lowest = np.pad(losses, NEAR, constant_values=-1)  # the map's edge is no minimum
    for axis in (0, 1):
        lowest = sliding_window_view(lowest, 2 * NEAR + 1, axis).min(axis=-1)
    minima = [_close_in(land, place) for place in grid[losses == lowest]]
    return losses, np.array(sorted(minima, key=lambda minimum: minimum[2]))


def _close_in(land: Landscape, place: np.ndarray) -> list[float]:
    for reach in (0.2, 0.04, 0.008):
        grid, losses = _survey(land, place, reach, 31)
        place = grid.reshape(-1, 2)[losses.argmin()]
    return [*place, losses.min()]
