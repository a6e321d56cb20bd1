"""The activations and optimisers on offer. To add one, add an entry here.

Entries name Keras objects instead of holding them, so that the server can list them without
importing TensorFlow.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

# Below these slopes, a unit counts as dead or saturated.
DEAD_SLOPE = 0.005  # under leaky ReLU's usual slope, so that a leaky unit counts as alive
SATURATED_SLOPE = 0.02


@dataclass(frozen=True)
class Activation:
    """An activation function. Its key in `ACTIVATIONS` is its name in `keras.activations`."""

    label: str
    formula: str  # LaTeX
    range: str
    strengths: str
    weaknesses: str
    use: str
    saturates: bool = False  # flat at both ends, where a rectifier is flat on the left only


ACTIVATIONS = {
    "linear": Activation(
        "Linear",
        r"a",
        "−∞ to ∞",
        "Passes values and gradients on unchanged.",
        "Any stack of linear layers equals a single one, so depth adds nothing.",
        "The output of a regression; never a hidden layer.",
    ),
    "sigmoid": Activation(
        "Sigmoid",
        r"\frac{1}{1 + e^{-a}}",
        "0 to 1",
        "Smooth, and reads as a probability.",
        "Its slope is at most 0.25, so gradients shrink in every layer.",
        "The output for two classes.",
        saturates=True,
    ),
    "tanh": Activation(
        "Tanh",
        r"\frac{e^{a} - e^{-a}}{e^{a} + e^{-a}}",
        "−1 to 1",
        "Centred on zero, with slope 1 there.",
        "Flat for large inputs of either sign, where learning stalls.",
        "Small networks that should draw smooth shapes.",
        saturates=True,
    ),
    "relu": Activation(
        "ReLU",
        r"\max(0, a)",
        "0 to ∞",
        "Cheap, and positive inputs keep their whole gradient.",
        "A unit whose input is always negative is dead: it gets no gradient.",
        "The first thing to try in hidden layers.",
    ),
    "leaky_relu": Activation(
        "Leaky ReLU",
        r"\max(\alpha a, a)",
        "−∞ to ∞",
        "The small slope α on the left keeps every unit learning.",
        "One more number to choose, for a gain that is often small.",
        "When ReLU units die.",
    ),
    "elu": Activation(
        "ELU",
        r"\begin{cases} a & a > 0 \\ e^{a} - 1 & a \le 0 \end{cases}",
        "−1 to ∞",
        "No kink, and its outputs average close to zero.",
        "Costs an exponential, and flattens out far to the left.",
        "Deep, narrow networks.",
    ),
    "gelu": Activation(
        "GELU",
        r"a \, \Phi(a)",
        "−0.17 to ∞",
        "A rounded ReLU that often ends slightly more accurate.",
        "Slower than ReLU, and flat far to the left.",
        "Large networks, when the last bit of accuracy counts.",
    ),
    "silu": Activation(
        "SiLU",
        r"\frac{a}{1 + e^{-a}}",
        "−0.28 to ∞",
        "Smooth like GELU, with a wider dip below zero.",
        "Slower than ReLU, and halves small signals.",
        "Deep networks, and smooth regression.",
    ),
}


@dataclass(frozen=True)
class Optimizer:
    label: str
    keras_class: str  # in `keras.optimizers`
    usual_rate: float  # a learning rate at which it usually works
    memories: int  # how many numbers it keeps for each parameter
    options: dict[str, float] = field(default_factory=dict)


OPTIMIZERS = {
    "sgd": Optimizer("SGD", "SGD", 0.1, 0),
    "momentum": Optimizer("Momentum", "SGD", 0.02, 1, {"momentum": 0.9}),
    "rmsprop": Optimizer("RMSprop", "RMSprop", 0.001, 1),
    "adam": Optimizer("Adam", "Adam", 0.002, 2),
}


@dataclass(frozen=True)
class Init:
    label: str
    keras_class: str  # in `keras.initializers`
    # The weights' variance, from a layer's inputs and units. With none, the stddev is a setting.
    variance: Callable[[int, int], float] | None = None

    @property
    def takes_stddev(self) -> bool:
        return self.variance is None


INITS = {
    "truncated_normal": Init("Truncated normal", "TruncatedNormal"),
    "normal": Init("Normal", "RandomNormal"),
    "glorot": Init("Glorot", "GlorotUniform", lambda inputs, units: 2 / (inputs + units)),
    "he": Init("He", "HeNormal", lambda inputs, units: 2 / inputs),
    "zeros": Init("Zeros", "Zeros", lambda inputs, units: 0),
}
