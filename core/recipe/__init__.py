"""The recipe: one frozen, validated description of a training run."""

from dataclasses import dataclass
from typing import Any, Self

from core.recipe.catalog import ACTIVATIONS, INITS, OPTIMIZERS
from core.recipe.numbers import MOST_WEIGHTS, Numbers
from core.recipe.settings import Choice, Flag, Number, Settings, Several, Widths, log_stops

EPOCH_STOPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)
BATCH_STOPS = (1, 2, 4, 8, 16, 32, 60, 64, 128, 256, 512, 1024)
ROW_STOPS = (0, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
FIRST_WEIGHTS = ("hidden", "normalisation", "init", "stddev", "random_biases")  # decide them


@dataclass(frozen=True)
class Recipe(Settings):
    hidden: tuple[int, ...] = Widths(
        "Hidden layers",
        "How many units each hidden layer has, as 256-128. Leave it empty for a linear model.",
        most_layers=8,
        most_units=1024,
    ).default((256, 128))
    activation: str = Choice(
        "Activation",
        "The curve applied after each hidden layer. It is what lets a network bend.",
        {name: entry.label for name, entry in ACTIVATIONS.items()},
    ).default("relu")
    slope: float = Number(
        "Leaky slope",
        "The slope of leaky ReLU for negative inputs.",
        0.0,
        0.5,
        step=0.01,
        needs=("activation", "leaky_relu"),
    ).default(0.01)
    normalisation: str = Choice(
        "Normalisation",
        "Rescale what goes into each activation to mean 0 and variance 1: each unit over the "
        "batch's rows, or each row over the layer's units. Deep networks then train from almost "
        "any first weights.",
        {"none": "None", "batch": "Batch", "layer": "Layer"},
    ).default("none")
    init: str = Choice(
        "Init",
        "How the first weights are drawn. Glorot and He work out a stddev from each layer's "
        "size; the two normals use the slider.",
        {name: entry.label for name, entry in INITS.items()},
        recompiles=False,
    ).default("he")
    stddev: float = Number(
        "Init stddev",
        "How large the first weights are. Too small and signals vanish; too large and they "
        "explode. Moving this switches Init to a normal distribution.",
        0.0001,
        3.0,
        stops=log_stops(0.0001, 3),
        needs=("init", *(name for name, init in INITS.items() if init.takes_stddev)),
        recompiles=False,
    ).default(0.1)
    random_biases: bool = Flag(
        "Random biases",
        "Draw the first biases like the weights, instead of zeros.",
        recompiles=False,
    ).default(False)
    weights: tuple[float, ...] = Numbers(
        "Hand-set weights",
        "The first weights themselves, in the order of the model's, instead of drawn ones.",
        MOST_WEIGHTS,
        10_000.0,
        only_for="plane",
        recompiles=False,
        sweepable=False,
    ).default(())
    loss: str = Choice(
        "Loss",
        "The number that training makes smaller. A regression always uses squared error.",
        {"squared_error": "Squared error", "cross_entropy": "Cross-entropy"},
        only_for="classes",
    ).default("cross_entropy")
    smoothing: float = Number(
        "Label smoothing",
        "The share of each label spread over all classes, which discourages overconfidence.",
        0.0,
        0.3,
        step=0.01,
        only_for="classes",
    ).default(0.0)
    optimizer: str = Choice(
        "Optimiser",
        "The rule that turns gradients into steps. SGD follows them as they are; the others "
        "remember earlier ones.",
        {name: entry.label for name, entry in OPTIMIZERS.items()},
    ).default("adam")
    learning_rate: float = Number(
        "Learning rate",
        "The size of each step. Too small and learning crawls; too large and it overshoots.",
        0.00001,
        10.0,
        stops=log_stops(0.00001, 10),
        recompiles=False,
    ).default(0.001)
    schedule: str = Choice(
        "Schedule",
        "How the learning rate changes. Cosine decay lowers it smoothly to zero, which lets "
        "the weights settle.",
        {
            "constant": "Constant",
            "cosine": "Cosine decay",
            "warm_cosine": "Warm-up, then cosine",
        },
        recompiles=False,
    ).default("constant")
    batch_size: int = Number(
        "Batch size", "How many rows each step learns from.", 1, 1024, stops=BATCH_STOPS
    ).default(128)
    epochs: int = Number(
        "Epochs",
        "How many times to go through all the data.",
        1,
        1000,
        stops=EPOCH_STOPS,
        recompiles=False,
    ).default(5)
    rounds: int = Number(
        "Rounds",
        "How many times to repeat those epochs, starting the schedule afresh each time. "
        "Train further adds a round.",
        1,
        20,
        step=1,
        recompiles=False,
        sweepable=False,
    ).default(1)
    shuffle: bool = Flag(
        "Shuffle", "Take the rows in a new order in every epoch.", recompiles=False
    ).default(True)
    dropout: float = Number(
        "Dropout",
        "The share of hidden units switched off at random in each step, against overfitting.",
        0.0,
        0.8,
        step=0.05,
    ).default(0.0)
    l1: float = Number(
        "L1 penalty",
        "Adds the size of the weights to the loss, which drives unneeded ones to zero.",
        0.0,
        0.1,
        stops=(0.0, *log_stops(1e-6, 0.1)),
    ).default(0.0)
    weight_decay: float = Number(
        "Weight decay",
        "Shrinks every weight by this share of the learning rate in each step.",
        0.0,
        1.0,
        stops=(0.0, *log_stops(1e-4, 1)),
    ).default(0.0)
    training_rows: int = Number(
        "Training rows",
        "Learn from only this many of the training rows, to see what less data does.",
        0,
        1_000_000,
        stops=ROW_STOPS,
        zero="all",
        recompiles=False,
    ).default(0)
    label_noise: float = Number(
        "Label noise",
        "The share of training labels that are drawn again at random, so that some are wrong. "
        "Validation and test rows keep their true labels.",
        0.0,
        1.0,
        step=0.05,
        only_for="classes",
        recompiles=False,
    ).default(0.0)
    validation: float = Number(
        "Validation share",
        "The share of training rows set aside for making choices, so that the test rows stay "
        "a fair exam.",
        0.0,
        0.5,
        step=0.05,
        recompiles=False,
        sweepable=False,
    ).default(0.0)
    early_stopping: bool = Flag(
        "Early stopping",
        "Keep the weights of the epoch that did best on validation rows (a tenth of the "
        "training rows unless you set a share).",
        recompiles=False,
    ).default(False)
    augmentation: tuple[str, ...] = Several(
        "Augmentation",
        "Distort each digit anew whenever it is used, so that none can be learnt by heart. "
        "Styles gives some 1s an upstroke or a foot, 7s a bar and 9s a hook.",
        {"affine": "Affine", "elastic": "Elastic", "width": "Stroke width", "styles": "Styles"},
        only_for="digits",
        sweepable=False,
    ).default(())
    scaling: str = Choice(
        "Scaling",
        "How each feature is brought to a common size. Fitted on training rows only.",
        {
            "none": "None",
            "min_max": "Min-max",
            "standard": "Standard",
            "quantile": "Quantile",
            "bins": "Piecewise-linear bins",
        },
        only_for="table",
        recompiles=lambda scaling: scaling == "bins",
    ).default("standard")
    bins: int = Number(
        "Bins",
        "How many ramps each feature is cut into, each covering an equal share of the rows.",
        2,
        256,
        stops=(2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256),
        only_for="table",
        needs=("scaling", "bins"),
    ).default(64)
    embedding: int = Number(
        "Embedding width",
        "Each feature's bins are first mixed into this many learned numbers. With 0 they go "
        "straight to the hidden layers.",
        0,
        64,
        step=4,
        only_for="table",
        needs=("scaling", "bins"),
    ).default(16)
    shortcut: bool = Flag(
        "Start from a linear model",
        "Add a fixed linear or logistic regression to the output, so that the network only has to "
        "learn what that misses.",
        only_for="table",
    ).default(False)
    precision: str = Choice(
        "Precision",
        "Mixed takes large products in bfloat16, which is faster, and keeps the weights in "
        "float32. Small layers, and processors without bfloat16 instructions, use float32 alone.",
        {"float32": "Float32", "mixed": "Mixed"},
    ).default("float32")
    seed: int = Number(
        "Seed",
        "Fixes every random choice: the same seed, the same run.",
        0,
        9999,
        step=1,
        recompiles=False,
        sweepable=False,
    ).default(0)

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

    def idle(self) -> set[str]:
        drawn = {"init", "stddev", "random_biases"}
        return super().idle() | (drawn if self.weights else {"weights"})

    def varied(self, **changes: Any) -> Self:
        """A new stddev brings along an init that uses it, so that it always takes effect.

        For the same reason, any other way to the first weights ends those set by hand.
        """
        if any(changes[name] != getattr(self, name) for name in changes.keys() & FIRST_WEIGHTS):
            changes = {"weights": (), **changes}
        if "stddev" in changes and not INITS[self.init].takes_stddev:
            changes = {"init": "truncated_normal", **changes}
        return self.but(**changes)

    def structure(self) -> Self:
        """The recipe less all that is only numbers to the compiled code, such as the three sliders.

        Recipes with equal structures share one compilation.
        """
        unused = self.idle()
        for name, spec in self.specs().items():
            matters = spec.recompiles
            if not (matters(getattr(self, name)) if callable(matters) else matters):
                unused.add(name)
        return self.but(**{name: getattr(Recipe, name) for name in unused})
