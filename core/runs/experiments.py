"""Experiments that a link can name: a question, and the settings that put it to the test."""

from dataclasses import dataclass

from core.data import sources
from core.data.sources import Source, toy_source
from core.data.toys import Toy
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING, TOYS


@dataclass(frozen=True)
class Experiment:
    question: str
    lesson: str  # the one that answers it
    source: Source
    recipe: Recipe


_tutorial = DIGITS["Tutorial"].but(epochs=3)
_gates = TOYS["Default"].but(learning_rate=0.1, epochs=300)
EXPERIMENTS = {
    "explode": Experiment(
        "Why does stddev 1 explode?",
        "init",
        sources.MNIST,
        _tutorial.but(stddev=1.0),
    ),
    "zeros": Experiment(
        "Why do zeros never learn?",
        "init",
        sources.MNIST,
        DIGITS["Default"].but(init="zeros"),
    ),
    "sigmoids": Experiment(
        "Why do deep sigmoids stall?",
        "depth",
        sources.MNIST,
        _tutorial.but(
            hidden=(64,) * 8,
            activation="sigmoid",
            init="glorot",
            loss="cross_entropy",
            learning_rate=0.1,
        ),
    ),
    "dead": Experiment(
        "How does a ReLU die?",
        "optimisers",
        sources.MNIST,
        DIGITS["Default"].but(learning_rate=0.2),
    ),
    "linear": Experiment(
        "What if there is no activation?",
        "activations",
        toy_source(Toy(pattern="circle")),
        TOYS["Default"].but(hidden=(8,) * 4, activation="linear"),
    ),
    "loss": Experiment(
        "Squared error or cross-entropy?",
        "mnist",
        sources.MNIST,
        _tutorial,
    ),
    "scaling": Experiment(
        "Why scale features?",
        "scaling",
        sources.HOUSING,
        HOUSING["Tutorial: concise"].but(scaling="none", epochs=30),
    ),
    "perceptron": Experiment(
        "Can a perceptron learn XOR?",
        "perceptron",
        toy_source(Toy(pattern="xor_gate")),
        _gates.but(hidden=()),
    ),
    "two_units": Experiment(
        "How do two hidden units solve XOR?",
        "perceptron",
        toy_source(Toy(pattern="xor_gate")),
        _gates.but(hidden=(2,), seed=1),
    ),
    "pieces": Experiment(
        "How do units add up to a curve?",
        "curves",
        toy_source(Toy(pattern="sine")),
        TOYS["Default"].but(hidden=(2,), learning_rate=0.1, epochs=300),
    ),
    "overfit": Experiment(
        "What does overfitting look like?",
        "overfitting",
        toy_source(Toy(pattern="circle", noise=0.5, train_share=0.1)),
        TOYS["Default"].but(hidden=(64, 64), activation="relu", learning_rate=0.01, epochs=500),
    ),
}
