"""Taking turns at work that needs much memory or time."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from core.errors import Refusal
from core.runs import memory
from core.runs.budgets import SMALL_WORK_BYTES

WAIT_SECONDS = 180  # longer than any one turn
MOST_PLACES = 3  # for one visitor in one lane, the one being served included
SMALL_AT_ONCE = 4


@dataclass(eq=False)
class _Place:
    visitor: str
    served: bool = False


class Lane:
    """Serves `width` visitors at once, in order. Whoever has been served goes to the back."""

    def __init__(self, width: int) -> None:
        self._width, self._changed = width, threading.Condition()
        self._places: list[_Place] = []

    def __len__(self) -> int:
        return len(self._places)

    @contextmanager
    def turn(self, visitor: str) -> Iterator[None]:
        place = _Place(visitor)
        try:
            with self._changed:
                if sum(other.visitor == visitor for other in self._places) >= MOST_PLACES:
                    raise Refusal("You already have work waiting. Try again when that is done.")
                self._places.append(place)
                self._serve()
                if not self._changed.wait_for(lambda: place.served, WAIT_SECONDS):
                    raise Refusal(
                        "Sorry, the server is busy with other files. Please try again in a minute."
                    )
            yield
        finally:
            with self._changed:
                self._places = [other for other in self._places if other is not place]
                if place.served:
                    self._places.sort(key=lambda other: other.visitor == visitor)
                self._serve()

    def _serve(self) -> None:
        served = {place.visitor for place in self._places if place.served}
        for place in self._places:
            if len(served) < self._width and place.visitor not in served:
                place.served = True
                served.add(place.visitor)
        self._changed.notify_all()


class Lanes:
    """Large work goes one at a time, which bounds its memory. Small work never waits for it."""

    def __init__(self) -> None:
        self._small, self._large = Lane(SMALL_AT_ONCE), Lane(1)
        self.caches: weakref.WeakSet[Any] = weakref.WeakSet()  # which `make_room` for large work

    def turn(self, visitor: str, nbytes: int) -> AbstractContextManager[None]:
        """For work that needs about `nbytes` of memory."""
        return self._small.turn(visitor) if nbytes <= SMALL_WORK_BYTES else self.large(visitor)

    @contextmanager
    def large(self, visitor: str) -> Iterator[None]:
        with self._large.turn(visitor):
            for cache in self.caches:
                cache.make_room()
            memory.release()
            try:
                yield
            finally:
                memory.release()


shared = Lanes()  # by uploads and baselines, whose peaks of memory must not add up
preparing = Lanes()  # apart, so that Train never waits for those
