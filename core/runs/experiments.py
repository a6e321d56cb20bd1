"""The home page's experiments: a question, the settings that answer it, and what to look for."""

from dataclasses import dataclass

from core.data import sources
from core.data.sources import Source, toy_source
from core.data.toys import Toy
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING, TOYS


@dataclass(frozen=True)
class Experiment:
    question: str
    look_for: str
    source: Source
    recipe: Recipe


_tutorial = DIGITS["Tutorial"].but(epochs=3)
EXPERIMENTS = {
    "explode": Experiment(
        "Why does stddev 1 explode?",
        "Each layer makes the signal about ten times larger. The loss starts above 10,000 and "
        "overflows within a few steps.",
        sources.MNIST,
        _tutorial.but(stddev=1.0),
    ),
    "zeros": Experiment(
        "Why do zeros never learn?",
        "Equal units get equal gradients, here all zero. Accuracy stays near 11%, the share of "
        "the commonest digit.",
        sources.MNIST,
        DIGITS["Default"].but(init="zeros"),
    ),
    "sigmoids": Experiment(
        "Why do deep sigmoids stall?",
        "Under Inside, the first layer's gradient is over 10,000 times smaller than the last "
        "one's. Accuracy stays under 15%.",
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
        "A few huge steps push units below zero for every digit. Under Inside, over 80% of a layer "
        "is dead, and accuracy stays far below the usual 98%.",
        sources.MNIST,
        DIGITS["Default"].but(learning_rate=0.2),
    ),
    "linear": Experiment(
        "What if there is no activation?",
        "Four linear layers still draw one straight line, which cannot enclose the circle: "
        "accuracy stays under 75%. Then try tanh.",
        toy_source(Toy(pattern="circle")),
        TOYS["Default"].but(hidden=(8,) * 4, activation="linear"),
    ),
    "loss": Experiment(
        "Squared error or cross-entropy?",
        "With squared error this stays under 55%. Change only Loss, under More settings, to "
        "cross-entropy, and the same steps reach over 75%.",
        sources.MNIST,
        _tutorial,
    ),
    "scaling": Experiment(
        "Why scale features?",
        "Population is thousands of times larger than bedrooms, and drowns it. Set Scaling to "
        "Standard, and the error falls by more than $10,000.",
        sources.HOUSING,
        HOUSING["Tutorial: concise"].but(scaling="none", epochs=30),
    ),
    "overfit": Experiment(
        "What does overfitting look like?",
        "A large network learns 60 noisy points by heart. Training accuracy reaches 100% while "
        "the test loss turns round and climbs.",
        toy_source(Toy(pattern="circle", noise=0.5, train_share=0.1)),
        TOYS["Default"].but(hidden=(64, 64), activation="relu", learning_rate=0.01, epochs=500),
    ),
}
