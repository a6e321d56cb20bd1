"""One picture on its way through a network, and the gradient on its way back."""

from typing import TypedDict

import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset
from core.nn.model import as_inputs, build_model, dense_layers, first_weights
from core.nn.probes import load
from core.recipe import Recipe
from core.records import Network


class Weight(TypedDict):
    """The weight of a layer on which the loss pulls hardest."""

    place: tuple[int, int]  # its input and its unit
    value: float
    gradient: float
    unit_gradient: np.ndarray  # for all the weights of its unit


class Passage(TypedDict):
    values: dict[str, np.ndarray]  # what each layer puts out, by the layer's name
    weights: list[Weight]  # one for each dense layer
    probabilities: list[np.ndarray]  # at the start, and after each step
    losses: list[float]  # likewise


def follow(network: Network, pixels: np.ndarray, label: int, rate: float, steps: int) -> Passage:
    """Take `steps` of plain gradient descent on one picture, and send it through once more."""
    loaded = load(network)
    model, loaded.key = loaded.model, ""  # its weights are about to differ from the network's
    x, y = as_inputs(tf.constant(pixels.reshape(1, -1))), tf.constant([float(label)])
    found = Passage(values={}, weights=[], probabilities=[], losses=[])
    for step in range(steps + 1):
        with tf.GradientTape() as tape:
            h = x
            for layer in model.layers[1:]:
                h = layer(h)
                found["values"][layer.name] = h.numpy()[0]
            loss = network.shape.task.losses(y, h, network.recipe)[0]
        gradients = tape.gradient(loss, {w.path: w for w in model.trainable_weights})
        found["losses"].append(float(loss))
        found["probabilities"].append(loaded.answers(h).numpy()[0])
        if step < steps:
            for weight in model.trainable_weights:
                weight.assign_sub(rate * gradients[weight.path])

    for layer in dense_layers(model):
        gradient = gradients[layer.kernel.path].numpy()
        row, unit = divmod(int(np.abs(gradient).argmax()), gradient.shape[1])
        value, pull = float(layer.kernel[row, unit]), float(gradient[row, unit])
        found["weights"].append(
            Weight(place=(row, unit), value=value, gradient=pull, unit_gradient=gradient[:, unit])
        )
    return found


def untrained(recipe: Recipe, sample: Dataset) -> list[np.ndarray]:
    """The weights that a run of `recipe` starts from, on pictures like those of `sample`."""
    return first_weights(build_model(recipe, sample.shape), recipe, sample, sample.train_rows)
