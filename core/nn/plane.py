"""What a small network makes of a plane or a line, at one step or all through a run."""

from itertools import accumulate

import cachetools
import numpy as np
import tensorflow as tf

from core.data.dataset import Shape
from core.data.frames import COARSE, FINE, MOST_UNITS, Figures, Frame, Layer, Warp, lattice
from core.data.plan import MAX_PARAMETERS, Plan
from core.data.toys import Toy, toy_data
from core.nn import engine
from core.nn.model import build_model, dense_layers, first_weights, row_specs, tracer
from core.recipe import Recipe
from core.recipe.numbers import MOST_WEIGHTS
from core.records import Checkpoint


class _Camera:
    """A Keras model that all networks of one structure take turns in."""

    def __init__(self, recipe: Recipe, shape: Shape) -> None:
        self.model = model = build_model(recipe, shape, stock=True)
        trace, task, (rows, labels) = tracer(model), shape.task, row_specs(shape)

        def look(fine: tf.Tensor, x: tf.Tensor, y: tf.Tensor) -> list[tf.Tensor]:
            """Answers for `fine`; loss and metric of the last rows of `x`; hidden values of all."""
            _, after, scores = trace(x)
            scores = scores[-tf.size(y) :]
            answers = task.answers(model(fine), recipe, 1.0, 0.0)
            return [answers, task.losses(y, scores, recipe), task.metrics(y, scores), *after]

        self.look = tf.function(look, input_signature=[rows, rows, labels], autograph=False)
        paths = [weight.path for weight in model.weights]
        self.kernels = [paths.index(layer.kernel.path) for layer in dense_layers(model)]


@cachetools.cached(
    cachetools.LRUCache(MAX_PARAMETERS, lambda it: max(500_000, it.model.count_params()))
)
def _camera(structure: Recipe, shape: Shape) -> _Camera:
    return _Camera(structure, shape)


def first_frame(toy: Toy, recipe: Recipe) -> Frame | None:
    """The network before any training."""
    data = toy_data(toy)
    model, rows = _camera(recipe.structure(), data.shape).model, Plan.of(recipe, data).split.train
    return frame(toy, recipe, first_weights(model, recipe, data, len(rows)), 0)


def replay(
    toy: Toy, recipe: Recipe, checkpoint: Checkpoint | None, steps: list[int]
) -> tuple[Checkpoint | None, list[Frame]]:
    """Train on from `checkpoint`, with a frame at each of `steps` until the weights overflow."""
    frames = []
    for step in steps:
        checkpoint, _ = engine.advance(recipe, toy_data(toy), checkpoint, step, measure=False)
        if not checkpoint.exploded and (shown := frame(toy, recipe, checkpoint.weights, step)):
            frames.append(shown)
    return checkpoint, frames


def frame(toy: Toy, recipe: Recipe, weights: list[np.ndarray], step: int) -> Frame | None:
    """None if the network's values overflow."""
    plan = Plan.of(recipe, toy_data(toy))
    data, camera = plan.taught(toy_data(toy)), _camera(recipe.structure(), plan.shape)
    for variable, value in zip(camera.model.weights, weights, strict=True):
        variable.value.assign(value, read_value=False)
    coarse = lattice(toy, COARSE)
    x = np.concatenate([toy.inputs(coarse), data.x])
    seen = [
        it.numpy().astype(float) for it in camera.look(toy.inputs(lattice(toy, FINE)), x, data.y)
    ]
    if not all(np.isfinite(values).all() for values in seen):
        return None
    answers, losses, metrics, *hidden = seen

    def figures(rows: range) -> Figures:
        return Figures(float(losses[rows].mean()), data.task.metric(float(metrics[rows].mean()), 1))

    starts = [0, *accumulate(array.size for array in weights)]
    layers = [
        Layer(
            weights[at][:MOST_UNITS, :MOST_UNITS],
            weights[at + 1][:MOST_UNITS],
            (starts[at], starts[at + 1]),
        )
        for at in camera.kernels
    ]
    kernel, bias = weights[camera.kernels[-1]][:, 0].astype(float), float(layers[-1].bias[0])
    warps, pieces = [], np.zeros((0, len(coarse)))
    if toy.function:
        pieces = _pieces([x, *hidden][-1][: len(coarse)], kernel)
    elif hidden:
        warps = [Warp((h @ _widest_view(h, coarse)).T, None) for h in hidden[:-1]]
        view = _output_view(hidden[-1], coarse, kernel)
        warps.append(Warp((hidden[-1] @ view).T, np.append(kernel @ view, bias)))
    return Frame(
        step,
        figures(plan.split.train),
        figures(plan.split.test),
        layers,
        np.concatenate(weights, axis=None) if starts[-1] <= MOST_WEIGHTS else np.zeros(0),
        answers[:, 1] - answers[:, 0] if data.classes else answers[:, 0],
        [h[: len(coarse), :MOST_UNITS].T for h in hidden],
        warps,
        pieces,
    )


def _pieces(h: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Each unit's output times its weight. With the output's bias, they add up to the answer."""
    drawn, rest = np.split((h * kernel).T, [MOST_UNITS])
    return np.vstack([drawn, rest.sum(axis=0)]) if len(rest) else drawn


def _spread(h: np.ndarray, coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A layer's outputs for a quarter of the lattice, and those places, both around their mean."""
    h, places = h[: len(coarse) : 4], coarse[::4]
    return h - h.mean(axis=0), places - places.mean(axis=0)


def _widest_view(h: np.ndarray, coarse: np.ndarray) -> np.ndarray:
    """Two directions [units, 2] from which to see a layer: one or two units are their own.

    More are seen along their two principal components, turned to lie as the plane itself does,
    so that the picture does not flip from one frame to the next.
    """
    if h.shape[1] <= 2:
        return np.eye(h.shape[1], 2)
    spread, places = _spread(h, coarse)
    principal = np.linalg.svd(spread, full_matrices=False).Vh[:2].T
    left, _, right = np.linalg.svd((spread @ principal).T @ places)
    return principal @ left @ right


def _output_view(h: np.ndarray, coarse: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The same with the output's weights as one direction, so the boundary is exactly a line."""
    if h.shape[1] <= 2 or not kernel.any():
        return _widest_view(h, coarse)
    (spread, places), across = _spread(h, coarse), kernel / np.linalg.norm(kernel)
    others = np.linalg.qr(across[:, None], "complete").Q[:, 1:]  # at right angles to it
    up = others @ np.linalg.svd(spread @ others, full_matrices=False).Vh[0]
    return np.stack([across, up if spread @ up @ places @ [0.5, 1] >= 0 else -up], axis=1)
