"""What training and probing leave behind. All of it is plain numbers and arrays."""

import copy
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.data.dataset import Shape
from core.recipe import Recipe


class Point(NamedTuple):
    """The mean training loss of the steps since the last point."""

    epoch: float
    loss: float


class Score(NamedTuple):
    """How well the network does. A metric is accuracy, or RMSE in the target's own units.

    The training figures are averages over the epoch's steps, as they were taken.
    """

    epoch: float
    seconds: float
    train_loss: float | None
    train_metric: float | None
    test_loss: float
    test_metric: float
    validation_loss: float | None = None
    validation_metric: float | None = None


class Snapshot(NamedTuple):
    """The inside of the network on a fixed sample of training rows. Sizes are root mean squares."""

    epoch: float
    loss: float
    # One entry for each dense layer, the output layer last:
    gradient: list[float]  # the size of the loss's gradient for the weights
    activation: list[float]  # the size of the layer's output
    weight: list[float]
    moved: list[float]  # the size of the weights' change since the start
    # One entry for each hidden layer:
    stuck: list[float]  # the share of units that are dead, or of outputs that are saturated
    variety: list[float]  # how much the units differ: 0 if all compute the same
    # The size of the latest step's change over that of the weights, for each dense layer:
    update: Sequence[float] = []  # a list, as the store gives it back


@dataclass(frozen=True)
class History:
    """Measurements in the order that they were made. Those of two slices add up."""

    points: tuple[Point, ...] = ()
    scores: tuple[Score, ...] = ()  # after each epoch, or each few: see `Plan.wants_score`
    snapshots: tuple[Snapshot, ...] = ()
    input_sizes: tuple[float, ...] = ()  # each feature's size as the network gets it
    guess_error: float = 0.0  # see `Dataset.guess_error`

    def __add__(self, later: "History") -> "History":
        return History(
            self.points + later.points,
            self.scores + later.scores,
            self.snapshots + later.snapshots,
            self.input_sizes or later.input_sizes,
            self.guess_error or later.guess_error,
        )

    def until(self, epoch: float) -> "History":
        return replace(
            self,
            points=tuple(point for point in self.points if point.epoch <= epoch),
            scores=tuple(score for score in self.scores if score.epoch <= epoch),
            snapshots=tuple(inside for inside in self.snapshots if inside.epoch <= epoch),
        )

    def series(self, field: str, by: str = "epoch", factor: float = 1) -> list[tuple[float, float]]:
        """One field of the scores against another, wherever it was measured."""
        pairs = ((getattr(score, by), getattr(score, field)) for score in self.scores)
        return [(x, factor * y) for x, y in pairs if y is not None]


class WeightsNeeded(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that is needed to carry on exactly where a run left off."""

    weights: list[np.ndarray]
    slots: list[np.ndarray] = field(default_factory=list)  # the optimiser's memory
    origin: list[np.ndarray] = field(default_factory=list)  # a sample of each layer's first weights
    best: list[np.ndarray] = field(default_factory=list)  # the weights kept by early stopping
    step: int = 0
    seconds: float = 0.0
    tally: tuple[float, float, float] = (0.0, 0.0, 0.0)  # this epoch's loss, metric and rows so far
    score: Score | None = None  # the latest score of `result`
    exploded: bool = False
    bfloat16: bool = False  # whether the latest steps multiplied in it
    id: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)  # not stored

    @property
    def result(self) -> list[np.ndarray]:
        """The weights that the run answers with."""
        return self.best or self.weights

    def without_state(self) -> "Checkpoint":
        """For a worker that still holds the weights and slots. If not, it raises WeightsNeeded."""
        light = copy.copy(self)
        vars(light).update(weights=[], slots=[])
        return light

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.weights + self.slots + self.best)


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network, ready to be asked questions."""

    key: str  # its name in a worker's cache: other weights need another key
    recipe: Recipe
    shape: Shape
    weights: list[np.ndarray]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.weights)


@dataclass(frozen=True, eq=False)
class Reading:
    """What a network makes of one drawn digit."""

    digit: int
    probabilities: np.ndarray  # [10]
    units: list[np.ndarray]  # each hidden layer's outputs
    evidence: np.ndarray  # [28, 28]: ink times its gradient; positive speaks for the digit


@dataclass(frozen=True, eq=False)
class Tuned:
    """A fine-tuned copy of a network, with accuracies before and after."""

    network: Network
    samples: tuple[float, float]
    mnist: tuple[float, float]
