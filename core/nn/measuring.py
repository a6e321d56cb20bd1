"""Scores and snapshots, taken on a copy of the weights while training goes on."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.nn.compiled import Compiled
from core.nn.early_stopping import EarlyStopping
from core.nn.statistics import weight_samples
from core.records import Checkpoint, Score, Snapshot

SAMPLE_ROWS = 256  # the rows behind a snapshot
MOST_WAITING = 3  # copies of the weights

_background = ThreadPoolExecutor(1, "measuring")


class Measurements:
    """Those of one slice. They are made in order, and are complete after `wait`."""

    def __init__(
        self, net: Compiled, plan: Plan, data: Dataset, start: Checkpoint, wanted: bool
    ) -> None:
        self.net, self.plan, self.data, self.wanted = net, plan, data, wanted
        self.origin = start.origin or weight_samples(net.model)
        self.sample = np.linspace(0, len(plan.split.train) - 1, SAMPLE_ROWS).astype(int)
        self.best = EarlyStopping(plan.recipe, data, net.copy, net.scorer)
        self.best.weights, self.best.score = start.best, start.score
        self.scores: list[Score] = []
        self.snapshots: list[Snapshot] = []
        self.overflow: float | None = None  # the epoch at which the test loss did
        self._jobs: list[Future[None]] = []

    @property
    def busy(self) -> bool:
        return bool(self._jobs) and not self._jobs[-1].done()

    def later(self, measure: Callable[..., None], *arguments: object) -> None:
        """Call one of the methods below in the background, on the weights as they are now."""
        if not self.wanted:
            return
        # These keep their values: TensorFlow copies a variable that is held before changing it.
        weights = [weight.value.value() for weight in self.net.model.weights]

        def job() -> None:
            if self.overflow is None:
                for variable, value in zip(self.net.copy.weights, weights, strict=True):
                    variable.value.assign(value, read_value=False)
                measure(*arguments)

        self._jobs.append(_background.submit(job))
        while len(self._jobs) > MOST_WAITING:
            self._jobs.pop(0).result()

    def wait(self) -> None:
        while self._jobs:
            self._jobs.pop(0).result()

    def start(self) -> None:
        self.snapshot(0.0)
        if (score := self.best.start()) and self._is_finite(score):
            self.scores.append(score)

    def snapshot(self, epoch: float, before: list[np.ndarray] | None = None) -> None:
        """`before` is the sample of the weights as they were one step ago."""
        figures = self.net.statistics(self.data.x[self.sample], self.data.y[self.sample])
        plain = {name: values.numpy().tolist() for name, values in figures.items()}
        now = weight_samples(self.net.copy)
        plain["moved"] = [_size(a - b) for a, b in zip(now, self.origin, strict=True)]
        if before:
            pairs = zip(now, before, strict=True)
            plain["update"] = [_size(a - b) / (_size(a) or 1) for a, b in pairs]
        self.snapshots.append(Snapshot(epoch, **plain))

    def end_of_epoch(self, epoch: float, seconds: float, tally: np.ndarray) -> None:
        if self._is_finite(score := self._score(epoch, seconds, tally)):
            self.best.offer(score)
            self.scores.append(score)

    def between_epochs(self, epoch: float, seconds: float, tally: np.ndarray) -> None:
        """Bring the run's score up to date, unless it is that of weights kept by early stopping."""
        stale = not self.best.weights and not (self.best.score and self.best.score.epoch == epoch)
        if stale and self._is_finite(score := self._score(epoch, seconds, tally)):
            self.best.score = score

    def _score(self, epoch: float, seconds: float, tally: np.ndarray) -> Score:
        score = self.net.scorer.score(self.data, self.plan.recipe.held_out, epoch)
        if tally[2]:
            loss, mean = (tally[:2] / tally[2]).tolist()
            metric = self.data.task.metric(mean, self.data.target_scale)
            score = score._replace(train_loss=loss, train_metric=metric)
        return score._replace(seconds=seconds)

    def _is_finite(self, score: Score) -> bool:
        if not math.isfinite(score.test_loss):
            self.overflow = score.epoch
        return self.overflow is None


def _size(values: np.ndarray) -> float:
    return float(np.sqrt(np.square(values, dtype=float).mean()))
