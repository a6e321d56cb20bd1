"""Recipes worth starting from. Each table has one called "Default"."""

import math

from core.recipe import Recipe

_digits = Recipe(
    smoothing=0.05, learning_rate=0.004, schedule="cosine", epochs=3, precision="mixed"
)
DIGITS = {
    "Default": _digits,
    "Tutorial": Recipe(
        init="truncated_normal",
        stddev=0.1,
        loss="squared_error",
        optimizer="sgd",
        learning_rate=0.001,
        batch_size=60,
        shuffle=False,
        epochs=100,
    ),
    "Augmented (99%)": _digits.but(
        hidden=(512, 256),
        learning_rate=0.003,
        schedule="warm_cosine",
        batch_size=256,
        epochs=12,
        weight_decay=0.05,
        augmentation=("affine", "elastic"),
    ),
}

_tutorial = Recipe(loss="squared_error", epochs=100, batch_size=256, scaling="min_max")
_by_hand = _tutorial.but(hidden=(10,), init="normal", stddev=1.0, random_biases=True)
_housing = Recipe(loss="squared_error", init="glorot", schedule="warm_cosine", scaling="bins")
HOUSING = {
    "Default": _housing.but(
        hidden=(128, 64), bins=48, embedding=8, learning_rate=0.01, batch_size=256, epochs=12
    ),
    "Best": _housing.but(
        hidden=(512, 256),
        bins=128,
        embedding=32,
        learning_rate=0.003,
        weight_decay=0.1,
        dropout=0.3,
        batch_size=256,
        epochs=30,
    ),
    "Tutorial: by hand, raw": _by_hand.but(scaling="none", batch_size=64),
    "Tutorial: by hand, scaled": _by_hand,
    "Tutorial: concise": _tutorial.but(hidden=(64, 32), init="glorot"),
}

TOYS = {
    "Default": Recipe(
        hidden=(16, 16),
        activation="tanh",
        init="glorot",
        learning_rate=0.02,
        schedule="cosine",
        batch_size=32,
        epochs=200,
    ),
}


def table_recipe(rows: int, classify: bool = False, pictures: bool = False) -> Recipe:
    """The default for a visitor's table, with a few thousand steps whatever its size.

    It starts as linear or logistic regression, and keeps a later epoch only if validation rows
    prefer it. Not so for `pictures`: among so many pixels the line fits every training row, which
    leaves the network nothing to learn from.
    """
    batch_size = 32 if rows < 2_000 else 128 if rows < 50_000 else 512
    l1 = 0.15 / rows  # few rows need help in ignoring useless columns
    if classify:  # cross-entropy's gradients are smaller, and a larger penalty erases the network
        l1 = min(l1, 0.0003)
    recipe = Recipe(
        hidden=(128, 64),
        init="glorot",
        learning_rate=0.01 if rows < 2_000 else 0.005,
        l1=float(f"{l1:.1g}"),
        schedule="warm_cosine",
        batch_size=batch_size,
        epochs=max(8, min(100, math.ceil(5_000 * batch_size / rows))),
        weight_decay=0.1,
        validation=0.2 if rows < 2_000 else 0.1,
        early_stopping=True,
        shortcut=True,
    )
    # Standard scaling would blow up the pixels that are nearly always blank.
    return recipe.but(shortcut=False, scaling="min_max", smoothing=0.05) if pictures else recipe
