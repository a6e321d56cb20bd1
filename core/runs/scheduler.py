"""Keeps the workers busy with slices of runs, and shares them fairly among visitors."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from threading import Condition, Thread

from core.data.dataset import Dataset
from core.errors import Refusal, logged
from core.plan import Plan
from core.recipe import Recipe
from core.runs import state
from core.runs.lanes import Lane, lane_for
from core.runs.records import Checkpoint, History
from core.runs.run import Run, Status
from core.runs.workers import ShuttingDown, Worker

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.25
SLICE_SECONDS_PER_BYTE = 3e-8  # a large checkpoint takes long to send, so its slices are longer
LARGE_PARAMETERS = 2_000_000  # such a network waits for its own worker, so only one has to hold it
SAVE_SECONDS = 10.0
CLOSING_SECONDS = 10.0


@dataclass(eq=False)
class Job:
    """A run that is being worked on."""

    run: Run
    data: Dataset
    pace: float = 0.0  # the fewest seconds that a round may take, so that people can watch
    owed: int | None = None  # steps to take though paused; with 0, only the score is updated
    busy: bool = False
    last_turn: float = 0.0
    last_saved: float = field(default_factory=time.monotonic)
    speed: float = 0.0  # steps a second, waiting included

    @property
    def plan(self) -> Plan:
        return Plan.of(self.run.recipe, self.data)

    @cached_property
    def structure(self) -> Hashable:
        return self.plan.structure

    @property
    def wanted(self) -> bool:
        if self.owed is None:
            return self.run.status is Status.TRAINING
        return self.run.status in state.UNDER_WAY


class Scheduler:
    """One thread for each worker takes the most deserving job, and has it advanced by a slice."""

    def __init__(
        self,
        workers: list[Worker],
        save: Callable[[Run], None],
        warm_up: Callable[[], tuple[Recipe, Dataset]],
    ) -> None:
        self.lanes = [Lane(worker) for worker in workers]
        self.changed = Condition()  # guards everything below, and the runs' progress
        self.jobs: dict[str, Job] = {}
        self._save, self._warm_up = save, warm_up
        self._served: dict[str, float] = {}  # seconds of work done for each visitor with a job
        self._hint: tuple[Recipe, Dataset] | None = None  # what to compile in idle time
        self._latest: Hashable = None  # the structure that is likeliest to be trained next
        self._closed = False
        self._threads = [Thread(target=self._drive, args=(it,), daemon=True) for it in self.lanes]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> None:
        with self.changed:
            # A newcomer starts level with the others, and cannot bank the time spent away.
            self._served.setdefault(job.run.visitor, min(self._served.values(), default=0.0))
            self.jobs[job.run.id] = job
            self._hint, self._latest = None, job.structure
            self.changed.notify_all()

    def withdraw(self, job: Job) -> None:
        """Let go of a job that no worker is busy with."""
        with self.changed:
            del self.jobs[job.run.id]
            if all(other.run.visitor != job.run.visitor for other in self.jobs.values()):
                del self._served[job.run.visitor]
            self.changed.notify_all()

    def prepare(self, recipe: Recipe, data: Dataset) -> None:
        """Compile a recipe that may be trained soon, if no worker has anything else to do."""
        with self.changed:
            if not self.jobs:
                self._hint, self._latest = (recipe, data), Plan.of(recipe, data).structure
                self.changed.notify_all()

    @contextmanager
    def borrowed(self, structure: Hashable = None) -> Iterator[Worker]:
        """A worker for a slow call, which will compile `structure`. Slices go to the others."""
        with self.changed:
            lane = max(self.lanes, key=lambda it: (it.warm, structure in it.compiled, it.idle))
            lane.errands += 1
            lane.compiled |= {structure} - {None}
        try:
            yield lane.worker
        finally:
            with self.changed:
                lane.errands -= 1
                self.changed.notify_all()

    def crowd(self) -> int:
        """How many visitors have work in hand."""
        return len(self._served)

    def ahead_of(self, job: Job) -> int:
        """How many other visitors' runs still wait for their first turn before this one."""
        with self.changed:
            return sum(
                not other.last_turn and other.run.created < job.run.created and not other.run.sweep
                for other in self.jobs.values()
            )

    def close(self) -> None:
        self._interrupt()
        for lane in self.lanes:
            lane.worker.close()
        for thread in self._threads:  # slices under way still land, and are saved
            thread.join(CLOSING_SECONDS)

    def _interrupt(self) -> None:
        """Start no more slices, and save every run as paused."""
        with self.changed:
            self._closed = True
            jobs = list(self.jobs.values())
            for job in jobs:
                state.apply(job.run, state.Event.PAUSE, "The server shut down during this run.")
                job.owed = None
                if not job.busy:
                    self.withdraw(job)
            self.changed.notify_all()
        for job in jobs:
            self._save(job.run)

    def _drive(self, lane: Lane) -> None:
        self._start(lane)
        while True:
            with self.changed:
                lane.waiting = True
                while not self._closed and (task := self._next(lane)) is None:
                    self.changed.wait(0.02 if self.jobs else None)
                lane.waiting = False
                self.changed.notify_all()
            if self._closed or task is None:
                return
            task()

    def _start(self, lane: Lane) -> None:
        """Give a lane a new worker, ready for the default recipe."""
        with logged("Replacing a worker"):
            lane.worker.restart()
        recipe, data = self._warm_up()
        self._compile(lane, recipe, data)
        with self.changed:
            lane.compiled, lane.warm = {Plan.of(recipe, data).structure}, True
            self.changed.notify_all()

    def _next(self, lane: Lane) -> Callable[[], None] | None:
        """What an idle lane should do now, if anything."""
        if lane.errands:
            return None
        jobs, now = self.jobs.values(), time.monotonic()
        demand = Counter(job.structure for job in jobs)
        # Workers are replaced one at a time, so that training goes on.
        if lane.is_worn({*demand, self._latest}) and all(other.warm for other in self.lanes):
            lane.compiled, lane.warm = set(), False
            return partial(self._start, lane)
        ready = [job for job in jobs if not job.busy and job.last_turn <= now]
        for job in sorted(ready, key=self._priority):
            large = job.plan.parameters > LARGE_PARAMETERS
            if lane is lane_for(job.structure, self.lanes, demand, large):
                job.busy = True
                lane.compiled.add(job.structure)
                return partial(self._advance, lane, job)
        if self._hint and lane is lane_for(self._latest, self.lanes, demand, large=False):
            hint, self._hint = self._hint, None
            if self._latest not in lane.compiled:
                lane.compiled.add(self._latest)
                return partial(self._compile, lane, *hint)
        return None

    def _priority(self, job: Job) -> tuple[float, ...]:
        """First points first; then the visitor served least; then, of theirs, runs before cells."""
        run = job.run
        waiting = not job.last_turn and not run.sweep
        turn = run.created if run.sweep or waiting else job.last_turn
        return not waiting, 0 if waiting else self._served[run.visitor], bool(run.sweep), turn

    def _compile(self, lane: Lane, recipe: Recipe, data: Dataset) -> None:
        with logged(f"Compiling {recipe}"), suppress(ShuttingDown):
            lane.worker.call("core.nn.engine:prepare", recipe, data)

    def _advance(self, lane: Lane, job: Job) -> None:
        run, started = job.run, time.monotonic()
        with self.changed:
            plan, owed = job.plan, job.owed
            until, seconds = self._slice(job, plan)
        try:
            checkpoint, measured = lane.worker.call(
                "core.nn.engine:advance", plan.recipe, job.data, run.checkpoint, until, seconds
            )
        except ShuttingDown:
            self._interrupt()
        except Exception as error:
            log.exception("Run %s failed at step %d: %s", run.id, run.step, run.recipe)
            message = str(error) if isinstance(error, Refusal) else "A worker hit an error."
            with self.changed:
                state.apply(run, state.Event.FAIL, message)
        else:
            with self.changed:
                self._record(job, checkpoint, measured, owed, started)
        if not job.wanted or time.monotonic() - job.last_saved > SAVE_SECONDS:
            with logged("Saving a run"):
                self._save(run)  # before the job is let go, so that what looks finished is stored
            job.last_saved = time.monotonic()
        with self.changed:
            job.busy = False
            self._served[run.visitor] += time.monotonic() - started
            if not job.wanted:
                self.withdraw(job)
            lane.waiting = True  # so that no other lane takes over a run that is warm here
            self.changed.notify_all()

    def _slice(self, job: Job, plan: Plan) -> tuple[int, float]:
        """The step at which the job's next slice must end, and the time that it may take."""
        run = job.run
        if job.owed is not None:
            return run.step + job.owed, math.inf
        if job.pace:  # a tenth of a second's worth, in whole epochs
            epochs = math.ceil(run.recipe.epochs / job.pace / 10)
            return (run.step // plan.epoch_steps + epochs) * plan.epoch_steps, SLICE_SECONDS
        if run.checkpoint is None:  # a first point as soon as can be
            return plan.steps, SLICE_SECONDS * 4 if run.sweep else 0.0
        return plan.steps, SLICE_SECONDS + SLICE_SECONDS_PER_BYTE * run.checkpoint.nbytes

    def _record(
        self, job: Job, checkpoint: Checkpoint, measured: History, owed: int | None, started: float
    ) -> None:
        run, now = job.run, time.monotonic()
        taken = checkpoint.step - run.step
        if job.last_turn and owed is None:
            speed = taken / max(now - job.last_turn, 0.1 if job.pace else 1e-3)
            job.speed = 0.7 * job.speed + 0.3 * speed if job.speed else speed
        job.last_turn = max(now, started + 0.1) if job.pace else now
        if owed is not None and job.owed is not None:
            job.owed = job.owed - owed if job.owed > owed else None
        state.record(run, checkpoint, measured)
