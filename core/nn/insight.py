"""What a classifier of pictures has learnt, and what fools it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import keras
import numpy as np
import tensorflow as tf

from core.errors import Refusal
from core.nn import probes
from core.nn.model import as_inputs
from core.recipe.distortion import Distortion
from core.records import Network

FAVOURITES = 9


def layers(network: Network, pixels: np.ndarray, y: np.ndarray) -> list[dict[str, np.ndarray]]:
    """How the pixels, each hidden layer and the scores arrange some pictures with labels `y`."""
    found: list[dict[str, np.ndarray]] = []
    for outputs in [pixels, *probes.layer_outputs(network, pixels)]:
        h = _finite(outputs).astype(float)
        h -= h.mean(axis=0)
        h = (h / (np.abs(h).max() or 1)).astype(np.float32)  # so that no square overflows
        places = principal_plane(h)
        if found:  # either way up is as true, so keep to that of the layer before
            places *= np.where((places * found[-1]["places"]).sum(axis=0) < 0, -1, 1)
        found.append(
            {
                "places": places,
                "variance_shown": np.square(places).sum() / (np.square(h).sum() or 1),
                "nearest_own": np.mean(nearest_centre(h, y) == y),
            }
            | ({"favourites": favourites(outputs)} if found else {})
        )
    return found


def principal_plane(h: np.ndarray) -> np.ndarray:
    """Centred rows [rows, units] along the two directions in which they vary most: [rows, 2].

    By subspace iteration, since all directions would take ten times as long.
    """
    basis = np.random.default_rng(0).standard_normal((h.shape[1], 16), np.float32)
    for _ in range(6):
        basis = np.linalg.qr(h.T @ (h @ basis)).Q
    directions, sizes, _ = np.linalg.svd(h @ basis, full_matrices=False)
    return np.pad(directions * sizes, [(0, 0), (0, 1)])[:, :2]  # one unit gives only a line


def nearest_centre(h: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row, the class whose mean row is nearest."""
    classes = np.unique(y)
    centres = np.stack([h[y == each].mean(axis=0) for each in classes])
    return classes[(np.square(centres).sum(axis=1) - 2 * h @ centres.T).argmin(axis=1)]


def favourites(h: np.ndarray) -> np.ndarray:
    """The rows for which each unit puts out most, [units, FAVOURITES].

    -1 stands for a row that does no more for it than any other, as for a dead unit they all do.
    """
    values, rows = tf.math.top_k(h.T, min(FAVOURITES, len(h)))
    return np.where(values > h.min(axis=0)[:, None], rows, -1).astype(np.int16)


def accuracies(
    network: Network, pixels: np.ndarray, y: np.ndarray, distortions: list[Distortion]
) -> list[float]:
    scores = (_scores(network, x) for x in distort(network, pixels, y, distortions))
    return [float(np.mean(each.argmax(axis=1) == y)) for each in scores]


def fooled(
    network: Network, pixels: np.ndarray, y: np.ndarray, distortion: Distortion, example: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """The accuracy under a distortion, then one example's pixels and probabilities."""
    (x,) = distort(network, pixels, y, [distortion])
    accuracy = float(np.mean(_scores(network, x).argmax(axis=1) == y))
    shown = np.array(x[example : example + 1])
    return accuracy, np.round(255 * shown[0]).astype(np.uint8), probes.predict(network, shown)[0]


def distort(
    network: Network, pixels: np.ndarray, y: np.ndarray, distortions: list[Distortion]
) -> Iterator[tf.Tensor]:
    """Pictures [rows, pixels] of bytes as inputs from 0 to 1, under each distortion in turn."""
    side = network.shape.picture[0]
    for how, alike in groupby(distortions, lambda each: each.but(attack=0.0)):
        x, attacks = as_inputs(tf.constant(pixels)), [each.attack for each in alike]
        if how.rotation:
            x = _turn(x, side, np.radians(how.rotation))
        if how.shift:
            rows = tf.pad(tf.reshape(x, (-1, side)), [(0, 0), (how.shift, 0)])
            x = tf.reshape(rows[:, :side], x.shape)
        if how.noise:
            x = tf.clip_by_value(x + how.noise * _noise(pixels.shape), 0, 1)
        uphill = _uphill(network, x, y) if any(attacks) else 0.0  # the same at any strength
        for attack in attacks:
            yield tf.clip_by_value(x + attack * uphill, 0, 1) if attack else x


def _turn(x: tf.Tensor, side: int, angle: float) -> tf.Tensor:
    cos, sin, middle = np.cos(angle), np.sin(angle), (side - 1) / 2
    turn = np.array([[cos, -sin], [sin, cos]])  # from a new pixel's place to where it is read
    offset = middle - turn @ [middle, middle]
    transform = np.array([*turn[0], offset[0], *turn[1], offset[1], 0, 0], np.float32)
    moved = keras.ops.image.affine_transform(tf.reshape(x, (-1, side, side, 1)), transform)
    return tf.reshape(moved, x.shape)


@lru_cache(maxsize=2)
def _noise(shape: tuple[int, ...]) -> np.ndarray:
    """Drawn once, so that the slider only scales it and all networks meet the same."""
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def _uphill(network: Network, x: tf.Tensor, y: np.ndarray) -> tf.Tensor:
    """The sign of the cross-entropy's gradient for each pixel.

    That gradient is 1 - p times the gradient of the wrong classes' lead. Taking the lead's gives
    the same sign, and does not round to zero for a network that is very sure.
    """
    right = np.eye(network.shape.classes, dtype=bool)[y.astype(int)]
    with tf.GradientTape() as tape:
        tape.watch(x)
        scores = _for_each_class(probes.load(network).model(x))
        lead = tf.reduce_logsumexp(tf.where(right, -np.inf, scores), axis=1) - scores[right]
    return tf.sign(tape.gradient(lead, x))


def _scores(network: Network, x: tf.Tensor) -> np.ndarray:
    return _finite(np.array(_for_each_class(probes.load(network).model(x))))


def _for_each_class(scores: tf.Tensor) -> tf.Tensor:
    """Of two classes only the second has a score, which is its lead over the first."""
    return tf.pad(scores, [(0, 0), (1, 0)]) if scores.shape[1] == 1 else scores


def _finite(outputs: np.ndarray) -> np.ndarray:
    if not np.isfinite(outputs).all():
        raise Refusal("This network's outputs overflow. Try a smaller learning rate or stddev.")
    return outputs
