"""The recipe: one frozen, validated description of a training run."""

from dataclasses import dataclass
from typing import Any, Self

from core.catalog import ACTIVATIONS, INITS, OPTIMIZERS
from core.settings import Choice, Flag, Number, Settings, Several, Widths, log_stops, setting

EPOCH_STOPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)
BATCH_STOPS = (1, 2, 4, 8, 16, 32, 60, 64, 128, 256, 512, 1024)


@dataclass(frozen=True)
class Recipe(Settings):
    hidden: tuple[int, ...] = setting(
        (256, 128),
        Widths(
            "Hidden layers",
            "How many units each hidden layer has, as 256-128. Write none for a linear model.",
            most_layers=8,
            most_units=1024,
        ),
    )
    activation: str = setting(
        "relu",
        Choice(
            "Activation",
            "The curve applied after each hidden layer. It is what lets a network bend.",
            {name: entry.label for name, entry in ACTIVATIONS.items()},
        ),
    )
    slope: float = setting(
        0.01,
        Number("Leaky slope", "The slope of leaky ReLU for negative inputs.", 0.0, 0.5, step=0.01),
    )
    init: str = setting(
        "he",
        Choice(
            "Init",
            "How the first weights are drawn. Glorot and He work out a stddev from each layer's "
            "size; the two normals use the slider.",
            {name: entry.label for name, entry in INITS.items()},
        ),
    )
    stddev: float = setting(
        0.1,
        Number(
            "Init stddev",
            "How large the first weights are. Too small and signals vanish; too large and they "
            "explode. Moving this switches Init to a normal distribution.",
            0.0001,
            3.0,
            stops=log_stops(0.0001, 3),
        ),
    )
    random_biases: bool = setting(
        False, Flag("Random biases", "Draw the first biases like the weights, instead of zeros.")
    )
    loss: str = setting(
        "cross_entropy",
        Choice(
            "Loss",
            "The number that training makes smaller. A regression always uses squared error.",
            {"squared_error": "Squared error", "cross_entropy": "Cross-entropy"},
        ),
    )
    smoothing: float = setting(
        0.0,
        Number(
            "Label smoothing",
            "The share of each label spread over all classes, which discourages overconfidence.",
            0.0,
            0.3,
            step=0.01,
        ),
    )
    optimizer: str = setting(
        "adam",
        Choice(
            "Optimiser",
            "The rule that turns gradients into steps. SGD follows them as they are; the others "
            "remember earlier ones.",
            {name: entry.label for name, entry in OPTIMIZERS.items()},
        ),
    )
    learning_rate: float = setting(
        0.001,
        Number(
            "Learning rate",
            "The size of each step. Too small and learning crawls; too large and it overshoots.",
            0.00001,
            10.0,
            stops=log_stops(0.00001, 10),
        ),
    )
    schedule: str = setting(
        "constant",
        Choice(
            "Schedule",
            "How the learning rate changes. Cosine decay lowers it smoothly to zero, which lets "
            "the weights settle.",
            {
                "constant": "Constant",
                "cosine": "Cosine decay",
                "warm_cosine": "Warm-up, then cosine",
            },
        ),
    )
    batch_size: int = setting(
        128,
        Number("Batch size", "How many rows each step learns from.", 1, 1024, stops=BATCH_STOPS),
    )
    epochs: int = setting(
        5,
        Number("Epochs", "How many times to go through all the data.", 1, 1000, stops=EPOCH_STOPS),
    )
    rounds: int = setting(
        1,
        Number(
            "Rounds",
            "How many times to repeat those epochs, starting the schedule afresh each time. "
            "Train further adds a round.",
            1,
            20,
            step=1,
        ),
    )
    shuffle: bool = setting(True, Flag("Shuffle", "Take the rows in a new order in every epoch."))
    dropout: float = setting(
        0.0,
        Number(
            "Dropout",
            "The share of hidden units switched off at random in each step, against overfitting.",
            0.0,
            0.8,
            step=0.05,
        ),
    )
    l1: float = setting(
        0.0,
        Number(
            "L1 penalty",
            "Adds the size of the weights to the loss, which drives unneeded ones to zero.",
            0.0,
            0.1,
            stops=(0.0, *log_stops(1e-6, 0.1)),
        ),
    )
    weight_decay: float = setting(
        0.0,
        Number(
            "Weight decay",
            "Shrinks every weight by this share of the learning rate in each step.",
            0.0,
            1.0,
            stops=(0.0, *log_stops(1e-4, 1)),
        ),
    )
    validation: float = setting(
        0.0,
        Number(
            "Validation share",
            "The share of training rows set aside for making choices, so that the test rows stay "
            "a fair exam.",
            0.0,
            0.5,
            step=0.05,
        ),
    )
    early_stopping: bool = setting(
        False,
        Flag(
            "Early stopping",
            "Keep the weights of the epoch that did best on validation rows (a tenth of the "
            "training rows unless you set a share).",
        ),
    )
    augmentation: tuple[str, ...] = setting(
        (),
        Several(
            "Augmentation",
            "Distort each digit anew whenever it is used, so that none can be learnt by heart. "
            "Styles gives some 1s an upstroke or a foot, 7s a bar and 9s a hook.",
            {"affine": "Affine", "elastic": "Elastic", "width": "Stroke width", "styles": "Styles"},
        ),
    )
    scaling: str = setting(
        "standard",
        Choice(
            "Scaling",
            "How each feature is brought to a common size. Fitted on training rows only.",
            {
                "none": "None",
                "min_max": "Min-max",
                "standard": "Standard",
                "quantile": "Quantile",
                "bins": "Piecewise-linear bins",
            },
        ),
    )
    bins: int = setting(
        64,
        Number(
            "Bins",
            "How many ramps each feature is cut into, each covering an equal share of the rows.",
            2,
            256,
            stops=(2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256),
        ),
    )
    embedding: int = setting(
        16,
        Number(
            "Embedding width",
            "Each feature's bins are first mixed into this many learned numbers. With 0 they go "
            "straight to the hidden layers.",
            0,
            64,
            step=4,
        ),
    )
    shortcut: bool = setting(
        False,
        Flag(
            "Start from linear regression",
            "Add a fixed least-squares line to the output, so that the network only has to learn "
            "what the line misses.",
        ),
    )
    seed: int = setting(
        0,
        Number("Seed", "Fixes every random choice: the same seed, the same run.", 0, 9999, step=1),
    )

    @property
    def total_epochs(self) -> int:
        return self.epochs * self.rounds

    @property
    def held_out(self) -> float:
        """The share of training rows used for validation."""
        return self.validation or (0.1 if self.early_stopping else 0.0)

    @property
    def binned(self) -> bool:
        return self.scaling == "bins"

    def varied(self, **changes: Any) -> Self:
        """A new stddev brings along an init that uses it, so that it always takes effect."""
        if "stddev" in changes and not INITS[self.init].takes_stddev:
            changes = {"init": "truncated_normal", **changes}
        return self.but(**changes)

    def structure(self) -> Self:
        """The recipe less all that is only numbers to the compiled code, such as the three sliders.

        Recipes with equal structures share one compilation.
        """
        numbers = (
            *("learning_rate", "schedule", "epochs", "rounds", "init", "stddev", "random_biases"),
            *("seed", "shuffle", "validation", "early_stopping"),
            *(() if self.binned else ("scaling", "bins", "embedding")),
        )
        return self.but(**{name: getattr(Recipe, name) for name in numbers})
