"""The one object that pages talk to: start and steer runs, and ask workers questions."""

import atexit
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from core import memory
from core.config import Config
from core.data.dataset import Dataset
from core.errors import Refusal, logged
from core.plan import Plan
from core.presets import DIGITS
from core.recipe import Recipe
from core.runs import state
from core.runs.library import Library
from core.runs.records import Network
from core.runs.run import MNIST, Run, Source, Status
from core.runs.scheduler import Job, Scheduler
from core.runs.shelf import Shelf
from core.runs.state import Event
from core.runs.store import Store, StoreError
from core.runs.workers import Worker, probe_worker, training_workers

MAX_RUNS_AT_ONCE = 3  # for one visitor
MAX_VISITORS_TRAINING = 60
MAX_TRAINING_BYTES = 300 * 2**20  # the checkpoints and tables of all runs in training
TOY_SECONDS = 2.5  # a toy would otherwise be over before anyone saw it learn
BUSY = "Sorry, the server is as busy as it can be. Please try again in a minute."


class Lab:
    def __init__(self, config: Config | None = None, workers: list[Worker] | None = None) -> None:
        self.config = config or Config()
        self.trouble = ""  # what visitors should know about the store
        try:
            self.store = Store(self.config.home / "runs.sqlite")
        except StoreError as error:
            self.store = Store(None)
            self.trouble = f"{error} You can train as usual, but runs last only until it restarts."
        self.shelf = Shelf(self.store)
        self.library = Library(self.store, self.shelf, self.config.disk_mb)
        self.probe = probe_worker()
        default = DIGITS["Default"]
        self.scheduler = Scheduler(
            workers or training_workers(self.config),
            save=self.library.save,
            warm_up=lambda: (default, self.shelf.dataset("", MNIST, default)),
        )
        self.is_present: Callable[[str], bool] = lambda visitor: True
        self.admitting = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._housekeeper = threading.Thread(target=self._keep_house, daemon=True)
        self._housekeeper.start()
        atexit.register(self.close)
        _exit_on_sigterm()

    def start(self, visitor: str, source: Source, recipe: Recipe, pace: bool = True) -> Run:
        """Train a recipe. Asking again while it trains, as a double click does, gives that run."""
        data, plan = self.checked(visitor, source, recipe)
        with self.admitting:
            for job in self.jobs_of(visitor):
                same = (job.run.source, job.run.recipe, job.run.sweep) == (source, recipe, "")
                if same and job.run.status is Status.TRAINING:
                    return job.run
            number = 1 + max((run.number for run in self.library.runs(visitor)), default=0)
            run = Run(
                visitor,
                source,
                recipe,
                bool(data.classes),
                number,
                f"Run {number}",
                steps=plan.steps,
            )
            job = Job(run, data, pace=TOY_SECONDS if pace and source.kind == "toy" else 0.0)
            self.admit(job)
            self.library.check_room(visitor, 1, plan.checkpoint_bytes)
            self.library.add(run)
            self.scheduler.submit(job)
        with suppress(StoreError):  # saving the run tries again
            self.shelf.keep(visitor, source)
        return run

    def checked(self, visitor: str, source: Source, recipe: Recipe) -> tuple[Dataset, Plan]:
        """The data and plan of a recipe, or a refusal."""
        data = self.shelf.dataset(visitor, source, recipe)
        plan = Plan.of(recipe, data)
        plan.check()
        return data, plan

    def admit(self, job: Job) -> None:
        """Refuse a job for which the queue has no room."""
        with self.scheduler.changed:
            others = [other for other in self.scheduler.jobs.values() if other.run is not job.run]
        run = job.run
        own = [
            o.run
            for o in others
            if o.run.visitor == run.visitor and o.run.status is Status.TRAINING
        ]
        if run.sweep and any(other.sweep not in ("", run.sweep) for other in own):
            raise Refusal("You already have a sweep running. Stop it or let it finish.")
        if not run.sweep and sum(not other.sweep for other in own) >= MAX_RUNS_AT_ONCE:
            raise Refusal(f"You have {MAX_RUNS_AT_ONCE} runs training. Pause or stop one first.")
        jobs = [*others, job]
        # Only a few cells of a sweep hold a checkpoint at any time.
        held = sum({j.run.sweep or j.run.id: j.plan.checkpoint_bytes for j in jobs}.values())
        tables = sum(
            {j.data.key: j.data.nbytes for j in jobs if j.run.source.kind == "table"}.values()
        )
        if len({j.run.visitor for j in jobs}) > MAX_VISITORS_TRAINING or (
            others and held + tables > MAX_TRAINING_BYTES
        ):
            raise Refusal(BUSY)

    def prepare(self, visitor: str, source: Source, recipe: Recipe) -> Plan:
        """Check a recipe, and compile it in idle time so that its first point comes at once."""
        data, plan = self.checked(visitor, source, recipe)
        if plan.parameters < 1_000_000:
            self.scheduler.prepare(recipe, data)
        return plan

    def job(self, run: Run) -> Job | None:
        """The work in hand for a run. With none, the run stays as it is until someone steers it."""
        return self.scheduler.jobs.get(run.id)

    def pause(self, run: Run, message: str = "", event: Event = Event.PAUSE) -> None:
        with self.scheduler.changed:
            was_training = run.status is Status.TRAINING
            if not state.apply(run, event, message):
                return
            if was_training and (job := self.job(run)):
                if job.busy or run.checkpoint:
                    job.owed = 0  # the scheduler saves it, once its score is up to date
                    return
                self.scheduler.withdraw(job)
        self.library.save(run)

    def stop(self, run: Run) -> None:
        self.pause(run, event=Event.STOP)

    def resume(self, run: Run) -> None:
        """Carry on to the end."""
        with self._job_for(run, run.recipe) as job:
            if state.allows(run, Event.RESUME):
                self.admit(job)
                state.apply(run, Event.RESUME)
                job.owed = None
                self.scheduler.submit(job)
        self.library.save(run)

    def train_further(self, run: Run) -> None:
        """Carry on to the end or, from there, for another round."""
        if run.status is not Status.FINISHED:
            return self.resume(run)
        with self._job_for(run, run.recipe.but(rounds=run.recipe.rounds + 1)) as job:
            if state.allows(run, Event.EXTEND) and run.checkpoint:
                self.admit(job)
                state.extend(run)
                job.owed = None
                self.scheduler.submit(job)
        return self.library.save(run)

    def step(self, run: Run) -> None:
        """Take one step of a paused run."""
        with self._job_for(run, run.recipe) as job:
            if run.status is Status.PAUSED:
                self.admit(job)
                job.owed = (job.owed or 0) + 1
                self.scheduler.submit(job)

    @contextmanager
    def _job_for(self, run: Run, recipe: Recipe) -> Iterator[Job]:
        if self.library.get(run.visitor, run.id) is not run:
            raise Refusal("This run has been deleted.")
        data, _ = self.checked(run.visitor, run.source, recipe)
        with self.admitting, self.scheduler.changed:
            yield self.job(run) or Job(run, data, TOY_SECONDS if run.source.kind == "toy" else 0.0)

    def wait(self, run: Run, timeout: float | None = None) -> Run:
        with self.scheduler.changed:
            self.scheduler.changed.wait_for(lambda: not self.job(run), timeout)
        return run

    def wait_for_first_point(self, run: Run, timeout: float) -> None:
        with self.scheduler.changed:
            self.scheduler.changed.wait_for(lambda: run.history.points, timeout)

    def delete(self, visitor: str, ids: list[str] | None = None) -> None:
        """Delete runs or sweeps. With no ids, all of the visitor's data."""
        try:
            self.library.delete(visitor, ids)
        finally:
            with self.scheduler.changed:
                for job in self.jobs_of(visitor):
                    if not job.wanted and not job.busy:
                        self.scheduler.withdraw(job)
            if ids is None:
                self.shelf.forget(visitor)

    def network(self, run: Run) -> Network | None:
        """The run's network as it is now, unless it has none yet or its weights overflowed."""
        checkpoint = run.checkpoint
        if checkpoint is None or checkpoint.exploded:
            return None
        shape = self.shelf.dataset(run.visitor, run.source, run.recipe).shape
        return Network(f"{run.id}:{checkpoint.step}", run.recipe, shape, checkpoint.result)

    def ask(self, function: str, *arguments: Any) -> Any:
        """Call a quick function of `core.nn`, given as `module:name`."""
        return self.probe.call(f"core.nn.{function}", *arguments)

    def work(self, function: str, *arguments: Any) -> Any:
        """Call a slow function, between the slices of a training worker."""
        with self.scheduler.borrowed() as worker:
            return worker.call(function, *arguments)

    def close(self) -> None:
        """Pause and save all training. This happens by itself when the program ends."""
        if self._closed.is_set():
            return
        self._closed.set()
        atexit.unregister(self.close)
        self.scheduler.close()
        self._housekeeper.join()
        self.library.save_again()
        self.store.close()
        self.probe.close()

    def jobs_of(self, visitor: str) -> list[Job]:
        with self.scheduler.changed:
            return [job for job in self.scheduler.jobs.values() if job.run.visitor == visitor]

    def _warm_up(self) -> None:
        with logged("Warming up the probe worker"), suppress(Refusal):
            self.ask("probes:warm_up")

    def _keep_house(self) -> None:
        seen: dict[str, float] = {}
        tidied = 0.0
        while not self._closed.wait(min(2.0, self.config.grace_seconds / 4)):
            with logged("Housekeeping"), suppress(StoreError):
                memory.release()
                seen = self._pause_the_absent(seen)
                if time.time() - tidied > 60:
                    tidied = time.time()
                    self.library.save_again()
                    self.store.expire(tidied)
                with self.scheduler.changed:
                    runs = [job.run for job in self.scheduler.jobs.values()]
                self.store.save_progress([run for run in runs if run.step and not run.unsaved])

    def _pause_the_absent(self, seen: dict[str, float]) -> dict[str, float]:
        """Takes and returns when each visitor with work in hand was last here."""
        now = time.time()
        with self.scheduler.changed:
            runs = [job.run for job in self.scheduler.jobs.values()]
        visitors = {run.visitor for run in runs}
        seen = {v: now if self.is_present(v) else seen.get(v, now) for v in visitors}
        for run in runs:
            if now - seen[run.visitor] > self.config.grace_seconds:
                self.pause(run, "This run was paused while you were away.")
        return seen


def _exit_on_sigterm() -> None:
    """Left to its default, SIGTERM ends Python without running `atexit`."""
    in_main = threading.current_thread() is threading.main_thread()
    if in_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
