"""Keeps the workers busy with slices of runs, and shares them fairly among visitors."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Condition, Lock, Thread

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.errors import Refusal, logged
from core.recipe import Recipe
from core.records import WeightsNeeded
from core.runs import state
from core.runs.calls import engine
from core.runs.placement import WorkerState, choose_worker
from core.runs.queue import Job, Progress, check_capacity
from core.runs.run import Run, Status
from core.runs.sharing import SharedSlices, Slice
from core.runs.state import Event
from core.runs.workers import ShuttingDown, Worker

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.25
SLICE_SECONDS_PER_BYTE = 3e-8  # a large checkpoint takes long to send, so its slices are longer
LARGE_PARAMETERS = 2_000_000  # such a network waits for its own worker, so only one has to hold it
FOLLOW_SECONDS = 0.1  # between two shared slices, so that a follower too has a run to watch
CLASS_RUNS = 5  # identical ones, to which a large network gives way
GIVE_WAY_SECONDS = 15.0  # at most, between two of its slices
FEW_WORKERS = 2  # with more, there are cores enough for both
CHARGED_SECONDS = 10.0  # at most, for a turn: a longer one has waited for a lost worker
SAVE_SECONDS = 10.0
CLOSING_SECONDS = 10.0


class Scheduler:
    """One thread for each worker takes the most deserving job, and has it advanced by a slice."""

    def __init__(
        self,
        workers: list[Worker],
        save: Callable[[Run], None],
        shared_bytes: int,
        warm_up: Callable[[], tuple[Recipe, Dataset]],
    ) -> None:
        self.admission = Lock()  # held from checking for room until the job is submitted
        self._pool: list[WorkerState] = []
        self._threads = [Thread(target=self._follow, daemon=True)]
        self._shared = SharedSlices(shared_bytes)
        self._changed = Condition()  # guards everything below, and the runs' progress
        self._jobs: dict[str, Job] = {}
        self._save, self._warm_up = save, warm_up
        self._served: dict[str, float] = {}  # seconds of work done for each visitor with a job
        self._hint: tuple[Recipe, Dataset] | None = None  # what to compile in idle time
        self._latest: Hashable = None  # the structure that is likeliest to be trained next
        self._closed = False
        self._threads[0].start()
        for worker in workers:
            self.add_worker(worker)

    def add_worker(self, worker: Worker) -> None:
        with self._changed:
            self._pool.append(member := WorkerState(worker))
            self._threads.append(Thread(target=self._drive, args=(member,), daemon=True))
            self._threads[-1].start()

    def runs(self) -> list[Run]:
        with self._changed:
            return [job.run for job in self._jobs.values()]

    def progress(self, run: Run) -> Progress | None:
        with self._changed:
            job = self._jobs.get(run.id)
            return job.progress(self._jobs.values()) if job else None

    def is_warm(self) -> bool:
        return all(member.warm for member in self._pool)

    def wait_for(self, condition: Callable[[], object], timeout: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(condition, timeout)

    def check_capacity(self, job: Job) -> None:
        with self._changed:
            if self._closed:
                raise ShuttingDown
            check_capacity(job, self._jobs.values(), self._shared.work, self._follows(job))

    def submit(self, job: Job) -> None:
        with self._changed:
            # A newcomer starts level with the others, and cannot bank the time spent away.
            self._served.setdefault(job.run.visitor, min(self._served.values(), default=0.0))
            self._jobs[job.run.id] = job
            self._hint, self._latest = None, job.structure
            self._changed.notify_all()

    def carry_on(self, job: Job, event: Event) -> None:
        """Resume, extend or step a run."""
        with self.admission, self._changed:
            job = self._jobs.get(job.run.id, job)
            if not state.allows(job.run, event):
                return
            self.check_capacity(job)
            state.apply(job.run, event)
            job.pending_steps = (job.pending_steps or 0) + 1 if event is Event.STEP else None
            self.submit(job)
        if job.run.status is Status.TRAINING:  # so that a crash from now on is known as one
            self._save(job.run)

    def halt(self, run: Run, event: Event, message: str = "") -> None:
        """Pause or stop a run."""
        with self._changed:
            was_training = run.status is Status.TRAINING
            if not state.apply(run, event, message):
                return
            if was_training and (job := self._jobs.get(run.id)):
                if job.busy or run.checkpoint:
                    job.pending_steps = 0  # it is saved once its score is up to date
                    return
                self._withdraw(job)
        self._save(run)

    def withdraw_deleted(self) -> None:
        with self._changed:
            for job in list(self._jobs.values()):
                if not job.wanted and not job.busy:
                    self._withdraw(job)

    def precompile(self, recipe: Recipe, data: Dataset) -> None:
        """Compile a recipe that may be trained soon, if no worker has anything else to do."""
        with self._changed:
            if not self._jobs:
                self._hint, self._latest = (recipe, data), Plan.of(recipe, data).structure
                self._changed.notify_all()

    @contextmanager
    def reserve(self, structure: Hashable) -> Iterator[Worker]:
        """A worker for a slow call, which will compile `structure`. Slices go to the others."""
        with self._changed:
            member = max(self._pool, key=lambda it: (it.warm, structure in it.compiled, it.idle))
            member.reserve()
            member.compiled |= {structure} - {None}
        try:
            yield member.worker
        finally:
            with self._changed:
                member.reservations -= 1
                self._changed.notify_all()

    def close(self) -> None:
        self._interrupt()
        for member in self._pool:
            member.worker.close()
        for thread in self._threads:  # slices under way still land, and are saved
            thread.join(CLOSING_SECONDS)

    def _interrupt(self) -> None:
        """Start no more slices, and save every run as paused."""
        with self._changed:
            self._closed = True
            jobs = list(self._jobs.values())
            for job in jobs:
                state.apply(job.run, Event.PAUSE, "The server shut down during this run.")
                job.pending_steps = None
                if not job.busy:
                    self._withdraw(job)
            self._changed.notify_all()
        for job in jobs:
            self._save(job.run)

    def _withdraw(self, job: Job) -> None:
        """Let go of a job that no worker is busy with."""
        del self._jobs[job.run.id]
        if all(other.run.visitor != job.run.visitor for other in self._jobs.values()):
            del self._served[job.run.visitor]
        self._changed.notify_all()

    def _drive(self, member: WorkerState) -> None:
        self._start(member)
        while True:
            with self._changed:
                member.waiting = True
                while not self._closed and (task := self._next(member)) is None:
                    self._changed.wait(0.02 if self._jobs else None)
                member.waiting = False
                self._changed.notify_all()
            if self._closed or task is None:
                return
            task()

    def _start(self, member: WorkerState) -> None:
        """Start a worker afresh, ready for the default recipe."""
        with logged("Replacing a worker"):
            member.worker.restart()
        recipe, data = self._warm_up()
        self._compile(member, recipe, data)
        with self._changed:
            member.compiled, member.warm = {Plan.of(recipe, data).structure}, True
            self._changed.notify_all()

    def _next(self, member: WorkerState) -> Callable[[], None] | None:
        """What an idle worker should do now, if anything."""
        jobs = self._jobs.values()
        demand = Counter({it: j.structure for j in jobs if (it := self._shared.work(j))}.values())
        # Workers are replaced one at a time, so that training goes on.
        in_use = {self._latest, *(job.structure for job in jobs)}
        if not member.reservations and member.needs_restart(in_use) and self.is_warm():
            member.compiled, member.holds, member.warm = set(), {}, False
            return partial(self._start, member)
        ready = [it for it in self._ready() if not (self._follows(it) or self._gives_way(it))]
        for job in sorted(ready, key=self._priority):
            # A paced run is light work, and waits less for its own worker than for a compilation.
            stays = job.plan.parameters > LARGE_PARAMETERS or bool(job.pace)
            if member is choose_worker(job.structure, self._pool, demand, stays):
                return self._take(member, job)
        if member.reservations:
            return None
        if self._hint and member is choose_worker(self._latest, self._pool, demand, stays=False):
            hint, self._hint = self._hint, None
            if self._latest not in member.compiled:
                member.compiled.add(self._latest)
                return partial(self._compile, member, *hint)
        return None

    def _take(self, member: WorkerState, job: Job) -> Callable[[], None]:
        """The job's next slice, or only its compilation while it can go on with another worker."""
        holders = [it for it in self._pool if job.structure in it.compiled]
        member.compiled.add(job.structure)
        if holders and member not in holders:
            return partial(self._compile, member, job.plan.recipe, job.data)
        job.busy, member.computing = True, self._shared.key(job)
        return partial(self._advance, member, job)

    def _ready(self) -> list[Job]:
        now = time.monotonic()
        return [job for job in self._jobs.values() if not job.busy and job.last_turn <= now]

    def _follows(self, job: Job) -> bool:
        """Whether the job's next slice has been computed, or is being computed, for another."""
        if (key := self._shared.key(job)) is None:
            return False
        return self._shared.get(key) is not None or any(it.computing == key for it in self._pool)

    def _gives_way(self, job: Job) -> bool:
        """A class's shared run takes one worker. A large network on the other halves its speed."""
        if job.plan.parameters <= LARGE_PARAMETERS or len(self._pool) > FEW_WORKERS:
            return False
        waited = time.monotonic() - job.last_turn
        if not job.last_turn or job.pending_steps is not None or waited > GIVE_WAY_SECONDS:
            return False
        shared = [it for it in self._jobs.values() if self._shared.key(it) and not it.pace]
        sizes = Counter(it.identity for it in shared)
        computed = (sizes[it.identity] for it in shared if self._shared.work(it))
        return sizes[job.identity] < CLASS_RUNS <= max(computed, default=0)

    def _follow(self) -> None:
        """Hand out the slices that need no worker."""
        while not self._closed:
            with self._changed:
                now, followers = time.monotonic(), []
                for job in self._ready():
                    if computed := self._shared.get(self._shared.key(job)):
                        self._record(job, computed, None, now, reused=True)
                        job.busy = True
                        followers.append(job)
                if followers:
                    self._changed.notify_all()
                else:
                    self._changed.wait(0.02 if self._jobs else None)
            for job in followers:
                self._release(job, 0.0)

    def _priority(self, job: Job) -> tuple[float, ...]:
        """First points first; then the visitor served least; then, of theirs, runs before cells."""
        run = job.run
        waiting = not job.last_turn and not run.sweep
        turn = run.created if run.sweep or waiting else job.last_turn
        return not waiting, 0 if waiting else self._served[run.visitor], bool(run.sweep), turn

    def _compile(self, member: WorkerState, recipe: Recipe, data: Dataset) -> None:
        with logged(f"Compiling {recipe}"), suppress(ShuttingDown):
            member.worker.call(engine.prepare, recipe, data)

    def _advance(self, member: WorkerState, job: Job) -> None:
        run, started = job.run, time.monotonic()
        with self._changed:
            plan, pending = job.plan, job.pending_steps
            until, seconds = self._slice(job, plan)
            prompt = len(self._jobs) == 1  # in a crowd, each further slice is another wait
        try:
            computed = self._compute(member, job, plan.recipe, until, seconds, prompt)
        except ShuttingDown:
            self._interrupt()
        except Exception as error:
            log.exception("Run %s failed at step %d: %s", run.id, run.step, run.recipe)
            message = str(error) if isinstance(error, Refusal) else "A worker hit an error."
            with self._changed:
                state.apply(run, Event.FAIL, message)
        else:
            with self._changed:
                if pending is None:  # else it was paused just as its turn began
                    self._shared.put(member.computing, computed)
                self._record(job, computed, pending, started, reused=False)
        self._release(job, time.monotonic() - started, member)

    def _compute(
        self,
        member: WorkerState,
        job: Job,
        recipe: Recipe,
        until: int,
        seconds: float,
        prompt: bool,
    ) -> Slice:
        """A run's state stays in its worker between slices, unless another has displaced it."""
        start, computed, call = job.run.checkpoint, None, member.worker.call
        if start and member.holds.get(job.structure) == start.id:
            with suppress(WeightsNeeded):
                light = start.without_state()
                computed = call(engine.advance, recipe, job.data, light, until, seconds, prompt)
        computed = computed or call(engine.advance, recipe, job.data, start, until, seconds, prompt)
        member.holds[job.structure] = computed[0].id
        return computed

    def _release(self, job: Job, seconds: float, member: WorkerState | None = None) -> None:
        """End a job's turn. It is saved first if it is over, so that what looks so is stored."""
        if not job.wanted or time.monotonic() - job.last_saved > SAVE_SECONDS:
            with logged("Saving a run"):
                self._save(job.run)
            job.last_saved = time.monotonic()
        with self._changed:
            job.busy = False
            self._served[job.run.visitor] += min(seconds, CHARGED_SECONDS)
            if not job.wanted:
                self._withdraw(job)
            if member:
                member.computing = None
                member.waiting = True  # so that no other worker takes over a run that is warm here
                self._changed.notify_all()

    def _slice(self, job: Job, plan: Plan) -> tuple[int, float]:
        """The step at which the job's next slice must end, and the time that it may take."""
        run = job.run
        if job.pending_steps is not None:
            return run.step + job.pending_steps, math.inf
        if job.pace:  # a tenth of a second's worth, and whatever it lost waiting for a worker
            tenths = 1 + (int(10 * (time.monotonic() - job.last_turn)) if job.last_turn else 0)
            epochs = math.ceil(run.recipe.epochs / job.pace * tenths / 10)
            return (run.step // plan.epoch_steps + epochs) * plan.epoch_steps, SLICE_SECONDS
        if run.checkpoint is None:  # a first point as soon as can be
            return plan.steps, SLICE_SECONDS * 4 if run.sweep else 0.0
        return plan.steps, SLICE_SECONDS + SLICE_SECONDS_PER_BYTE * run.checkpoint.nbytes

    def _record(
        self, job: Job, computed: Slice, pending: int | None, started: float, reused: bool
    ) -> None:
        run, now, (checkpoint, measured) = job.run, time.monotonic(), computed
        gap = FOLLOW_SECONDS if job.pace or reused else 0.0
        if job.last_turn and pending is None:
            speed = (checkpoint.step - run.step) / max(
                now - job.last_turn + gap * reused, gap, 1e-3
            )
            job.speed = 0.7 * job.speed + 0.3 * speed if job.speed else speed
        job.last_turn = max(now, started + gap)
        if pending is not None and job.pending_steps is not None:
            job.pending_steps = max(0, job.pending_steps - pending) or None
        if run.checkpoint is None:
            run.lineage = job.identity
        state.record(run, checkpoint, measured, reused)
