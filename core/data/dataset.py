"""The arrays that the engine trains on."""

import math
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.tasks import Task, task_for

FILES = Path(__file__).parent / "files"


class Shape(NamedTuple):
    """What a network needs to know of its data."""

    features: int
    classes: int  # 0 for a regression
    pixels: bool = False  # bytes from 0 to 255, not numbers ready for use

    @property
    def task(self) -> Task:
        return task_for(self.classes)

    @property
    def picture(self) -> tuple[int, int]:
        """The rows and columns of pixels. Pictures are square."""
        return math.isqrt(self.features), math.isqrt(self.features)


class Par(NamedTuple):
    """The test error that a sound recipe reaches: the share of wrong answers, or the RMSE."""

    error: float | None = None  # unknown for a visitor's table
    with_x1_x2: float | None = None  # for a toy that lacks x₁ or x₂: the error with those two
    no_slack: bool = False  # the default only just suffices, so a fix must give up nothing of it


class Split(NamedTuple):
    train: range
    validation: range
    test: range


def split_rows(rows: int, train_rows: int, held_out: float) -> Split:
    """Rows come in the order train, validation, test. Validation is cut from the training rows."""
    cut = train_rows - (max(1, round(train_rows * held_out)) if held_out else 0)
    return Split(range(cut), range(cut, train_rows), range(train_rows, rows))


@dataclass(frozen=True, eq=False)
class Dataset:
    x: np.ndarray  # [rows, features]: float32, or uint8 pixels
    y: np.ndarray  # [rows]: float32, the class's index or the scaled target
    train_rows: int  # the first rows are for training, the rest for testing
    classes: tuple[str, ...] = ()
    target_scale: float = 1.0  # y * scale + offset is in the target's own units
    target_offset: float = 0.0
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # its name in a worker's cache

    @property
    def shape(self) -> Shape:
        return Shape(self.x.shape[1], len(self.classes), self.x.dtype == np.uint8)

    @property
    def task(self) -> Task:
        return self.shape.task

    @property
    def nbytes(self) -> int:
        return self.x.nbytes + self.y.nbytes

    @property
    def x_train(self) -> np.ndarray:
        return self.x[: self.train_rows]

    @property
    def y_train(self) -> np.ndarray:
        return self.y[: self.train_rows]

    @property
    def x_test(self) -> np.ndarray:
        return self.x[self.train_rows :]

    @property
    def y_test(self) -> np.ndarray:
        return self.y[self.train_rows :]

    def split(self, held_out: float, most: int = 0) -> Split:
        """With `most`, only so many of the training rows are used."""
        split = split_rows(len(self.y), self.train_rows, held_out)
        return split._replace(train=split.train[: most or None])

    def in_units(self, y: np.ndarray) -> np.ndarray:
        return y.astype(np.float64) * self.target_scale + self.target_offset

    @cached_property
    def guess_error(self) -> float:
        """The training error of ignoring the inputs: of the commonest class, or of the mean."""
        return self.task.guess_error(self.in_units(self.y_train))

    def report(self, answers: np.ndarray) -> dict[str, float]:
        """How good answers for the test rows are, in the target's own units."""
        return self.task.report(self.in_units(self.y_test), self.in_units(answers))

    def baseline(self, method: str, seed: int = 0) -> dict[str, float]:
        """The same for one of the task's simpler methods."""
        answers = self.task.baseline(method, self.x_train, self.y_train, self.x_test, seed)
        return self.report(answers)

    def baselines(self, seed: int = 0) -> dict[str, dict[str, float]]:
        return {method: self.baseline(method, seed) for method in self.task.methods}
