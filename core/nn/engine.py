"""Training as a pure function: `advance` turns one checkpoint into the next."""

import math
import time

import numpy as np

from core.data.dataset import Dataset
from core.nn.compiled import compiled_for
from core.nn.network import first_weights
from core.plan import Plan
from core.recipe import Recipe
from core.runs.records import Checkpoint, History, Point, Score, Snapshot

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
    if work.step == until and not work.exploded and not work.best:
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
        start = checkpoint or Checkpoint(self.first_weights(len(plan.split.train)))
        self.net.load(start.weights, start.slots)
        self.origin = start.origin or self.net.samples()
        self.step, self.tally, self.exploded = start.step, np.array(start.tally), start.exploded
        self.best, self.score = start.best, start.score
        self.points: list[Point] = []
        self.scores: list[Score] = []
        self.snapshots: list[Snapshot] = []
        self.first = not start.origin
        self.sample = np.linspace(0, len(plan.split.train) - 1, SAMPLE_ROWS).astype(int)
        self.earlier_seconds, self.started = start.seconds, time.perf_counter()
        if self.first:
            self.take_snapshot()
            if self.recipe.early_stopping:
                self.keep_start()

    @property
    def epoch(self) -> float:
        return self.step / self.plan.epoch_steps

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + time.perf_counter() - self.started

    def first_weights(self, rows: int) -> list[np.ndarray]:
        return first_weights(self.net.model, self.recipe, self.data, rows)

    def keep_start(self) -> None:
        """Make the start the best so far.

        A shortcut's line is judged on validation rows that it has not seen. The copy that is kept
        is then fitted to those too, so that keeping the start is exactly linear regression.
        """
        model, score = self.net.model, self.measure()
        start = model.get_weights()
        if self.recipe.shortcut:
            model.set_weights(self.first_weights(self.data.train_rows))
            loss, metric = self.means(self.sums(self.plan.split.test))
            score = score._replace(test_loss=loss, test_metric=metric)
        self.keep(score)
        model.set_weights(start)

    def train(self, until: int) -> None:
        """Train to the end of the current stretch, or to `until` if that comes first."""
        plan, start = self.plan, self.step
        stop = min(plan.stretch_end(start), until)
        rows, counts = plan.batches(start, stop)
        rates = plan.learning_rates(start + np.arange(plan.stretch))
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
        if stop == plan.stretch_end(start) and plan.wants_snapshot(stop):
            self.take_snapshot()
        if stop % plan.epoch_steps == 0:
            self.keep(self.measure())
            self.tally[:] = 0

    def measure(self) -> Score:
        split = self.plan.split
        score = Score(self.epoch, self.seconds, None, None, *self.means(self.sums(split.test)))
        if self.tally[2]:
            loss, metric = self.means(self.tally)
            score = score._replace(train_loss=loss, train_metric=metric)
        if split.validation:
            loss, metric = self.means(self.sums(split.validation))
            score = score._replace(validation_loss=loss, validation_metric=metric)
        return score

    def sums(self, rows: range) -> np.ndarray:
        """The total loss and metric of `rows`, and their number."""
        block = Plan.scoring_rows(self.recipe, self.plan.shape)
        x, y = self.data.x[rows.start : rows.stop], self.data.y[rows.start : rows.stop]
        total = np.zeros(2)
        for start in range(0, len(rows), block):
            total += self.net.score(x[start : start + block], y[start : start + block]).numpy()
        return np.append(total, len(rows))

    def means(self, sums: np.ndarray) -> tuple[float, float]:
        loss, metric = (sums[:2] / sums[2]).tolist()
        return loss, metric if self.data.classes else math.sqrt(metric) * self.data.target_scale

    def keep(self, score: Score) -> None:
        """Record an epoch's score. With early stopping it is the run's only if it is the best."""
        if not math.isfinite(score.test_loss):
            self.exploded = True
            return
        self.scores.append(score)
        if not self.recipe.early_stopping:
            self.score = score
        elif self.score is None or self.improves(score, self.score):
            self.score, self.best = score, self.net.model.get_weights()

    def improves(self, score: Score, best: Score) -> bool:
        # Few validation rows can favour an epoch by luck, so the start, which may be a
        # least-squares line, is given up only for a gain larger than luck would explain.
        luck = min(0.3, 8 / len(self.plan.split.validation)) if best.epoch == 0 else 0
        return (score.validation_loss or 0) < (best.validation_loss or 0) * (1 - luck)

    def settle(self) -> None:
        if self.score is None or self.score.epoch != self.epoch:
            score = self.measure()
            self.exploded = not math.isfinite(score.test_loss)
            self.score = self.score if self.exploded else score

    def take_snapshot(self) -> None:
        figures = self.net.inspect(self.data.x[self.sample], self.data.y[self.sample])
        changes = zip(self.net.samples(), self.origin, strict=True)
        moved = [float(np.sqrt(np.square(now - then, dtype=float).mean())) for now, then in changes]
        plain = {name: values.numpy().tolist() for name, values in figures.items()}
        self.snapshots.append(Snapshot(self.epoch, moved=moved, **plain))

    def finish(self) -> tuple[Checkpoint, History]:
        loss, metric, rows = self.tally.tolist()
        checkpoint = Checkpoint(
            weights=self.net.model.get_weights(),
            slots=[slot.numpy() for slot in self.net.slots],
            origin=self.origin,
            best=self.best,
            step=self.step,
            seconds=self.seconds,
            tally=(loss, metric, rows),
            score=self.score,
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
