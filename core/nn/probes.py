"""Questions to a trained network. None of them waits for XLA to compile."""

import cachetools
import keras
import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset, Shape
from core.data.plan import MAX_PARAMETERS, Plan
from core.nn.augment import augment
from core.nn.model import as_inputs, build_model, row_specs, tracer
from core.recipe import Recipe
from core.records import Network, Reading


class Loaded:
    """A Keras model that all networks of one structure take turns in."""

    def __init__(self, structure: Recipe, shape: Shape) -> None:
        self.model, scores = build_model(structure, shape), keras.Input((shape.task.outputs,))
        self.key = ""  # of the network whose weights the model holds
        self.trace = tracer(self.model)
        self.answers = keras.Model(scores, shape.task.answers(scores, structure, 1.0, 0.0))
        # These two are asked at every move of the pen.
        self.explain = tf.function(self._explain, autograph=False)
        self.glance = tf.function(self._glance, row_specs(shape)[:1], autograph=False)

    def _glance(self, x: tf.Tensor) -> tf.Tensor:
        return self.answers(self.model(as_inputs(x)))

    def _explain(self, pixels: tf.Tensor) -> list[tf.Tensor]:
        """The probabilities, each pixel's part in the best digit's lead, and the hidden outputs."""
        x = as_inputs(pixels)
        with tf.GradientTape() as tape:
            tape.watch(x)
            _, after, scores = self.trace(x)
            ranked = tf.math.top_k(scores[0], k=10).values
            lead = ranked[0] - tf.reduce_logsumexp(ranked[1:])
        return [self.answers(scores)[0], tape.gradient(lead, x) * x, *after]


_model_for = cachetools.cached(
    cachetools.LRUCache(MAX_PARAMETERS * 3 // 2, lambda it: max(500_000, it.model.count_params()))
)(lambda structure, shape: Loaded(structure, shape))


def load(network: Network) -> Loaded:
    """The model with this network's weights. It holds them until the next call."""
    loaded = _model_for(network.recipe.structure(), network.shape)
    if loaded.key != network.key:
        loaded.model.set_weights(network.weights)
        loaded.key = network.key
    return loaded


def predict(network: Network, x: np.ndarray) -> np.ndarray:
    """Probabilities [rows, classes], or for a regression the scaled target [rows]."""
    loaded, block = load(network), Plan.scoring_rows(network.recipe, network.shape)
    blocks = (as_inputs(tf.constant(x[at : at + block])) for at in range(0, len(x), block))
    answers = np.concatenate([loaded.answers(loaded.model(rows)) for rows in blocks])
    return answers[:, 0] if answers.shape[1] == 1 else answers


def shuffled_errors(network: Network, data: Dataset, groups: list[list[int]]) -> list[float]:
    """How much the test error rises when each group of inputs is shuffled among the rows."""
    rows = min(len(data.y_test), 5000, max(200, 200_000 // len(groups)))
    x, y = data.x_test[:rows], data.y_test[:rows]

    def error(x: np.ndarray) -> float:
        metric = data.task.report(y, predict(network, x))[data.task.metric_name]
        return data.task.error(metric) * data.target_scale

    order, usual, rises = np.random.default_rng(0).permutation(rows), error(x), []
    for group in groups:
        shuffled = x.copy()
        shuffled[:, group] = x[:, group][order]
        rises.append(error(shuffled) - usual)
    return rises


def layer_outputs(network: Network, x: np.ndarray) -> list[np.ndarray]:
    """What each hidden layer puts out for `x`, then the raw scores: [rows, units] each."""
    _, after, scores = load(network).trace(as_inputs(tf.constant(x)))
    return [np.array(values) for values in [*after, scores]]


def plane_outputs(network: Network, x: np.ndarray, few: np.ndarray, units: int) -> list[np.ndarray]:
    """The first `units` of each hidden layer for a `few` of the rows, then the answers for all."""
    *hidden, _ = layer_outputs(network, x[few])
    return [*(h[:, :units] for h in hidden), predict(network, x)]


def parameter_names(network: Network) -> list[str]:
    return [weight.path for weight in load(network).model.weights]


def glance(network: Network, x: np.ndarray) -> np.ndarray:
    """`predict` for a few digits: slower the first time, and quicker from then on."""
    return load(network).glance(x).numpy()


def read_digit(network: Network, pixels: np.ndarray) -> Reading:
    found = load(network).explain(pixels.reshape(1, -1))
    probabilities, evidence, *after = map(np.array, found)
    units = [h[0] for h in after]
    return Reading(
        int(probabilities.argmax()), probabilities, units, evidence.reshape(pixels.shape)
    )


def distorted(pixels: np.ndarray, y: np.ndarray, kinds: tuple[str, ...], seed: int) -> np.ndarray:
    """Digits [rows, 784] as augmentation would show them to the network."""
    x = augment(as_inputs(tf.constant(pixels)), tf.constant(y), kinds, tf.constant([seed, 0]))
    return np.round(255 * x.numpy().clip(0, 1)).astype(np.uint8)


def warm_up(network: Network) -> None:
    """Trace the reading of digits ahead of the first drawing."""
    blank = np.zeros((1, 784), np.uint8)
    read_digit(network, blank)
    glance(network, blank)
