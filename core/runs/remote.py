"""Both ends of a call to a worker. Functions travel by name, and large arguments by reference."""

import gc
import importlib
import math
import os
import pkgutil
import sys
import threading
import time
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cachetools
import psutil

from core.runs import memory
from core.runs.budgets import WORKER_BYTES, WORKER_CACHE_BYTES


@dataclass(frozen=True)
class RemoteFunction:
    """Stands for a function whose module only workers import."""

    name: str  # module:function


class RemoteModule:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, function: str) -> RemoteFunction:
        if function.startswith("_"):
            raise AttributeError(function)
        return RemoteFunction(f"{self.__name__}:{function}")


@dataclass(frozen=True)
class Reference:
    """Stands for an argument that has a `key` and `nbytes`, and that the worker may have cached."""

    key: str


class NotCached:
    """The answer of a worker that does not hold a referenced argument."""


def _expiry(_key: str, value: Any, now: float) -> float:
    return now + (OVERSIZE_SECONDS if value.nbytes > WORKER_CACHE_BYTES else math.inf)


# A larger data set would otherwise be sent with every slice, so it is kept alone, while in use.
OVERSIZE_SECONDS = 10.0
_cache = cachetools.TLRUCache[str, Any](
    WORKER_CACHE_BYTES, _expiry, getsizeof=lambda value: min(value.nbytes, WORKER_CACHE_BYTES)
)
_resident: dict[str, Any] = {}
_held = ChainMap[str, Any](_cache, _resident)
_one_at_a_time = threading.Lock()  # compiled models hold state, and a Dask worker has threads


def _is_cacheable(argument: Any) -> bool:
    return hasattr(argument, "key") and hasattr(argument, "nbytes")


def by_reference(argument: Any) -> Any:
    return Reference(argument.key) if _is_cacheable(argument) else argument


def call(
    function: RemoteFunction | Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> Any:
    with _one_at_a_time:
        try:
            values = [_held[a.key] if isinstance(a, Reference) else a for a in args]
        except KeyError:
            return NotCached()
        _cache.update({a.key: a for a in values if _is_cacheable(a) and a.key not in _resident})
        found = (
            pkgutil.resolve_name(function.name)
            if isinstance(function, RemoteFunction)
            else function
        )
        return found(*values, **kwargs)


@cache
def load() -> None:
    """Import TensorFlow. A fork may follow, so this must start neither it nor any thread."""
    # TensorFlow imports these if it can, for features that we do not use: 80 MB and two seconds.
    hidden = [name for name in ("pandas", "pyarrow", "scipy", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()  # the gaps that it leaves would be filled, and so copied, by every worker
    importlib.import_module("core.nn.engine")
    for name in hidden:
        del sys.modules[name]
    gc.freeze()  # collections need not search TensorFlow's million objects again and again
    gc.enable()
    memory.release()


def keep(data: Any) -> None:
    """Hold a data set for good, outside the cache's budget: forks share it."""
    _resident[data.key] = data


def has_leaked() -> bool:
    if (process := psutil.Process()).memory_info().rss <= WORKER_BYTES:
        return False
    memory.release()
    return process.memory_info().rss > WORKER_BYTES


def start_worker(load: Callable[[], None], server: int, threads: int, niceness: int) -> None:
    threading.Thread(target=_watch, args=(psutil.Process(server),), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    load()
    pkgutil.resolve_name("core.nn:use_threads")(threads)


def _watch(server: psutil.Process) -> None:
    """Keep the worker lean, and end it with the server, even if that is killed outright."""
    looks = 0
    try:
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
            looks += 1
            if idle := _one_at_a_time.acquire(blocking=False):
                _cache.expire()
                _one_at_a_time.release()
            if idle or looks % 6 == 0:  # work would fetch it all back
                memory.release()
    finally:
        os._exit(0)
