"""Workers, each behind a `concurrent.futures.Executor`: a local process or a Dask cluster."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from functools import partial
from pathlib import Path

import loky
from loky.backend.context import LokyContext

from core.errors import Refusal
from core.runs import remote
from core.runs.calls import P, R
from core.runs.config import Config
from core.runs.watchdog import WatchedExecutor

log = logging.getLogger(__name__)

ATTEMPTS = 3
TRAINING_NICENESS = 10  # pages and predictions go first
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), os.getenv("PYTHONPATH", "")]),
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",  # no faster here, and it announces itself in the operator's log
    "OPENBLAS_NUM_THREADS": "1",  # NumPy's idle threads would spin on TensorFlow's cores
    "MALLOC_ARENA_MAX": "1",  # only the first arena can be trimmed fully
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e9",  # the default takes a large network for a leak
}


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
                log.warning("A worker was lost in %s; starting another", function)
                self.restart(executor)
            except RuntimeError as error:
                if "cannot schedule new futures" not in str(error):
                    raise
                # Unless we replaced it, Python is exiting: it ends executors before `atexit` runs.
                if executor is self._executor:
                    raise ShuttingDown from error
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


def local_process(threads: int, niceness: int) -> Executor:
    # Unlike multiprocessing, loky does not import `__main__` again, which here is a page.
    return WatchedExecutor(
        max_workers=1,
        context=LokyContext(),  # by name, it would be the copy that scikit-learn brings along
        initializer=remote.start_worker,
        initargs=(os.getpid(), threads, niceness),
        env=ENVIRONMENT,
    )


def probe_worker() -> Worker:
    """The worker for quick questions, which therefore never wait behind training."""
    return Worker(partial(local_process, threads=1, niceness=0))


def training_workers(config: Config) -> list[Worker]:
    # All have the same number of threads, so that they round their sums alike.
    threads = min(loky.cpu_count(), max(2, loky.cpu_count() // config.workers))
    return [
        Worker(partial(local_process, threads, TRAINING_NICENESS)) for _ in range(config.workers)
    ]
