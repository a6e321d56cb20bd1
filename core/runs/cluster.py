"""Training on a Dask cluster, whose workers can import `core`. Any part of it may come and go.

All dealings with Dask are on one event loop, in a thread of its own.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

from distributed import Client, KilledWorker

from core.errors import Refusal
from core.runs import watchdog
from core.runs.roster import ANSWER_SECONDS, Roster
from core.runs.workers import ShuttingDown, Worker

log = logging.getLogger(__name__)

UNREACHABLE = "The training cluster cannot be reached. Runs wait, and go on when it is back."
NO_WORKERS = "The training cluster has no workers. Runs wait, and go on when one joins."

_may_wait = ContextVar("may_wait", default=True)


class Cluster:
    """Has a seat for each of Dask's workers, behind a `Worker`, so that its caches stay warm.

    When a worker leaves, its seat's calls go to the others until a newcomer takes it.
    """

    def __init__(self, address: str) -> None:
        self.trouble = UNREACHABLE  # why nothing can be computed now
        self.roster: Roster | None = None
        self._address = address
        self._seats: list[str] = []  # the address of each one's worker, or ""
        self._loop = asyncio.new_event_loop()
        self._lock = threading.Lock()  # no task is added to a loop that has been told to end
        self._closed = False
        self._closing = asyncio.Event()

    def new_worker(self) -> Worker:
        self._seats.append("")
        return Worker(partial(Seat, self, len(self._seats) - 1))

    def start(self, add_worker: Callable[[Worker], None]) -> None:
        """Connect in the background. `add_worker` is given each new seat's worker."""

        def serve() -> None:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve(add_worker))

        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """End all calls, and leave the cluster as it is."""
        with self._lock:
            self._closed = True
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(ANSWER_SECONDS)

    @contextmanager
    def without_waiting(self) -> Iterator[None]:
        """While there is `trouble`, calls from this block are refused."""
        token = _may_wait.set(False)
        try:
            yield
        finally:
            _may_wait.reset(token)

    def run(self, function: Callable[[], Coroutine[Any, Any, Any]]) -> Future[Any]:
        """Run a coroutine on the loop. If the cluster is closed first, it raises `ShuttingDown`."""

        async def until_closed() -> Any:
            try:
                return await function()
            except asyncio.CancelledError:
                raise ShuttingDown from None

        with self._lock:
            if self._closed:
                raise ShuttingDown
            return asyncio.run_coroutine_threadsafe(until_closed(), self._loop)

    def occupant(self, seat: int) -> str:
        return self._seats[seat] if self.roster and self._seats[seat] in self.roster.usable else ""

    async def _serve(self, add_worker: Callable[[Worker], None]) -> None:
        connected = asyncio.create_task(self._stay_connected(add_worker))
        await self._closing.wait()
        connected.cancel()
        await asyncio.wait([connected], timeout=1.0)

    async def _stay_connected(self, add_worker: Callable[[Worker], None]) -> None:
        reported = False
        while not self._closed:
            client = None
            try:
                client = Client(
                    self._address, asynchronous=True, set_as_default=False, timeout=ANSWER_SECONDS
                )
                self.roster, reported = Roster(await client), False
                while not self._closed:
                    await self.roster.look()
                    self._seat(self.roster.usable, add_worker)
                    self.trouble = "" if self.roster.usable or self.roster.replacing else NO_WORKERS
                    await asyncio.sleep(watchdog.LOOK_SECONDS)
            except Exception as error:
                self.trouble = UNREACHABLE
                if not reported:
                    log.warning("Waiting for the Dask scheduler at %s: %r", self._address, error)
                reported = True
            finally:
                self.roster = None
                if client:
                    with suppress(Exception):
                        await client.close(timeout=ANSWER_SECONDS)
            await asyncio.sleep(watchdog.LOOK_SECONDS)

    def _seat(self, usable: list[str], add_worker: Callable[[Worker], None]) -> None:
        self._seats = [address if address in usable else "" for address in self._seats]
        for address in usable:
            if address not in self._seats:
                if "" not in self._seats:
                    add_worker(self.new_worker())
                self._seats[self._seats.index("")] = address


class Seat(Executor):
    """Like a local process, it breaks if its worker is lost, and shutting it down ends that."""

    def __init__(self, cluster: Cluster, number: int) -> None:
        self._cluster, self._number = cluster, number
        self._used = ""  # the worker that had the last call

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._cluster.run(partial(self._call, _may_wait.get(), fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with suppress(ShuttingDown):
            self._cluster.run(self._replace).result()

    async def _call(
        self, may_wait: bool, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """Losing the scheduler is no fault of the call's, so it is sent again however often."""
        cluster = self._cluster
        while True:
            if (roster := cluster.roster) and roster.client.status == "running" and roster.usable:
                stand_in = roster.usable[self._number % len(roster.usable)]
                self._used = address = cluster.occupant(self._number) or stand_in
                task = roster.client.submit(fn, *args, workers=[address], pure=False, **kwargs)
                answer = asyncio.ensure_future(roster.client.gather(task))
                try:
                    await self._wait(answer, roster, address)
                    if answer.done() and not answer.cancelled():
                        if isinstance(error := answer.exception(), KilledWorker):
                            raise BrokenExecutor from error
                        if error is None or task.status == "error":
                            return answer.result()
                finally:
                    answer.cancel()
                    task.release()
            elif cluster.trouble and not may_wait:
                raise Refusal(cluster.trouble)
            await asyncio.sleep(watchdog.LOOK_SECONDS)

    async def _wait(self, answer: asyncio.Future[Any], roster: Roster, address: str) -> None:
        """Wait for an answer, for as long as the connection lasts."""
        waited = 0.0
        while not answer.done() and roster is self._cluster.roster:
            if waited > watchdog.SPIN_SECONDS:
                roster.dismiss(address)
            if address not in roster.usable:
                raise BrokenExecutor
            await asyncio.wait([answer], timeout=watchdog.LOOK_SECONDS)
            waited += watchdog.LOOK_SECONDS

    async def _replace(self) -> None:
        roster, own = self._cluster.roster, self._cluster.occupant(self._number)
        if roster and own and own == self._used and roster.has_nanny(own):
            roster.dismiss(own)
            while roster is self._cluster.roster and own in roster.replacing:
                await asyncio.sleep(watchdog.LOOK_SECONDS)
