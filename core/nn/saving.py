"""A trained network as a `.keras` file made of stock layers only."""

import tempfile
from pathlib import Path

import keras

from core.nn.model import build_model
from core.records import Network


def keras_file(network: Network, target_scale: float, target_offset: float) -> bytes:
    """The model ends in its answer: class probabilities, or the target in its own units."""
    trained = build_model(network.recipe, network.shape, stock=True)
    trained.set_weights(network.weights)
    answer = network.shape.task.answers(trained.output, network.recipe, target_scale, target_offset)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.keras"
        keras.Model(trained.input, answer).save(path)
        return path.read_bytes()
