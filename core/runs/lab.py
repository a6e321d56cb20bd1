"""What a server has one of: its workers and its store. Visitors reach them through a `Session`."""

import atexit
import signal
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress

import numpy as np

from core.data.mnist import mnist
from core.data.plan import Plan
from core.data.sources import MNIST
from core.digits.reader import shipped_network
from core.digits.tuning import MOST_FORGOTTEN, rehearsal, tuning_recipe
from core.errors import Refusal, logged
from core.recipe.presets import DIGITS
from core.records import Network, Tuned
from core.runs import memory
from core.runs.calls import P, R, probes, tune
from core.runs.config import Config
from core.runs.copies import Copies
from core.runs.datasets import DatasetCache
from core.runs.repository import RunRepository
from core.runs.scheduler import Scheduler
from core.runs.session import Session
from core.runs.state import Event
from core.runs.store import Store, StoreError
from core.runs.workers import Worker, probe_worker, training_workers


class Lab:
    def __init__(self, config: Config | None = None, workers: list[Worker] | None = None) -> None:
        self.config = config or Config()
        self.is_present: Callable[[str], bool] = lambda visitor: True
        self._store_trouble = ""
        try:
            self._store = Store(self.config.home / "runs.sqlite")
        except StoreError as error:
            self._store = Store(None)
            self._store_trouble = (
                f"{error} You can train as usual, but runs last only until it restarts."
            )
        self._datasets = DatasetCache(self._store)
        self._runs = RunRepository(self._store, self._datasets, self.config.disk_mb)
        self._probe = probe_worker()
        self._cluster = None
        if self.config.dask and not workers:
            from core.runs.cluster import Cluster  # Dask is an optional extra

            self._cluster = Cluster(self.config.dask)
            workers = [self._cluster.new_worker()]
        default = DIGITS["Default"]
        self._scheduler = Scheduler(
            workers or training_workers(self.config),
            save=self._runs.save,
            shared_bytes=self.config.shared_mb * 2**20,
            warm_up=lambda: (default, self._datasets.dataset("", MNIST, default)),
        )
        if self._cluster:
            self._cluster.start(self._scheduler.add_worker)
        self._closed = threading.Event()
        self._housekeeper = threading.Thread(target=self._keep_house, daemon=True)
        self._housekeeper.start()
        threading.Thread(target=self._warm_up_probe, daemon=True).start()
        atexit.register(self.close)
        _exit_on_sigterm()

    @property
    def trouble(self) -> str:
        """What visitors should know about the store and the cluster."""
        return f"{self._store_trouble} {self._cluster.trouble if self._cluster else ''}".strip()

    def session(self, visitor: str) -> Session:
        copies = Copies(visitor, self._store, self._runs, self.fine_tune)
        return Session(visitor, self._store, self._runs, self._datasets, self._scheduler, copies)

    def call_quick(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a function of `core.runs.calls` on the probe worker, which never trains."""
        return self._probe.call(function, *args, **kwargs)

    def call_slow(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a function of `core.runs.calls` between the slices of a training worker."""
        with self._reserve(None) as worker:
            return worker.call(function, *args, **kwargs)

    def call_compiled(
        self, plan: Plan, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call a function that trains by `plan`, on the worker that has compiled it."""
        with self._reserve(plan.structure) as worker:
            return worker.call(function, *args, **kwargs)

    def prepare_tuning(self, network: Network) -> None:
        """Compile the tuning in idle time, ahead of the first correction."""
        self._scheduler.precompile(tuning_recipe(network.recipe), rehearsal())

    def fine_tune(
        self,
        network: Network,
        pictures: list[np.ndarray],
        labels: list[int],
        most_forgotten: float = MOST_FORGOTTEN,
    ) -> Tuned:
        x, y = np.reshape(pictures, (len(pictures), -1)), np.array(labels, np.float32)
        plan = Plan.of(tuning_recipe(network.recipe), rehearsal())
        data = mnist(), rehearsal()
        tuned = self.call_compiled(
            plan, tune.tune, network, plan.recipe, *data, x, y, most_forgotten
        )
        if tuned is None:
            raise Refusal(
                f"Learning that would cost over {100 * MOST_FORGOTTEN:g} points on MNIST, so "
                "nothing was changed."
            )
        return tuned

    def wait_until_warm(self) -> None:
        self.call_quick(probes.warm_up, shipped_network())
        self._scheduler.wait_for(self._scheduler.is_warm)

    def close(self) -> None:
        """Pause and save all training. This happens by itself when the program ends."""
        if self._closed.is_set():
            return
        self._closed.set()
        atexit.unregister(self.close)
        if self._cluster:
            self._cluster.close()
        self._scheduler.close()
        self._housekeeper.join()
        self._runs.save_again()
        self._store.close()
        self._probe.close()

    @contextmanager
    def _reserve(self, structure: Hashable) -> Iterator[Worker]:
        """A training worker for a page, which unlike a run cannot wait for a cluster to return."""
        with (
            self._cluster.without_waiting() if self._cluster else nullcontext(),
            self._scheduler.reserve(structure) as worker,
        ):
            yield worker

    def _warm_up_probe(self) -> None:
        with logged("Warming up the probe worker"), suppress(Refusal):
            self.call_quick(probes.warm_up, shipped_network())

    def _keep_house(self) -> None:
        seen: dict[str, float] = {}  # when each visitor with work in hand was last here
        tidied = 0.0
        while not self._closed.wait(min(2.0, self.config.grace_seconds / 4)):
            with logged("Housekeeping"), suppress(StoreError):
                memory.release()
                runs, now = self._scheduler.runs(), time.time()
                visitors = {run.visitor for run in runs}
                seen = {v: now if self.is_present(v) else seen.get(v, now) for v in visitors}
                for run in runs:
                    if now - seen[run.visitor] > self.config.grace_seconds:
                        away = "This run was paused while you were away."
                        self._scheduler.halt(run, Event.PAUSE, away)
                if now - tidied > 60:
                    tidied = now
                    self._runs.save_again()
                    self._store.expire(now)
                self._store.save_progress([run for run in runs if run.step and not run.unsaved])


def _exit_on_sigterm() -> None:
    """Left to its default, SIGTERM ends Python without running `atexit`."""
    in_main = threading.current_thread() is threading.main_thread()
    if in_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
