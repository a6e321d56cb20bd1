"""Telling a hung worker process from a slow one, and ending it.

A slow worker uses the processor or queues for it, however busy the machine. A hung one does
neither. Time is counted in looks, so a server that was itself suspended blames no worker.
"""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

import loky
import psutil

from core.side_process import processor_seconds

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
PATIENCE = 12  # looks in a row without a sign of life
SPIN_SECONDS = 600.0  # far more than any call needs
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


class WatchedExecutor(loky.ProcessPoolExecutor):
    """An executor of one process, which it kills if it hangs. It is then broken, as by a crash."""

    def _start_executor_manager_thread(self) -> None:
        if self._executor_manager_thread is None:
            super()._start_executor_manager_thread()
            arguments = (self._executor_manager_thread, Vitals(*self._processes))
            threading.Thread(target=_watch, args=arguments, daemon=True).start()


def _watch(manager: Any, vitals: Vitals) -> None:
    """Watch for as long as loky's manager thread lives, since Python waits for that to exit."""
    closing_looks = 0
    while manager.is_alive():
        time.sleep(LOOK_SECONDS)
        closing_looks += bool(manager.is_shutting_down())
        with suppress(psutil.NoSuchProcess):
            for pid in set(manager.processes) - {
                vitals.process.pid
            }:  # loky replaces one that leaks
                vitals = Vitals(pid)
            if vitals.is_hung(min(list(manager.pending_work_items), default=None)):
                log.warning("Worker %d hangs; ending it", vitals.process.pid)
            elif closing_looks < PATIENCE:
                continue
            # While we hold the worker's ends of the pipes too, half a message is waited for ever.
            manager.call_queue._reader.close()
            manager.result_queue._writer.close()
            vitals.process.kill()
            return
