"""A visitor's corrected copies: at most one of the shipped network, and one of each run."""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.digits.reader import shipped_network
from core.digits.tuning import MAX_SAMPLES, MOST_FORGOTTEN, Copy, copy_id
from core.errors import Refusal
from core.records import Network, Tuned
from core.runs.budgets import MB
from core.runs.cache import VisitorCache
from core.runs.repository import RunRepository
from core.runs.store import Store, StoreError

Sample = tuple[np.ndarray, int]

_loaded = VisitorCache(80 * MB, 600)
_teaching: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Original:
    run: str  # its id, or "" for the shipped network
    name: str
    network: Network | None  # None once the run is gone


@dataclass(frozen=True)
class Copies:
    visitor: str
    _store: Store
    _runs: RunRepository
    _tune: Callable[[Network, list[np.ndarray], list[int], float], Tuned]

    def all(self) -> dict[str, Copy]:
        with suppress(StoreError):
            return self._store.copies(self.visitor)
        return {}

    def network(self, copy: Copy) -> Network | None:
        """The copy as it is now, unless it has been deleted."""
        if network := _loaded.get(self.visitor, copy.key):
            return network
        if not (stored := self._store.copy_weights(self.visitor, copy.id)):
            return None
        copy, weights = stored
        network = Network(copy.key, copy.recipe, shipped_network().shape, weights)
        _loaded.put(self.visitor, copy.key, network, network.nbytes)
        return network

    def correct(self, original: Original, pixels: np.ndarray, label: int) -> Copy:
        """Add a sample, or give one another label, and tune the original's copy on them all."""
        with self._turn():  # two tabs must not lose one
            samples = [it for it in self._samples(original) if not np.array_equal(it[0], pixels)]
            if len(samples) >= MAX_SAMPLES:
                raise Refusal(f"A copy can learn up to {MAX_SAMPLES} samples.")
            return self._teach(original, [*samples, (pixels, label)])

    def undo(self, original: Original) -> None:
        """Take back the latest of several corrections."""
        with self._turn():
            if samples := self._samples(original)[:-1]:
                self._teach(original, samples)

    def delete(self, id: str) -> None:
        with self._turn():
            self._store.delete(self.visitor, [id])
            self.release()

    def delete_all(self) -> None:
        """This waits for a correction that is being learnt, which would bring its copy back."""
        with self._turn():
            self.release()
            if ids := list(self.all()):
                self._store.delete(self.visitor, ids)

    def release(self) -> None:
        """Let go of the weights that are in memory."""
        _loaded.forget(self.visitor)

    def _turn(self) -> threading.Lock:
        return _teaching.setdefault(self.visitor, threading.Lock())

    def _samples(self, original: Original) -> list[Sample]:
        copy = self._store.copies(self.visitor).get(copy_id(original.run))
        return list(zip(copy.samples, copy.labels, strict=True)) if copy else []

    def _teach(self, original: Original, samples: list[Sample]) -> Copy:
        """Tuning starts afresh from the original or, if that is gone, goes on from the copy."""
        id = copy_id(original.run)
        earlier = self.all().get(id)
        heir = None if original.network else earlier
        if not (start := self.network(heir) if heir else original.network):
            raise Refusal("This network has no weights to correct.")
        self._runs.check_room(self.visitor, 0, 0 if earlier else start.nbytes)
        pictures, labels = [pixels for pixels, _ in samples], [label for _, label in samples]
        forgotten = heir.mnist[0] - heir.mnist[1] if heir else 0
        tuned = self._tune(start, pictures, labels, MOST_FORGOTTEN - forgotten)
        network = tuned.network
        mnist = (heir or tuned).mnist[0], tuned.mnist[1]
        about = id, original.run, original.name, network.key, network.recipe
        copy = Copy(*about, np.array(pictures), labels, tuned.samples, mnist)
        self._store.save_copy(self.visitor, copy, network.weights)
        self.release()
        _loaded.put(self.visitor, copy.key, network, network.nbytes)
        return copy
