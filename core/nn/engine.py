"""Training as a pure function: `advance` turns one checkpoint into the next."""

import math
import time

import numpy as np

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.nn.compiled import compiled_for
from core.nn.early_stopping import EarlyStopping
from core.nn.model import first_weights
from core.nn.statistics import weight_samples
from core.recipe import Recipe
from core.records import Checkpoint, History, Point, Score, Snapshot

SAMPLE_ROWS = 256  # the rows behind a snapshot


def advance(
    recipe: Recipe,
    data: Dataset,
    checkpoint: Checkpoint | None = None,
    until: int | None = None,
    seconds: float = math.inf,
) -> tuple[Checkpoint, History]:
    """Train up to step `until` (the end, by default), or until about `seconds` have passed.

    Returns the new checkpoint and what was measured on the way. Arriving at `until` always
    brings the checkpoint's score up to date, so asking for no steps only measures.
    """
    work = _Slice(Plan.of(recipe, data), data, checkpoint)
    until = work.plan.steps if until is None else min(until, work.plan.steps)
    while work.step < until and not work.exploded:
        work.train(until)
        if time.perf_counter() - work.started >= seconds:
            break
    if work.step == until and not work.exploded and not work.best.weights:
        work.settle()
    return work.finish()


def prepare(recipe: Recipe, data: Dataset) -> None:
    """Compile all that a run of this recipe will call."""
    compiled_for(*Plan.of(recipe, data).structure)


class _Slice:
    """The working state of one call of `advance`."""

    def __init__(self, plan: Plan, data: Dataset, checkpoint: Checkpoint | None) -> None:
        self.plan, self.data, self.recipe = plan, data, plan.recipe
        self.net = compiled_for(*plan.structure)
        start = checkpoint or Checkpoint(
            first_weights(self.net.model, self.recipe, data, len(plan.split.train))
        )
        self.net.load(start.weights, start.slots)
        self.origin = start.origin or weight_samples(self.net.model)
        self.step, self.tally, self.exploded = start.step, np.array(start.tally), start.exploded
        self.best = EarlyStopping(self.recipe, data, self.net.model, self.net.scorer)
        self.best.weights, self.best.score = start.best, start.score
        self.points: list[Point] = []
        self.scores: list[Score] = []
        self.snapshots: list[Snapshot] = []
        self.first = not start.origin
        self.sample = np.linspace(0, len(plan.split.train) - 1, SAMPLE_ROWS).astype(int)
        self.earlier_seconds, self.started = start.seconds, time.perf_counter()
        if self.first:
            self.take_snapshot()
            if score := self.best.start():
                self.record(score)

    @property
    def epoch(self) -> float:
        return self.step / self.plan.epoch_steps

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + time.perf_counter() - self.started

    def train(self, until: int) -> None:
        """Train to the end of the current chunk, or to `until` if that comes first."""
        plan, start = self.plan, self.step
        stop = min(plan.chunk_end(start), until)
        rows, counts = plan.batches(start, stop)
        rates = plan.learning_rates(start + np.arange(plan.chunk_steps))
        key = np.array([self.recipe.seed, start], np.int32)
        x, y = self.data.x.take(rows, axis=0), self.data.y.take(rows)
        results = self.net.train(x, y, counts, rates, key).numpy()[: stop - start].astype(float)

        if not np.isfinite(results).all():
            # Keep every step up to the overflow: those show how it came about.
            for loss in results[: np.isfinite(results).all(axis=1).argmin(), 0]:
                self.step += 1
                self.points.append(Point(self.epoch, float(loss)))
            self.exploded = True
            return

        self.step = stop
        sums = np.append(counts[: stop - start] @ results, counts.sum())
        self.tally += sums
        self.points.append(Point(self.epoch, float(sums[0] / sums[2])))
        if stop == plan.chunk_end(start) and plan.wants_snapshot(stop):
            self.take_snapshot()
        if stop % plan.epoch_steps == 0:
            self.best.offer(score := self.measure())
            self.record(score)
            self.tally[:] = 0

    def measure(self) -> Score:
        score = self.net.scorer.score(self.data, self.recipe.held_out, self.epoch)
        if self.tally[2]:
            loss, mean = (self.tally[:2] / self.tally[2]).tolist()
            metric = self.data.task.metric(mean, self.data.target_scale)
            score = score._replace(train_loss=loss, train_metric=metric)
        return score._replace(seconds=self.seconds)

    def record(self, score: Score) -> None:
        self.exploded = not math.isfinite(score.test_loss)
        if not self.exploded:
            self.scores.append(score)

    def settle(self) -> None:
        if self.best.score is None or self.best.score.epoch != self.epoch:
            score = self.measure()
            self.exploded = not math.isfinite(score.test_loss)
            self.best.score = self.best.score if self.exploded else score

    def take_snapshot(self) -> None:
        figures = self.net.statistics(self.data.x[self.sample], self.data.y[self.sample])
        changes = zip(weight_samples(self.net.model), self.origin, strict=True)
        moved = [float(np.sqrt(np.square(now - then, dtype=float).mean())) for now, then in changes]
        plain = {name: values.numpy().tolist() for name, values in figures.items()}
        self.snapshots.append(Snapshot(self.epoch, moved=moved, **plain))

    def finish(self) -> tuple[Checkpoint, History]:
        loss, metric, rows = self.tally.tolist()
        checkpoint = Checkpoint(
            weights=self.net.model.get_weights(),
            slots=[slot.numpy() for slot in self.net.slots],
            origin=self.origin,
            best=self.best.weights,
            step=self.step,
            seconds=self.seconds,
            tally=(loss, metric, rows),
            score=self.best.score,
            exploded=self.exploded,
        )
        input_sizes = ()
        if self.first and not self.plan.shape.pixels:
            squares = np.square(self.data.x[self.sample], dtype=float)
            input_sizes = tuple(np.sqrt(squares.mean(axis=0)).tolist())
        return checkpoint, History(
            tuple(self.points),
            tuple(self.scores),
            tuple(self.snapshots),
            input_sizes,
            self.data.guess_error,
        )
