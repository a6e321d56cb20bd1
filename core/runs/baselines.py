"""Fitting the simpler methods that a network is compared with, away from the training workers."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from typing import NamedTuple

from core.data.dataset import Dataset
from core.runs import turns
from core.runs.budgets import BASELINE_BYTES
from core.side_process import SideProcess

SECONDS = 20.0  # for each method
QUICK_SECONDS = 1.5  # about what a process takes to start, so quicker fits stay in the server

_quick = turns.Lane(1)


class Baseline(NamedTuple):
    figures: dict[str, float]  # empty if it was stopped
    note: str = ""  # a sentence, if it was stopped or did not see all training rows


def fit(visitor: str, data: Dataset) -> dict[str, Baseline]:
    """By method. One that is stopped hides no other."""
    if _likely_seconds(data) <= QUICK_SECONDS:
        from threadpoolctl import threadpool_limits

        with _quick.turn(visitor), threadpool_limits(1, "openmp"):
            return _each(data, data.baseline)
    process = SideProcess("sklearn.ensemble", BASELINE_BYTES)
    with turns.shared.large(visitor), closing(process):
        return _each(data, lambda method: process.call(SECONDS, data.baseline, method))


def _likely_seconds(data: Dataset) -> float:
    """Boosting takes the most: 100 trees for each output, which look at every bin and row."""
    rows, features = data.x.shape
    return 100 * data.task.outputs * (2e-3 + features * (1e-4 + 5e-9 * rows))


def _each(data: Dataset, figures: Callable[[str], dict[str, float]]) -> dict[str, Baseline]:
    found = {}
    for method in data.task.methods:
        rows = data.task.fitting_rows(method, data.x_train)
        fewer = f"{method} learnt from {rows:,} of the {data.train_rows:,} training rows."
        try:
            found[method] = Baseline(figures(method), fewer if rows < data.train_rows else "")
        except TimeoutError:
            limit = f"after {SECONDS:g} seconds, the limit on this shared server"
            found[method] = Baseline({}, f"{method} was stopped {limit}.")
        except (MemoryError, BrokenExecutor):
            found[method] = Baseline({}, f"{method} needs more memory than this server allows.")
    return found
