"""The work that waits for workers, and how much of it the server takes on."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.errors import Refusal
from core.runs.budgets import TRAINING_BYTES
from core.runs.run import Run, Status
from core.runs.state import UNDER_WAY

MAX_RUNS_AT_ONCE = 3  # for one visitor
MAX_VISITORS_TRAINING = 60  # not counting those who follow an identical run


class Progress(NamedTuple):
    """How the work on a run is going."""

    queued: bool  # its first slice has yet to land
    ahead: int  # while queued, how many runs get their first slice before it
    speed: float  # steps a second, waiting included; 0 until known


@dataclass(eq=False)
class Job:
    """A run that is being worked on."""

    run: Run
    data: Dataset
    pace: float = 0.0  # the fewest seconds that a round may take
    pending_steps: int | None = None  # to take though paused; with 0, only the score is updated
    busy: bool = False
    last_turn: float = 0.0
    last_saved: float = field(default_factory=time.monotonic)
    speed: float = 0.0
    _memo: tuple[Plan, str] | None = None

    @property
    def plan(self) -> Plan:
        return self._derived()[0]

    @property
    def identity(self) -> str:
        """The same for runs that are the same computation."""
        return self._derived()[1]

    def _derived(self) -> tuple[Plan, str]:
        if not self._memo or self._memo[0].recipe is not self.run.recipe:  # a round may be added
            run = self.run
            self._memo = Plan.of(run.recipe, self.data), repr((run.source, run.recipe, self.pace))
        return self._memo

    @cached_property
    def structure(self) -> Hashable:
        return self.plan.structure

    @property
    def wanted(self) -> bool:
        if self.pending_steps is None:
            return self.run.status is Status.TRAINING
        return self.run.status in UNDER_WAY

    def progress(self, queue: Iterable["Job"]) -> Progress:
        waiting = (job.run for job in queue if not job.last_turn and not job.run.sweep)
        ahead = sum(run.created < self.run.created for run in waiting)
        return Progress(not self.last_turn and not self.run.step, ahead, self.speed)


def check_capacity(
    job: Job, queue: Iterable[Job], work: Callable[[Job], Hashable], follows: bool
) -> None:
    """Refuse a job for which the queue has no room.

    Jobs with the same `work` are computed as one, and those with none only follow.
    """
    run = job.run
    others = [other for other in queue if other.run is not run]
    own = [o.run for o in others if (o.run.visitor, o.run.status) == (run.visitor, Status.TRAINING)]
    if run.sweep and any(other.sweep not in ("", run.sweep) for other in own):
        raise Refusal("You already have a sweep running. Stop it or let it finish.")
    if not run.sweep and sum(not other.sweep for other in own) >= MAX_RUNS_AT_ONCE:
        raise Refusal(f"You have {MAX_RUNS_AT_ONCE} runs training. Pause or stop one first.")
    if follows:
        return
    # Followers hold shared checkpoints, and only a few cells of a sweep hold one.
    jobs = [*others, job]
    computed = {name: j for j in jobs if (name := j.run.sweep or work(j))}.values()
    held = sum(j.plan.checkpoint_bytes * (1 + bool(j.run.fallback)) for j in computed)
    tables = {j.data.key: j.data.nbytes for j in jobs if j.run.source.table_id}
    if len({j.run.visitor for j in computed}) > MAX_VISITORS_TRAINING or (
        others and held + sum(tables.values()) > TRAINING_BYTES
    ):
        raise Refusal("Sorry, the server is as busy as it can be. Please try again in a minute.")
