"""Other ways to train a recipe. Each returns a function that trains for some epochs.

They get ready-made float32 arrays and, unlike the playground, evaluate and record nothing.
"""

import importlib.util
import os
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from itertools import pairwise
from typing import Any
from unittest.mock import patch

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


def keras_parts(
    recipe: Recipe, x: np.ndarray, y: np.ndarray, dtype: str = "float32"
) -> tuple[keras.Model, Any]:
    init = INITS[recipe.init]
    options = {"stddev": recipe.stddev} if init.takes_stddev else {}
    layers = [
        keras.layers.Dense(
            units,
            activation,
            kernel_initializer=getattr(keras.initializers, init.keras_class)(**options),
            dtype=dtype,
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


def keras_fit(
    recipe: Recipe, x: np.ndarray, y: np.ndarray, dtype: str = "float32", **tuning: Any
) -> Train:
    model, optimizer = keras_parts(recipe, x, y, dtype)
    entropy = keras.losses.CategoricalCrossentropy(True, label_smoothing=recipe.smoothing)
    model.compile(optimizer, "mse" if recipe.loss == "squared_error" else entropy, **tuning)
    return lambda epochs: model.fit(
        x, y, recipe.batch_size, epochs, verbose=0, shuffle=recipe.shuffle
    )


def keras_fit_tuned(recipe: Recipe, x: np.ndarray, y: np.ndarray, mixed: bool = False) -> Train:
    return keras_fit(recipe, x, y, "mixed_bfloat16" if mixed else "float32", steps_per_execution=64)


def sklearn(recipe: Recipe, x: np.ndarray, y: np.ndarray) -> Train:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind, target = MLPRegressor, y.squeeze()
    if recipe.loss == "cross_entropy":
        kind, target = MLPClassifier, y.argmax(axis=1)

    def train(epochs: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            kind(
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
            ).fit(x, target)

    return train


def torch(recipe: Recipe, x: np.ndarray, y: np.ndarray, mixed: bool = False) -> Train | None:
    if importlib.util.find_spec("torch") is None:
        return None
    import torch

    sizes = [x.shape[1], *recipe.hidden, y.shape[1]]
    layers = [part for a, b in pairwise(sizes) for part in (torch.nn.Linear(a, b), torch.nn.ReLU())]
    model, inputs, targets = torch.nn.Sequential(*layers[:-1]), torch.tensor(x), torch.tensor(y)
    kind = torch.optim.SGD if recipe.optimizer == "sgd" else torch.optim.Adam
    optimizer = kind(model.parameters(), lr=recipe.learning_rate)
    entropy = torch.nn.CrossEntropyLoss(label_smoothing=recipe.smoothing)
    loss = torch.nn.MSELoss() if recipe.loss == "squared_error" else entropy

    def train(epochs: int) -> None:
        for rows in batches(recipe, len(x), epochs):
            optimizer.zero_grad()
            with torch.autocast("cpu", torch.bfloat16) if mixed else nullcontext():
                scores = model(inputs[rows])
            loss(scores.float(), targets[rows]).backward()
            optimizer.step()

    return train


def jax(recipe: Recipe, x: np.ndarray, y: np.ndarray, mixed: bool = False) -> Train | None:
    """An epoch is one `scan` under `jit`. A last, short batch is left out."""
    if importlib.util.find_spec("jax") is None:
        return None
    with patch.dict(os.environ, XLA_FLAGS=""):  # those of `core.nn` are not for its XLA to read
        import jax
        import jax.numpy as jnp

        jnp.ones(1).block_until_ready()

    weights = list(map(jnp.asarray, keras_parts(recipe, x, y)[0].get_weights()))
    inputs, targets, each = jnp.asarray(x), jnp.asarray(y), jax.tree.map
    dtype = jnp.bfloat16 if mixed else jnp.float32

    def loss(weights: list, h: Any, wanted: Any) -> Any:
        for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
            scores = (h.astype(dtype) @ kernel.astype(dtype)).astype(jnp.float32) + bias
            h = jax.nn.relu(scores)
        if recipe.loss == "squared_error":
            return jnp.mean((scores - wanted) ** 2)
        wanted = wanted * (1 - recipe.smoothing) + recipe.smoothing / y.shape[1]
        return -jnp.mean(jnp.sum(wanted * jax.nn.log_softmax(scores), axis=1))

    @jax.jit
    def epoch(state: tuple, inputs: Any, targets: Any, order: Any) -> tuple:
        def step(state: tuple, rows: Any) -> tuple:
            weights, mean, square, count = state
            change, rate = (
                jax.grad(loss)(weights, inputs[rows], targets[rows]),
                recipe.learning_rate,
            )
            if recipe.optimizer == "adam":
                mean = each(lambda m, g: 0.9 * m + 0.1 * g, mean, change)
                square = each(lambda s, g: 0.999 * s + 0.001 * g * g, square, change)
                change = each(lambda m, s: m / (jnp.sqrt(s) + 1e-7), mean, square)
                rate *= jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
            return (each(lambda w, c: w - rate * c, weights, change), mean, square, count + 1), None

        return jax.lax.scan(step, state, order)[0]

    def train(epochs: int) -> None:
        zeros = each(jnp.zeros_like, weights)
        state = weights, zeros, zeros, jnp.float32(1)
        for number in range(epochs):
            rows = np.random.default_rng(number).permutation if recipe.shuffle else np.arange
            order = rows(len(x))[: len(x) - len(x) % recipe.batch_size]
            state = epoch(state, inputs, targets, order.reshape(-1, recipe.batch_size))
        jax.block_until_ready(state)

    return train


PEERS: list[Callable[..., Train | None]] = [keras_fit_tuned, sklearn, torch, jax]
BFLOAT16_PEERS: list[Callable[..., Train | None]] = [keras_fit_tuned, torch, jax]
SLOW_PEERS: list[Callable[..., Train]] = [keras_fit, eager_tape]
