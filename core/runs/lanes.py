"""Which worker should take a slice, and when a worker should be replaced.

Both follow from compiling: it takes as long as several slices, and leaks about 20 MB for good.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from core.runs.workers import Worker

SPARE_COMPILATIONS = 4
MOST_COMPILATIONS = 20


@dataclass(eq=False)
class Lane:
    """A worker, and what the scheduler knows of it."""

    worker: Worker
    waiting: bool = False  # for the scheduler to give it something
    errands: int = 0  # calls in hand that are not slices, such as fitting a baseline
    warm: bool = False
    compiled: set[Hashable] = field(default_factory=set)

    @property
    def idle(self) -> bool:
        return self.waiting and not self.errands

    def load(self, demand: Counter[Hashable]) -> int:
        """Its errands, and the jobs that it has compiled. `demand` counts jobs by structure."""
        return 2 * self.errands + sum(demand[structure] for structure in self.compiled)

    def is_worn(self, in_use: set[Hashable]) -> bool:
        """Whether a new worker would save more memory than compiling `in_use` again is worth."""
        allowed = SPARE_COMPILATIONS + 2 * len(self.compiled & in_use)
        return len(self.compiled) > min(allowed, MOST_COMPILATIONS)


def lane_for(
    structure: Hashable, lanes: list[Lane], demand: Counter[Hashable], large: bool
) -> Lane | None:
    """The idle lane for a job, or None if it does better to wait for a busy one.

    A structure is compiled a second time only to even out the load, and a `large` one never.
    """
    able = [lane for lane in lanes if lane.idle]
    if holders := [lane for lane in lanes if structure in lane.compiled]:
        least = min(lane.load(demand) for lane in holders)
        helpers = [lane for lane in able if not large and lane.load(demand) + 1 < least]
        return next((lane for lane in holders + helpers if lane.idle), None)
    return min(able, key=lambda lane: len(lane.compiled), default=None)
