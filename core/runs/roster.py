"""The workers of one Dask scheduler: which can be used, and replacing those that cannot."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from typing import Any

from distributed import Client, Nanny

from core.errors import logged
from core.runs import watchdog

log = logging.getLogger(__name__)

ANSWER_SECONDS = 5.0
RESTART_SECONDS = 60.0
EXAMINATIONS = 3  # one could fall just as a busy worker ends its work, before its next heartbeat


class Roster:
    """It lasts as long as the client's connection. Workers are known by their addresses."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.replacing: dict[str, asyncio.Task[None]] = {}
        self._scheduler_id = ""
        self._workers: dict[str, dict[str, Any]] = {}  # as the scheduler describes them
        self._stuck_looks: Counter[str] = Counter()
        self._dismissed: set[str] = set()

    @property
    def usable(self) -> list[str]:
        return [address for address in self._workers if address not in self._dismissed]

    def has_nanny(self, address: str) -> bool:
        """Whether there is a process beside the worker that can start it again."""
        return bool(self._workers[address]["nanny"])

    async def look(self) -> None:
        """Catch up with the scheduler. Raises `OSError` if it has gone."""
        if self.client.status != "running" or not self.client.scheduler:
            raise ConnectionError("The connection was closed")
        told = await asyncio.wait_for(self.client.scheduler.identity(n_workers=-1), ANSWER_SECONDS)
        if self._scheduler_id not in ("", told["id"]):
            raise ConnectionError("Another scheduler has taken its place")
        self._scheduler_id, before, self._workers = told["id"], self._workers, told["workers"]
        self.replacing = {it: task for it, task in self.replacing.items() if not task.done()}
        # One that has no nanny cannot be replaced, so it is taken back if it recovers.
        out = [it for it in self._workers if self.has_nanny(it) or not self._is_free(it)]
        self._dismissed &= {*out, *self.replacing}
        stuck = [it for it in self.usable if it in before and self._seems_stuck(it, before[it])]
        self._stuck_looks = Counter({it: self._stuck_looks[it] + 1 for it in stuck})
        overdue = [it for it in stuck if self._stuck_looks[it] > watchdog.PATIENCE - EXAMINATIONS]
        await asyncio.gather(*map(self._examine, overdue))

    def dismiss(self, address: str) -> None:
        """Use a worker no more, and have its nanny start another."""
        if address in self.usable:
            self._dismissed.add(address)
            if self.has_nanny(address):
                self.replacing[address] = asyncio.create_task(self._restart(address))

    def _seems_stuck(self, address: str, before: dict[str, Any]) -> bool:
        return self._is_full(address) or self._workers[address]["last_seen"] == before["last_seen"]

    def _is_full(self, address: str) -> bool:
        """Dask pauses a worker near its memory limit. What it has begun may still finish."""
        return self._is_idle(address) and self._workers[address]["status"] == "paused"

    def _is_free(self, address: str) -> bool:
        return self._is_idle(address) and self._workers[address]["status"] == "running"

    def _is_idle(self, address: str) -> bool:
        return not self._workers[address]["metrics"].get("task_counts", {}).get("executing")

    async def _examine(self, address: str) -> None:
        full = self._is_full(address)
        if not full and (not self.has_nanny(address) or await self._is_working(address)):
            del self._stuck_looks[address]
        elif self._stuck_looks[address] >= watchdog.PATIENCE:
            log.warning("The Dask worker at %s %s", address, "is full" if full else "hangs")
            self.dismiss(address)

    async def _is_working(self, address: str) -> bool:
        """Ask the nanny, since a worker that is busy loading a library sends no heartbeats."""
        with suppress(Exception):  # its machine may be gone
            asked = self.client.run(_wants_processor, workers=[address], nanny=True)
            return any((await asyncio.wait_for(asked, ANSWER_SECONDS)).values())
        return False

    async def _restart(self, address: str) -> None:
        with logged(f"Restarting the Dask worker at {address}"):
            await self.client.restart_workers([address], RESTART_SECONDS, raise_for_error=False)
        self._workers.pop(address, None)  # its successor may have the same address


def _wants_processor(dask_worker: Nanny) -> bool:
    return dask_worker.pid is not None and watchdog.wants_processor(dask_worker.pid)
