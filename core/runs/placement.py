"""Which worker should take a slice, and when a worker should be replaced.

Both follow from compiling: it takes as long as several slices, and leaks about 20 MB for good.
"""

import math
import time
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from core.runs.workers import Worker

SPARE_COMPILATIONS = 4
MOST_COMPILATIONS = 20
PATIENCE_SECONDS = 1.0  # with a reserved worker, after which slices queue among its calls


@dataclass(eq=False)
class WorkerState:
    """A worker, and what the scheduler knows of it."""

    worker: Worker
    waiting: bool = False  # for the scheduler to give it something
    reservations: int = 0  # for calls that are not slices, such as fitting a baseline
    reserved_since: float = math.inf
    warm: bool = False
    computing: Hashable = None  # the slice in hand, if others may share it
    holds: dict[Hashable, str] = field(default_factory=dict)  # checkpoint ids, by structure
    compiled: set[Hashable] = field(default_factory=set)

    @property
    def idle(self) -> bool:
        return self.waiting and not self.reservations

    @property
    def tied_up(self) -> bool:
        return bool(self.reservations) and time.monotonic() - self.reserved_since > PATIENCE_SECONDS

    def reserve(self) -> None:
        if not self.reservations:
            self.reserved_since = time.monotonic()
        self.reservations += 1

    def load(self, demand: Counter[Hashable]) -> int:
        """Its reservations, and the jobs that it has compiled, which `demand` counts."""
        return 2 * self.reservations + sum(demand[structure] for structure in self.compiled)

    def needs_restart(self, in_use: set[Hashable]) -> bool:
        """Whether a new worker would save more memory than compiling `in_use` again is worth."""
        allowed = SPARE_COMPILATIONS + 2 * len(self.compiled & in_use)
        return len(self.compiled) > min(allowed, MOST_COMPILATIONS)


def choose_worker(
    structure: Hashable, workers: list[WorkerState], demand: Counter[Hashable], stays: bool
) -> WorkerState | None:
    """The worker for a job, or None if it does better to wait for a busy one.

    A structure is compiled a second time only to even out the load, and not if the job `stays`.
    """
    able = [it for it in workers if it.idle]
    if holders := [it for it in workers if structure in it.compiled]:
        least = min(it.load(demand) for it in holders)
        spare = [it for it in able if not stays and it.load(demand) + 1 < least]
        idle = [it for it in holders + spare if it.idle]
        return next(iter(idle or [it for it in holders if it.tied_up]), None)
    able = able or [it for it in workers if it.tied_up]
    return min(able, key=lambda it: len(it.compiled), default=None)
