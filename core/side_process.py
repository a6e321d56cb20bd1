"""A short-lived process without TensorFlow, for work that must be stopped if it takes too much."""

import os
import pkgutil
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import loky
import psutil
from loky.backend.context import LokyContext

R = TypeVar("R")

NICENESS = 10
STARTING_SECONDS = 60
PATIENCE = 6  # seconds on the clock for each of the processor, in case the process hangs
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e10",
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own reserves more than any limit allows
}


def processor_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


class SideProcess:
    """It imports `module`, and may then grow by `nbytes` (on Linux). Closing frees all of that."""

    def __init__(self, module: str, nbytes: int) -> None:
        self._setup = os.getpid(), module, nbytes
        self._executor: loky.ProcessPoolExecutor | None = None

    def call(self, seconds: float, function: Callable[..., R], *args: Any) -> R:
        """Raises `TimeoutError`, `MemoryError` or `BrokenExecutor`.

        The seconds are the processor's, so that the outcome does not depend on the server's load.
        """
        try:
            if self._executor is None:
                self._executor = loky.ProcessPoolExecutor(1, context=LokyContext(), env=ENVIRONMENT)
                self._executor.submit(_start, *self._setup).result(STARTING_SECONDS)
            process = psutil.Process(self._executor.submit(os.getpid).result(STARTING_SECONDS))
            allowed = processor_seconds(process) + seconds
            last_chance = time.monotonic() + PATIENCE * seconds
            answer = self._executor.submit(function, *args)
            while not answer.done():
                if processor_seconds(process) >= allowed or time.monotonic() > last_chance:
                    raise TimeoutError
                wait([answer], 0.1)
            return answer.result()
        except psutil.NoSuchProcess as error:
            self.close()
            raise BrokenExecutor from error
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def _start(server: int, module: str, nbytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    threading.Thread(target=_end_with, args=(server,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    pkgutil.resolve_name(module)
    if psutil.LINUX:
        process = psutil.Process()
        hard = process.rlimit(psutil.RLIMIT_DATA)[1]
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + nbytes, hard))


def _end_with(server: int) -> None:
    with suppress(psutil.Error):
        psutil.Process(server).wait()
    os._exit(0)
