"""Other ways to train a recipe. Each returns a function that trains for some epochs.

They get ready-made float32 arrays and, unlike the playground, evaluate and record nothing.
"""

import importlib.util
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset
from core.recipe import Recipe
from core.recipe.catalog import INITS

Train = Callable[[int], object]


def arrays(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    x, y = data.x[: data.train_rows], data.y[: data.train_rows]
    if data.classes:
        return x / np.float32(255), np.eye(len(data.classes), dtype=np.float32)[y.astype(int)]
    return x, y[:, None]


def keras_parts(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> tuple[keras.Model, Any]:
    init = INITS[recipe.init]
    options = {"stddev": recipe.stddev} if init.takes_stddev else {}
    layers = [
        keras.layers.Dense(
            units,
            activation,
            kernel_initializer=getattr(keras.initializers, init.keras_class)(**options),
        )
        for units, activation in [*((units, "relu") for units in recipe.hidden), (y.shape[1], None)]
    ]
    optimizer = keras.optimizers.SGD if recipe.optimizer == "sgd" else keras.optimizers.Adam
    return keras.Sequential([keras.Input(x.shape[1:]), *layers]), optimizer(recipe.learning_rate)


def batches(recipe: Recipe, rows: int, epochs: int) -> list[Any]:
    starts, found = range(0, rows, recipe.batch_size), []
    for epoch in range(epochs):
        order = np.random.default_rng(epoch).permutation(rows)
        pieces = [slice(start, start + recipe.batch_size) for start in starts]
        found += [order[piece] if recipe.shuffle else piece for piece in pieces]
    return found


def eager_tape(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> Train:
    model, optimizer = keras_parts(recipe, x, y)

    def train(epochs: int) -> None:
        for rows in batches(recipe, len(x), epochs):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean((model(x[rows]) - y[rows]) ** 2)
            if recipe.optimizer == "sgd":  # by hand, which is quicker than Keras's optimiser
                for weight, gradient in zip(
                    model.weights, tape.gradient(loss, model.weights), strict=True
                ):
                    weight.assign_sub(recipe.learning_rate * gradient)
            else:
                optimizer.apply(tape.gradient(loss, model.weights), model.weights)

    return train


def keras_fit(recipe: Recipe, x: np.ndarray, y: np.ndarray, **tuning: Any) -> Train:
    model, optimizer = keras_parts(recipe, x, y)
    model.compile(optimizer, "mse", **tuning)
    return lambda epochs: model.fit(
        x, y, recipe.batch_size, epochs, verbose=0, shuffle=recipe.shuffle
    )


def keras_fit_tuned(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> Train:
    return keras_fit(recipe, x, y, steps_per_execution=64)


def sklearn(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> Train:
    from sklearn.neural_network import MLPRegressor

    def train(epochs: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            MLPRegressor(
                hidden_layer_sizes=recipe.hidden,
                solver=recipe.optimizer,
                alpha=0,
                momentum=0,
                nesterovs_momentum=False,
                batch_size=recipe.batch_size,
                learning_rate_init=recipe.learning_rate,
                shuffle=recipe.shuffle,
                max_iter=epochs,
                n_iter_no_change=epochs + 1,
            ).fit(x, y.squeeze())

    return train


def torch(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> Train | None:
    if importlib.util.find_spec("torch") is None:
        return None
    import torch

    sizes = [x.shape[1], *recipe.hidden, y.shape[1]]
    layers = [part for a, b in pairwise(sizes) for part in (torch.nn.Linear(a, b), torch.nn.ReLU())]
    model, inputs, targets = torch.nn.Sequential(*layers[:-1]), torch.tensor(x), torch.tensor(y)
    kind = torch.optim.SGD if recipe.optimizer == "sgd" else torch.optim.Adam
    optimizer = kind(model.parameters(), lr=recipe.learning_rate)

    def train(epochs: int) -> None:
        for rows in batches(recipe, len(x), epochs):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(inputs[rows]), targets[rows]).backward()
            optimizer.step()

    return train


PEERS = [eager_tape, keras_fit, keras_fit_tuned, sklearn, torch]
