"""Training as a pure function: `advance` turns one checkpoint into the next."""

import math
import time
from contextlib import nullcontext

import numpy as np
import tensorflow as tf

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.nn import processor
from core.nn.compiled import compiled_for
from core.nn.measuring import Measurements
from core.nn.model import first_weights
from core.nn.products import uses_bfloat16
from core.nn.statistics import weight_samples
from core.recipe import Recipe
from core.records import Checkpoint, History, Point, WeightsNeeded

ALIGNMENT = 64  # bytes


def advance(
    recipe: Recipe,
    data: Dataset,
    checkpoint: Checkpoint | None = None,
    until: int | None = None,
    seconds: float = math.inf,
    prompt: bool = False,
    measure: bool = True,
) -> tuple[Checkpoint, History]:
    """Train up to step `until` (the end, by default), or until about `seconds` have passed.

    Returns the new checkpoint and what was measured on the way. Arriving at `until` always
    brings the checkpoint's score up to date, so asking for no steps only measures. Without
    `measure` it only trains, as a replay does. If `prompt`, it returns early with a rare score.
    """
    plan = Plan.of(recipe, data)
    work = _Slice(plan, plan.taught(data), checkpoint, measure)
    until = work.plan.steps if until is None else min(until, work.plan.steps)
    while work.step < until and not work.exploded and work.measured.overflow is None:
        work.train(until)
        if work.is_due(seconds, prompt):
            break
    if work.step == until and not work.exploded:
        work.measured.later(work.measured.between_epochs, work.epoch, work.seconds, work.tally)
    return work.finish()


def prepare(recipe: Recipe, data: Dataset) -> None:
    """Compile all that a run of this recipe will call."""
    compiled_for(*Plan.of(recipe, data).structure)


def _rows_as_tensor(table: np.ndarray, rows: np.ndarray) -> tf.Tensor:
    """`tf.constant(table[rows])` in one copy, not three: TensorFlow adopts aligned memory."""
    size = rows.size * table[0].nbytes
    room = np.empty(size + ALIGNMENT, np.uint8)
    chosen = room[-room.ctypes.data % ALIGNMENT :][:size].view(table.dtype).reshape(*rows.shape, -1)
    table.take(rows, axis=0, out=chosen, mode="clip")  # any other mode copies again
    return tf.experimental.dlpack.from_dlpack(chosen.__dlpack__())


class _Slice:
    """The working state of one call of `advance`."""

    def __init__(
        self, plan: Plan, data: Dataset, checkpoint: Checkpoint | None, measure: bool
    ) -> None:
        self.plan, self.data, self.recipe = plan, data, plan.recipe
        self.net = compiled_for(*plan.structure)
        start = checkpoint or Checkpoint(
            first_weights(self.net.model, self.recipe, data, len(plan.split.train))
        )
        held, self.net.holds = self.net.holds, ""
        if held != start.id:
            if not start.weights:
                raise WeightsNeeded
            self.net.load(start.weights, start.slots)
        self.step, self.tally, self.exploded = start.step, np.array(start.tally), start.exploded
        self.points: list[Point] = []
        self.measured, self.first = (
            Measurements(self.net, plan, data, start, measure),
            not start.origin,
        )
        self.earlier_seconds, self.started = start.seconds, time.perf_counter()
        if self.first:
            self.measured.later(self.measured.start)

    @property
    def epoch(self) -> float:
        return self.step / self.plan.epoch_steps

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + time.perf_counter() - self.started

    def is_due(self, seconds: float, prompt: bool) -> bool:
        """Whether a slice of about so many seconds should end now."""
        if prompt and self.measured.scores and self.seconds > seconds * self.epoch:
            return True  # an epoch outlasts a slice, so its score is news
        if self.measured.busy:
            seconds *= 2  # rather than wait for a measurement, train on for a little
        return time.perf_counter() - self.started >= seconds

    def train(self, until: int) -> None:
        """Train to the end of the current chunk, or to `until` if that comes first."""
        plan, start = self.plan, self.step
        stop = min(plan.chunk_end(start), until)
        rows, counts = plan.batches(start, stop)
        rates = plan.learning_rates(start + np.arange(plan.chunk_steps))
        key = np.array([self.recipe.seed, start], np.int32)
        x, y = _rows_as_tensor(self.data.x, rows), self.data.y.take(rows)

        def take(counts: np.ndarray) -> np.ndarray:
            with nullcontext() if plan.has_large_steps else processor.one_thread():
                return self.net.train(x, y, counts, rates, key).numpy()[: stop - start]

        # The step before a snapshot is taken apart, to see how far one step moves the weights.
        looks = self.measured.wanted and stop == plan.chunk_end(start) and plan.wants_snapshot(stop)
        apart = looks & (np.arange(len(counts)) == stop - start - 1)
        results = take(counts * ~apart).astype(float)
        if looks:
            before = weight_samples(self.net.model)
            results += take(counts * apart)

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
        if looks:
            self.measured.later(self.measured.snapshot, self.epoch, before)
        if stop % plan.epoch_steps == 0:
            if plan.wants_score(stop // plan.epoch_steps):
                score = self.measured.end_of_epoch
                self.measured.later(score, self.epoch, self.seconds, self.tally)
            self.tally = np.zeros(3)

    def finish(self) -> tuple[Checkpoint, History]:
        weights, slots = self.net.model.get_weights(), [slot.numpy() for slot in self.net.slots]
        (measured := self.measured).wait()
        if measured.overflow is not None:  # the steps taken since then do not count
            self.step, self.exploded = round(measured.overflow * self.plan.epoch_steps), True
        loss, metric, rows = self.tally.tolist()
        checkpoint = Checkpoint(
            weights,
            slots,
            measured.origin,
            measured.best.weights,
            self.step,
            self.seconds,
            (loss, metric, rows),
            measured.best.score,
            self.exploded,
            uses_bfloat16(self.net.model),
        )
        self.net.holds, input_sizes = checkpoint.id, ()
        if self.first and not self.plan.shape.pixels:
            squares = np.square(self.data.x[measured.sample], dtype=float)
            input_sizes = tuple(np.sqrt(squares.mean(axis=0)).tolist())
        history = History(
            tuple(self.points),
            tuple(measured.scores),
            tuple(measured.snapshots),
            input_sizes,
            self.data.guess_error,
        )
        return checkpoint, history.until(self.epoch)
