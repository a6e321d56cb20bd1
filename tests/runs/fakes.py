"""Workers that only count steps, for tests of everything but the learning."""

import os
import queue
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from core.data.plan import Plan
from core.records import Checkpoint, History, Point, Snapshot
from core.runs.calls import engine
from core.runs.remote import load

SLICE_STEPS = 100
CRASHING_SEED = 13


def advance(recipe, data, checkpoint, until, seconds, prompt):
    """Take a slice's steps. The one weight is the number of steps taken."""
    start = checkpoint.step if checkpoint else 0
    step = min(until, start + SLICE_STEPS)
    epoch = step / Plan.of(recipe, data).epoch_steps
    measured = History(
        points=(Point(epoch, 1.0),) * (step > start),
        snapshots=() if checkpoint else (Snapshot(0.0, 1.0, [], [], [], [], [], []),),
    )
    return Checkpoint([np.array([float(step)])], step=step, seconds=step / 1000), measured


class FakeWorker:
    """Works in this process. If `held`, each slice waits for `release`."""

    def __init__(self, held=False):
        self.held, self.waiting, self._outcomes = held, False, queue.SimpleQueue()

    def call(self, function, *arguments):
        if function != engine.advance:
            return None
        checkpoint, measured = advance(*arguments)
        outcome = "trains"
        if self.held:
            self.waiting = True
            outcome = self._outcomes.get()
        if outcome == "fails":
            raise ArithmeticError
        if outcome == "explodes":
            checkpoint = replace(checkpoint, weights=[np.array([np.nan])], exploded=True)
        return checkpoint, measured

    def release(self, outcome="trains"):
        """End the slice that is waiting: it trains, explodes or fails."""
        self.waiting = False
        self._outcomes.put(outcome)

    def close(self):
        self.held = False
        self.release()

    def restart(self):
        pass


def _advance_in_a_process(recipe, *arguments):
    if recipe.seed == CRASHING_SEED:
        os._exit(1)
    time.sleep(0.02)
    return advance(recipe, *arguments)


def _nothing(*_):
    pass


MODULES = {
    "core.nn": SimpleNamespace(use_threads=_nothing),
    "core.nn.engine": SimpleNamespace(advance=_advance_in_a_process, prepare=_nothing),
    "core.nn.probes": SimpleNamespace(warm_up=_nothing),
}


def load_without_tensorflow():
    """Stands in for `load`, and leaves all else about a real worker process as it is."""
    sys.modules.update(MODULES)
    load()


def dask_setup(worker):
    """Dask calls this in a worker that preloads this module."""
    sys.modules.update(MODULES)
