"""Workers, each behind a `concurrent.futures.Executor`: a local process or a Dask cluster."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from functools import partial

import loky

from core.errors import Refusal
from core.runs import remote
from core.runs.calls import P, R
from core.runs.config import Config
from core.runs.processes import LocalProcess

log = logging.getLogger(__name__)

ATTEMPTS = 3
TRAINING_NICENESS = 10  # pages and predictions go first


class ShuttingDown(Refusal):
    def __init__(self) -> None:
        super().__init__("The server is shutting down.")


class Worker:
    """Runs one function at a time elsewhere, and starts afresh if the other side dies or hangs."""

    def __init__(self, make_executor: Callable[[], Executor]) -> None:
        self._make_executor = make_executor
        self._executor: Executor | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a function there. Pure functions are safe to try again."""
        by_reference = list(map(remote.by_reference, args))
        for _ in range(ATTEMPTS):
            executor = self._current()
            try:
                result = executor.submit(remote.call, function, by_reference, kwargs).result()
                if isinstance(result, remote.NotCached):
                    result = executor.submit(remote.call, function, args, kwargs).result()
                return result
            except BrokenExecutor:
                if self._closed:
                    raise ShuttingDown from None
                if executor is self._executor:
                    log.warning("A worker was lost in %s; starting another", function)
                self.restart(executor)
        raise Refusal(
            f"The worker doing this crashed or hung {ATTEMPTS} times. Try a smaller network."
        )

    def _current(self) -> Executor:
        with self._lock:
            if self._closed:
                raise ShuttingDown
            self._executor = self._executor or self._make_executor()
            return self._executor

    def restart(self, only: Executor | None = None) -> None:
        """Let the executor go, after a short wait for its work. The next call makes a new one."""
        with self._lock:
            old = self._executor
            if old is None or only not in (None, old):
                return
            self._executor = None
        old.shutdown()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self.restart()


def probe_worker() -> Worker:
    """The worker for quick questions, which therefore never wait behind training."""
    return Worker(partial(LocalProcess, threads=1, niceness=0))


def training_workers(config: Config) -> list[Worker]:
    # All have the same number of threads, so that they round their sums alike.
    threads = min(loky.cpu_count(), max(2, loky.cpu_count() // config.workers))
    return [
        Worker(partial(LocalProcess, threads, TRAINING_NICENESS)) for _ in range(config.workers)
    ]
