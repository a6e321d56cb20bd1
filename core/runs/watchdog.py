"""Telling a hung worker process from a slow one, and ending it.

A slow worker uses the processor or queues for it, however busy the machine. A hung one does
neither. Time is counted in looks, so a server that was itself suspended blames no worker.
"""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress

import psutil

from core.side_process import processor_seconds

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
PATIENCE = 12  # looks in a row without a sign of life
SPIN_SECONDS = 600.0  # far more than any call needs
DYING_SECONDS = 2.0
IDLE_SECONDS = 0.05  # processor time that an idle worker's own threads may use meanwhile


def wants_processor(pid: int) -> bool:
    """Whether any thread is running, queueing to run, or waiting for the disk."""
    for id in [thread.id for thread in psutil.Process(pid).threads()] if psutil.LINUX else [pid]:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(id).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                return True
    return False


class Vitals:
    """What has been seen of one process."""

    def __init__(self, pid: int) -> None:
        self.process = psutil.Process(pid)
        self._call: int | None = None
        self._used_before_call = self._used_when_alive = 0.0
        self._silent_looks = 0

    def is_hung(self, call: int | None) -> bool:
        """Take a look. `call` is the number of the call that it should be working on, if any."""
        used = processor_seconds(self.process)
        if fresh := (call is None or call != self._call):
            self._call, self._used_before_call = call, used
        if (
            fresh
            or used - self._used_when_alive > IDLE_SECONDS
            or wants_processor(self.process.pid)
        ):
            self._used_when_alive, self._silent_looks = used, 0
        else:
            self._silent_looks += 1
        return self._silent_looks >= PATIENCE or used - self._used_before_call > SPIN_SECONDS


class Watchdog:
    """Kills a process that hangs in a call. Its caller then finds it lost, as after a crash."""

    def __init__(self, pid: int, hang_up: Callable[[], None]) -> None:
        try:
            self._vitals = Vitals(pid)
        except psutil.NoSuchProcess as error:
            raise BrokenExecutor from error
        self._call: int | None = None
        self._numbers, self._hang_up = itertools.count(), hang_up
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._call = next(self._numbers)
        try:
            yield
        finally:
            self._call = None

    def kill(self) -> None:
        process, deadline = self._vitals.process, time.monotonic() + DYING_SECONDS
        with suppress(psutil.NoSuchProcess):
            process.kill()
        while process.is_running() and time.monotonic() < deadline:
            time.sleep(0.005)  # `wait` would reap it behind the back of whoever started it
        self._hang_up()  # its own children may hold its end of the line open

    def _watch(self) -> None:
        process = self._vitals.process
        with suppress(psutil.NoSuchProcess):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if self._vitals.is_hung(self._call):
                    log.warning("Worker %d hangs; ending it", process.pid)
                    break
                time.sleep(LOOK_SECONDS)
        self.kill()
