"""Visitors' things, kept in memory for as long as there is room."""

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any

import cachetools

from core.errors import Refusal


class VisitorCache:
    def __init__(self, nbytes: int, seconds: float = math.inf) -> None:
        self._lock = threading.Lock()
        self._kept: cachetools.TTLCache[Any, tuple[Any, int]] = cachetools.TTLCache(
            nbytes, seconds, getsizeof=lambda entry: entry[1]
        )

    def get(self, visitor: str, key: Hashable) -> Any:
        with self._lock:
            return self._kept.get((visitor, key), (None,))[0]

    def put(self, visitor: str, key: Hashable, value: Any, nbytes: int) -> None:
        if nbytes > self._kept.maxsize:
            raise Refusal(
                f"This needs {nbytes >> 20:,} MB of memory; the limit on this shared server is "
                f"{int(self._kept.maxsize) >> 20:,} MB."
            )
        with self._lock:
            self._kept[visitor, key] = value, nbytes

    def forget(self, visitor: str) -> None:
        self.drop(lambda owner, key, nbytes: owner == visitor)

    def drop(self, unwanted: Callable[[str, Any, int], bool]) -> None:
        with self._lock:
            for (visitor, key), (_, nbytes) in list(self._kept.items()):
                if unwanted(visitor, key, nbytes):
                    self._kept.pop((visitor, key), None)
