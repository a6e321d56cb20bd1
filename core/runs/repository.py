"""Each visitor's runs, in memory and in the store, as one collection with a quota."""

import threading
import weakref
from contextlib import suppress

import cachetools

from core.errors import Refusal
from core.runs import state
from core.runs.budgets import RECENT_RUNS_BYTES, UNSAVED_RUNS_BYTES
from core.runs.datasets import DatasetCache
from core.runs.run import Run
from core.runs.store import Store, StoreError

QUOTA_RUNS = 200
QUOTA_MB = 600
MAX_NAME = 60


def _size(run: Run) -> int:
    return 200_000 + sum(it.nbytes for it in (run.checkpoint, run.fallback) if it)


class RunRepository:
    """There is one `Run` object for each run, so all who hold it see its progress."""

    def __init__(self, store: Store, datasets: DatasetCache, disk_mb: int) -> None:
        self._store, self._datasets, self._disk_bytes = store, datasets, disk_mb * 2**20
        self._lock = threading.RLock()
        self._writing = threading.RLock()  # held while saving, so that a deleted run stays deleted
        self._alive: weakref.WeakValueDictionary[str, Run] = weakref.WeakValueDictionary()
        self._recent: cachetools.LRUCache[str, Run] = cachetools.LRUCache(RECENT_RUNS_BYTES, _size)
        self._unsaved: dict[str, Run] = {}  # held for as long as the store will not take them

    def check_room(self, visitor: str, runs: int, nbytes: int) -> None:
        """Nothing is ever dropped to make room: the visitor is asked to choose."""
        if sum(map(_size, list(self._unsaved.values()))) > UNSAVED_RUNS_BYTES:
            raise Refusal("The server cannot save any more runs just now. Please try again later.")
        with suppress(StoreError):
            usage = self._store.usage(visitor)
            if usage.runs + runs > QUOTA_RUNS or usage.bytes + nbytes > QUOTA_MB * 2**20:
                raise Refusal(
                    f"You have reached your quota of {QUOTA_RUNS} runs or {QUOTA_MB} MB. "
                    "Delete some on the Compare page to train again."
                )
        self.check_disk(nbytes)

    def check_disk(self, nbytes: int) -> None:
        with suppress(StoreError):
            if self._store.size() + nbytes > self._disk_bytes:
                raise Refusal(
                    "Sorry, the server's space for runs is full. Deleting some of yours on the "
                    "Compare page makes room."
                )

    def add(self, run: Run) -> None:
        with self._lock:
            self._alive[run.id] = run
        self.save(run)

    def save(self, run: Run, only_label: bool = False) -> None:
        """Write a run. If the store fails, the run stays in memory and says that it is unsaved."""
        with self._writing:
            if run.id not in self._alive:
                return
            try:
                label = only_label and not run.unsaved
                (self._store.save_label if label else self._store.save)(run)
                if run.checkpoint:  # which is of no use without its table
                    self._datasets.save_table(run.visitor, run.source)
                run.unsaved = ""
                self._unsaved.pop(run.id, None)
            except StoreError as error:
                run.unsaved = str(error)
                self._unsaved[run.id] = run
            self._keep(run)

    def _keep(self, run: Run) -> None:
        with self._lock, suppress(ValueError):  # too large to keep, so it is loaded when needed
            self._recent[run.id] = run

    def save_again(self) -> None:
        for run in list(self._unsaved.values()):
            self.save(run)

    def get(self, visitor: str, id: str) -> Run | None:
        """A whole run, if it is this visitor's."""
        run = self._alive.get(id)
        if run is None:
            with self._writing:
                if (stored := self._store.load(visitor, id)) is None:
                    return None
                with self._lock:
                    run = self._alive.setdefault(id, stored)
        if run.visitor != visitor:
            return None
        self._keep(run)
        return run

    def summaries(self, visitor: str, sweep: str = "") -> list[Run]:
        """The visitor's runs, newest first. Those that are only in the store come as summaries."""
        with self._lock:
            alive = [r for r in self._alive.values() if (r.visitor, r.sweep) == (visitor, sweep)]
        found = {}
        with suppress(StoreError):
            found = {run.id: run for run in self._store.runs(visitor, sweep)}
        return sorted(
            (found | {run.id: run for run in alive}).values(), key=lambda run: -run.created
        )

    def label(
        self, visitor: str, id: str, name: str | None = None, pinned: bool | None = None
    ) -> None:
        """Rename or pin a run."""
        if run := self.get(visitor, id):
            run.name = " ".join((name or "").split())[:MAX_NAME] or run.name
            run.pinned = run.pinned if pinned is None else pinned
            self.save(run, only_label=True)

    def delete(self, visitor: str, ids: list[str] | None = None) -> None:
        """Delete runs or sweeps. With no ids, everything of the visitor's."""
        with self._writing:
            with self._lock:
                for run in list(self._alive.values()):
                    if run.visitor == visitor and (ids is None or {run.id, run.sweep} & set(ids)):
                        state.apply(run, state.Event.DELETE)
                        for holder in (self._alive, self._recent, self._unsaved):
                            holder.pop(run.id, None)
            if ids is None:
                self._store.forget(visitor)
            else:
                self._store.delete(visitor, ids)
