"""Training is a pure function, so a slice that one run has had need not be computed for another."""

from collections.abc import Hashable

import cachetools

from core.records import Checkpoint, History
from core.runs.queue import Job

Slice = tuple[Checkpoint, History]


class SharedSlices:
    """Slices on built-in data, by where they began. Those used longest ago make room."""

    def __init__(self, nbytes: int) -> None:
        self._slices: cachetools.LRUCache[Hashable, Slice] = cachetools.LRUCache(nbytes, _size)

    def key(self, job: Job) -> Hashable | None:
        """Names the job's next slice, if that may be shared."""
        run = job.run
        fits = 4 * job.plan.checkpoint_bytes < self._slices.maxsize
        if run.source.table_id or job.pending_steps is not None or not fits:
            return None
        return job.identity, run.checkpoint and (run.lineage, run.checkpoint.step)

    def work(self, job: Job) -> Hashable | None:
        """The same for jobs whose next slice will be computed as one, and None if it has been."""
        key = self.key(job)
        return None if key in self._slices else key or job.run.id

    def get(self, key: Hashable | None) -> Slice | None:
        return self._slices.get(key)

    def put(self, key: Hashable | None, computed: Slice) -> None:
        if key and _size(computed) <= self._slices.maxsize:
            self._slices[key] = computed


def _size(computed: Slice) -> int:
    checkpoint, measured = computed
    entries = len(measured.points) + 4 * len(measured.scores) + 30 * len(measured.snapshots)
    return checkpoint.nbytes + 20_000 + 120 * entries
