"""A trained network as a `.keras` file made of stock layers only."""

import tempfile
from pathlib import Path

import keras
from keras import layers

from core.nn.network import build_model
from core.runs.records import Network


def keras_file(network: Network, target_scale: float, target_offset: float) -> bytes:
    """The model ends in its answer: class probabilities, or the target in its own units."""
    trained = build_model(network.recipe.but(dropout=0.0), network.shape)
    trained.set_weights(network.weights)
    scores = trained.output
    if network.shape.classes == 2:
        both = layers.Concatenate()([layers.Rescaling(-1.0)(scores), scores])
        answer = layers.Activation("sigmoid")(both)
    elif network.shape.classes:
        answer = layers.Softmax()(scores)
    else:
        answer = layers.Rescaling(target_scale, target_offset)(scores)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.keras"
        keras.Model(trained.input, answer).save(path)
        return path.read_bytes()
