"""Models with only two weights, whose whole loss fits on a map. To add one, add an entry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

ROWS = 32
SPAN = 4.0  # a map shows each weight from -SPAN to SPAN


@dataclass(frozen=True, eq=False)
class Landscape:
    """The mean squared error of `model(phi, w1, w2, x)` against `y`, `phi` being the activation."""

    label: str
    formula: str
    lesson: str
    activation: str
    model: Callable[[Any, Any, Any, Any], Any]
    x: np.ndarray  # [ROWS]
    y: np.ndarray
    start: tuple[float, float]
    learning_rate: float


class Path(NamedTuple):
    """Where an optimiser went, from its start on."""

    weights: np.ndarray  # [steps + 1, 2]
    losses: np.ndarray  # [steps + 1], on all rows
    fit: np.ndarray  # [ROWS]: the model's answers at the end


def _unit(phi: Any, w1: Any, w2: Any, x: Any) -> Any:
    return phi(w1 * x + w2)


_x = np.linspace(-1, 1, ROWS)
_noise = np.random.default_rng(0).normal(size=ROWS)

LANDSCAPES = {
    "valley": Landscape(
        "Valley",
        "ŷ = w₁x + w₂",
        "Inputs that are not centred on zero make a narrow valley. A rate that its steep sides "
        "allow is slow along its floor. Raise the rate a notch, and see who is thrown out.",
        "linear",
        _unit,
        x=2 + 1.5 * _x,
        y=1.5 * (2 + 1.5 * _x) - 2 + 0.3 * _noise,
        start=(0.6, 3.4),
        learning_rate=0.15,
    ),
    "bowl": Landscape(
        "Bowl",
        "ŷ = w₁x + w₂",
        "The valley's data with its input standardised. Now downhill points straight at the "
        "minimum, and plain SGD is hard to beat. Lower the batch size to see its noise.",
        "linear",
        _unit,
        x=_x / _x.std(),
        y=1.5 * (2 + 1.5 * _x) - 2 + 0.3 * _noise,
        start=(-3.0, -2.5),
        learning_rate=0.15,
    ),
    "plateau": Landscape(
        "Plateau",
        "ŷ = tanh(w₁x + w₂)",
        "A saturated unit has almost no slope, so SGD hardly moves. RMSprop and Adam divide by "
        "the gradient's usual size, and cross flat ground as fast as any other.",
        "tanh",
        _unit,
        x=_x,
        y=np.tanh(1.5 * _x - 0.5) + 0.1 * _noise,
        start=(-0.5, 3.4),
        learning_rate=0.1,
    ),
    "minima": Landscape(
        "Two minima",
        "ŷ = tanh(x + w₁) + 0.6 tanh(x + w₂)",
        "Two hidden units, a tall one and a short one, must each find their step in the data. "
        "The wrong way round is a minimum too, but a higher one. Drag the start across the ridge.",
        "tanh",
        lambda phi, w1, w2, x: phi(x + w1) + 0.6 * phi(x + w2),
        x=5 * _x,
        y=np.tanh(5 * _x + 2) + 0.6 * np.tanh(5 * _x - 2.5) + 0.08 * _noise,
        start=(-3.5, -2.8),
        learning_rate=0.3,
    ),
    "saddle": Landscape(
        "Saddle",
        "ŷ = w₂ tanh(w₁x)",
        "Changing the sign of both weights changes nothing, so there are two equal minima. Between "
        "them is a saddle with no slope at all: start at 0, 0 and nobody moves.",
        "tanh",
        lambda phi, w1, w2, x: w2 * phi(w1 * x),
        x=2 * _x,
        y=2 * np.tanh(1.2 * 2 * _x) + 0.2 * _noise,
        start=(-2.0, 2.2),
        learning_rate=0.05,
    ),
}


def shuffled_batches(batch_size: int, steps: int, seed: int) -> np.ndarray:
    """Whether each step learns from each row, [steps, ROWS]. Every epoch has a new order."""
    epoch, batch = np.divmod(np.arange(steps), -(-ROWS // batch_size))
    rng = np.random.default_rng(seed)
    places = rng.permuted(np.tile(np.arange(ROWS), (epoch[-1] + 1, 1)), axis=1)
    return places[epoch] // batch_size == batch[:, None]
