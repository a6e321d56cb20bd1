"""Questions to a trained network. None of them waits for XLA to compile."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cachetools
import keras
import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset, Shape
from core.digits.reader import Reading, shipped_network
from core.nn.augment import augment
from core.nn.network import Trace, as_inputs, build_model, tracer
from core.plan import MAX_PARAMETERS, Plan
from core.recipe import Recipe
from core.runs.records import Network


@dataclass
class _Loaded:
    model: keras.Model
    trace: Callable[[tf.Tensor], Trace]
    explain: Callable[[np.ndarray], list[tf.Tensor]]
    key: str = ""  # of the network whose weights the model holds


@cachetools.cached(
    cachetools.LRUCache(
        MAX_PARAMETERS * 3 // 2, getsizeof=lambda loaded: max(500_000, loaded.model.count_params())
    )
)
def _model_for(structure: Recipe, shape: Shape) -> _Loaded:
    model = build_model(structure, shape)
    trace = tracer(model)
    # Asked at every move of the pen, so worth tracing on first use:
    return _Loaded(model, trace, tf.function(partial(_explain, trace), autograph=False))


def _load(network: Network) -> _Loaded:
    loaded = _model_for(network.recipe.structure(), network.shape)
    if loaded.key != network.key:
        loaded.model.set_weights(network.weights)
        loaded.key = network.key
    return loaded


def _answers(scores: tf.Tensor, shape: Shape) -> np.ndarray:
    """Probabilities [rows, classes], or for a regression the scaled target [rows]."""
    if shape.classes == 2:
        return np.array(tf.sigmoid(tf.concat([-scores, scores], axis=1)))
    return np.array(tf.nn.softmax(scores) if shape.classes else scores[:, 0])


def predict(network: Network, x: np.ndarray) -> np.ndarray:
    model, block = _load(network).model, Plan.scoring_rows(network.recipe, network.shape)
    blocks = [model(as_inputs(tf.constant(x[at : at + block]))) for at in range(0, len(x), block)]
    return _answers(tf.concat(blocks, axis=0), network.shape)


def predict_test(network: Network, data: Dataset) -> np.ndarray:
    return predict(network, data.x_test)


def shuffled_errors(network: Network, data: Dataset, groups: list[list[int]]) -> list[float]:
    """How much the test error rises when each group of inputs is shuffled among the rows."""
    rows = min(len(data.y_test), 5000, max(200, 200_000 // len(groups)))
    x, y = data.x_test[:rows], data.y_test[:rows]

    def error(x: np.ndarray) -> float:
        answers = predict(network, x)
        if data.classes:
            return float(np.mean(answers.argmax(axis=1) != y))
        return float(np.sqrt(np.mean((answers - y) ** 2))) * data.target_scale

    order, usual, rises = np.random.default_rng(0).permutation(rows), error(x), []
    for group in groups:
        shuffled = x.copy()
        shuffled[:, group] = x[:, group][order]
        rises.append(error(shuffled) - usual)
    return rises


def layer_outputs(network: Network, x: np.ndarray) -> list[np.ndarray]:
    """What each hidden layer puts out for `x`, then the raw scores: [rows, units] each."""
    _, after, scores = _load(network).trace(as_inputs(tf.constant(x)))
    return [np.array(values) for values in [*after, scores]]


def plane_outputs(network: Network, x: np.ndarray, few: np.ndarray, units: int) -> list[np.ndarray]:
    """The first `units` of each hidden layer for a `few` of the rows, then the scores of all."""
    *hidden, _ = layer_outputs(network, x[few])
    return [*(h[:, :units] for h in hidden), np.array(_load(network).model(x))]


def parameter_names(network: Network) -> list[str]:
    return [weight.path for weight in _load(network).model.weights]


def _explain(trace: Callable[[tf.Tensor], Trace], pixels: tf.Tensor) -> list[tf.Tensor]:
    """The scores, what each pixel did for the best one's lead, and the hidden layers' outputs."""
    x = as_inputs(pixels)
    with tf.GradientTape() as tape:
        tape.watch(x)
        _, after, scores = trace(x)
        ranked = tf.math.top_k(scores[0], k=10).values
        lead = ranked[0] - tf.reduce_logsumexp(ranked[1:])
    return [scores, tape.gradient(lead, x) * x, *after]


def read_digit(network: Network, pixels: np.ndarray) -> Reading:
    scores, evidence, *after = _load(network).explain(pixels.reshape(1, -1))
    probabilities = _answers(scores, network.shape)[0]
    if network.recipe.loss == "squared_error":  # its scores were trained to be the probabilities
        probabilities = scores.numpy()[0].clip(1e-6, None)
        probabilities /= max(1.0, probabilities.sum())
    units = [np.array(h)[0] for h in after]
    return Reading(int(np.argmax(scores)), probabilities, units, np.reshape(evidence, pixels.shape))


def distorted(pixels: np.ndarray, y: np.ndarray, kinds: tuple[str, ...], seed: int) -> np.ndarray:
    """Digits [rows, 784] as augmentation would show them to the network."""
    x = augment(as_inputs(tf.constant(pixels)), tf.constant(y), kinds, tf.constant([seed, 0]))
    return np.round(255 * x.numpy().clip(0, 1)).astype(np.uint8)


def warm_up() -> None:
    read_digit(shipped_network(), np.zeros((28, 28), np.uint8))
