"""The pages' interface: all that one visitor can do, and nothing of anyone else's."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.records import History, Network
from core.runs import state
from core.runs.copies import Copies
from core.runs.datasets import DatasetCache
from core.runs.queue import Job, Progress
from core.runs.repository import RunRepository
from core.runs.run import Run, Status, new_id
from core.runs.scheduler import Scheduler
from core.runs.state import Event
from core.runs.store import Store, StoreError, Unreadable, Usage
from core.runs.sweeps import CELL_BYTES, MAX_SWEEPS, Cell, Sweep, check_cost

if TYPE_CHECKING:
    from core.data.tabular import Prepared, Problem

PRECOMPILED_PARAMETERS = 1_000_000


@dataclass(frozen=True)
class Session:
    """It holds no state of its own. What cannot be done raises a `Refusal`."""

    visitor: str
    _store: Store
    _runs: RunRepository
    _datasets: DatasetCache
    _scheduler: Scheduler
    copies: Copies  # of networks, corrected on this visitor's handwriting

    # Training

    def prepare(self, source: Source, recipe: Recipe) -> Plan:
        """Check a recipe, and compile it in idle time so that its first point comes at once."""
        data, plan = self._checked(source, recipe)
        if plan.parameters < PRECOMPILED_PARAMETERS:
            self._scheduler.precompile(recipe, data)
        return plan

    def start(
        self, source: Source, recipe: Recipe, pace: bool = True, one_step: bool = False
    ) -> Run:
        """Train a recipe. Asking again while it trains, as a double click does, gives that run.

        With `one_step`, it takes its first step and pauses.
        """
        job = self._new_job(source, recipe, pace=source.spec.pace * pace)
        if one_step:
            state.apply(job.run, Event.PAUSE)
            job.pending_steps = 1
        with self._scheduler.admission:
            for run in self.active():
                if (run.source, run.recipe, run.status) == (source, recipe, Status.TRAINING):
                    return run
            job.run.number = 1 + max((run.number for run in self.runs()), default=0)
            job.run.name = f"Run {job.run.number}"
            self._scheduler.check_capacity(job)
            self._runs.check_room(self.visitor, 1, job.plan.checkpoint_bytes)
            self._runs.add(job.run)
            self._scheduler.submit(job)
        with suppress(StoreError):  # saving the run tries again
            self._datasets.save_table(self.visitor, source)
        return job.run

    def pause(self, run: Run) -> None:
        self._scheduler.halt(self._own(run), Event.PAUSE)

    def stop(self, run: Run) -> None:
        self._scheduler.halt(self._own(run), Event.STOP)

    def step(self, run: Run) -> None:
        """Take one step of a paused run."""
        self._carry_on(self._own(run), Event.STEP)

    def resume(self, run: Run) -> None:
        self._carry_on(self._own(run), Event.RESUME)

    def train_further(self, run: Run) -> None:
        """Carry on to the end or, from there, for another round."""
        run = self._own(run)
        self._carry_on(run, Event.EXTEND if state.allows(run, Event.EXTEND) else Event.RESUME)

    def progress(self, run: Run) -> Progress | None:
        """None if no work is in hand: the run then stays as it is until someone steers it."""
        return self._scheduler.progress(run) if run.visitor == self.visitor else None

    def active(self, sweep: str = "") -> list[Run]:
        """The runs, or the cells of a sweep, that have work in hand."""
        return [r for r in self._scheduler.runs() if (r.visitor, r.sweep) == (self.visitor, sweep)]

    def wait(self, run: Run, timeout: float | None = None) -> Run:
        self._scheduler.wait_for(lambda: not self.progress(run), timeout)
        return run

    def wait_for_first_point(self, run: Run, timeout: float) -> None:
        self._scheduler.wait_for(lambda: run.history.points, timeout)

    # Runs

    def runs(self, sweep: str = "") -> list[Run]:
        """The runs, or a sweep's cells, newest first. They may lack history and checkpoint."""
        return self._runs.summaries(self.visitor, sweep)

    def run(self, id: str) -> Run | None:
        """A whole run, which shows its progress to all who hold it."""
        return self._runs.get(self.visitor, id)

    def history(self, run: Run) -> History:
        """The curves of a listed run, without loading its weights."""
        if run.visitor == self.visitor and run.history.snapshots:
            return run.history
        return self._store.history(self.visitor, run.id)

    def network(self, run: Run) -> Network | None:
        """The run's network as it is now, unless it has none yet or its weights overflowed."""
        whole = self.run(run.id)
        if not whole or not (checkpoint := whole.checkpoint) or checkpoint.exploded:
            return None
        shape = self.dataset(whole.source, whole.recipe).shape
        return Network(f"{whole.id}:{checkpoint.step}", whole.recipe, shape, checkpoint.result)

    def label(self, id: str, name: str | None = None, pinned: bool | None = None) -> None:
        """Rename or pin a run."""
        self._runs.label(self.visitor, id, name, pinned)

    def unreadable(self) -> list[Unreadable]:
        return self._store.unreadable(self.visitor)

    def delete(self, ids: list[str] | None = None) -> None:
        """Delete runs or sweeps. With no ids, all of the visitor's data."""
        try:
            self._runs.delete(self.visitor, ids)
        finally:
            self._scheduler.withdraw_deleted()
            if ids is None:
                self._datasets.forget(self.visitor)
                self.copies.delete_all()

    def usage(self) -> Usage:
        return self._store.usage(self.visitor)

    def visit(self) -> int:
        """Note a visit. Returns how many runs and sweeps have expired since the last."""
        with suppress(StoreError):
            return self._store.visit(self.visitor)
        return 0

    # Lessons

    def marks(self) -> dict[str, str]:
        """The visitor's progress, by name. It is kept for as long as a pinned run."""
        with suppress(StoreError):
            return self._store.marks(self.visitor)
        return {}

    def mark(self, name: str, value: str) -> None:
        self._runs.check_disk(len(name) + len(value))
        self._store.mark(self.visitor, name, value)

    # Sweeps

    def start_sweep(self, sweep: Sweep) -> str:
        """Queue every cell, and return the sweep's id. Together they get one visitor's share."""
        sweep.check()
        id = new_id()
        jobs = [self._new_job(sweep.source, recipe, sweep=id) for recipe in sweep.all_recipes()]
        check_cost([job.plan for job in jobs])
        with self._scheduler.admission:
            stored = self.sweeps()
            for twin in (other for other in stored if stored[other] == sweep):  # a double click
                if any(run.status is Status.TRAINING for run in self.active(twin)):
                    return twin
            if len(stored) >= MAX_SWEEPS:
                raise Refusal(f"You can keep {MAX_SWEEPS} sweeps. Delete one to start another.")
            self._admit_cells(jobs)
            self._store.save_sweep(self.visitor, id, sweep)
            self._submit(jobs)
        return id

    def start_cells(self, id: str, work: list[tuple[Source, Recipe]]) -> None:
        """Train these as the cells of `id`, like a sweep's. Those it has stay, and others go."""
        jobs = {it: self._new_job(*it, sweep=id) for it in work}
        with self._scheduler.admission:
            had = {(run.source, run.recipe): run.id for run in self.runs(id)}
            if new := [job for it, job in jobs.items() if it not in had]:
                self._admit_cells(new)
                self._submit(new)
        self.delete([had[it] for it in had.keys() - jobs.keys()])
        self.resume_sweep(id)

    def sweeps(self) -> dict[str, Sweep]:
        """By id, the newest first."""
        return self._store.sweeps(self.visitor)

    def sweep_results(self, id: str) -> dict[Cell, list[Run]]:
        """The runs of each cell, one for each repeat."""
        sweep = self.sweeps().get(id)
        return sweep.by_cell(self.runs(id)) if sweep else {}

    def stop_sweep(self, id: str) -> None:
        for run in self._cells(id, Event.STOP):  # from the back, so that none starts meanwhile
            self.stop(run)

    def resume_sweep(self, id: str) -> None:
        for run in reversed(self._cells(id, Event.RESUME)):
            self.resume(run)

    # Data

    def dataset(self, source: Source, recipe: Recipe) -> Dataset:
        return self._datasets.dataset(self.visitor, source, recipe)

    def problem(self, source: Source) -> "Problem":
        """The rows of a table, before scaling."""
        return self._datasets.problem(self.visitor, source)

    def prepared(self, source: Source, recipe: Recipe) -> "Prepared":
        """A table's data set, and how each input is computed."""
        return self._datasets.prepared(self.visitor, source, recipe)

    def offer_table(self, title: str, fingerprint: str, make: Callable[[], "Problem"]) -> Source:
        """Make a table available for training. It is stored only when a run uses it."""
        return self._datasets.offer_table(self.visitor, title, fingerprint, make)

    def _checked(self, source: Source, recipe: Recipe) -> tuple[Dataset, Plan]:
        traits = {*source.spec.traits, "classes"}  # a regression merely ignores the loss
        for name in recipe.spelled(unless_as_in=Recipe()).keys() - Recipe.offered(traits):
            raise Refusal(f"{Recipe.specs()[name].label} does not apply to {source.title}.")
        data = self.dataset(source, recipe)
        plan = Plan.of(recipe, data)
        plan.check()
        return data, plan

    def _new_job(self, source: Source, recipe: Recipe, sweep: str = "", pace: float = 0.0) -> Job:
        data, plan = self._checked(source, recipe)
        run = Run(self.visitor, source, recipe, bool(data.classes), sweep=sweep, steps=plan.steps)
        return Job(run, data, pace)

    def _admit_cells(self, jobs: list[Job]) -> None:
        self._scheduler.check_capacity(max(jobs, key=lambda job: job.plan.checkpoint_bytes))
        self._runs.check_room(self.visitor, 0, CELL_BYTES * len(jobs))

    def _submit(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._runs.add(job.run)
            self._scheduler.submit(job)

    def _own(self, run: Run) -> Run:
        if whole := self.run(run.id):
            return whole
        raise Refusal("This run has been deleted.")

    def _cells(self, sweep: str, event: Event) -> list[Run]:
        ids = [run.id for run in self.runs(sweep) if run.sweep and state.allows(run, event)]
        return list(filter(None, map(self.run, ids)))

    def _carry_on(self, run: Run, event: Event) -> None:
        extend = event is Event.EXTEND
        if extend and run.sweep:
            raise Refusal("A sweep keeps no weights to train further.")
        data, _ = self._checked(run.source, run.recipe.but(rounds=run.recipe.rounds + extend))
        self._scheduler.carry_on(Job(run, data, 0.0 if run.sweep else run.source.spec.pace), event)
