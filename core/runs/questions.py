"""Long questions to a network, cut into calls short enough to pass between training's slices."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.errors import Refusal
from core.records import Network
from core.runs.budgets import ANSWERS_BYTES
from core.runs.cache import VisitorCache
from core.runs.calls import probes
from core.runs.lab import Lab

SECONDS = 120  # for a whole question
CALL_OPERATIONS = 10**10
CALL_BYTES = 2**23
GROUPS_A_CALL = 10
SHUFFLED_ROWS = 5000  # at most, and fewer if there are many groups

_answers = VisitorCache(ANSWERS_BYTES, 1200)


def predictor(lab: Lab, network: Network) -> Callable[[np.ndarray], np.ndarray]:
    """`probes.predict` for any number of rows. All its uses share one time limit."""
    deadline = time.monotonic() + SECONDS

    def predict(x: np.ndarray) -> np.ndarray:
        parts = _parts(len(x), _rows_a_call(network, x), deadline)
        return np.concatenate([lab.call_slow(probes.predict, network, x[part]) for part in parts])

    return predict


def test_answers(lab: Lab, network: Network, data: Dataset) -> np.ndarray:
    """The answers for the test rows, remembered."""
    if (answers := _answers.get("", network.key)) is None:
        answers = predictor(lab, network)(data.x_test)
        _answers.put("", network.key, answers, answers.nbytes)
    return answers


def importance(lab: Lab, network: Network, data: Dataset, groups: list[list[int]]) -> list[float]:
    """`probes.shuffled_errors`, with only the rows that it uses sent to the worker."""
    rows = min(SHUFFLED_ROWS, max(200, 200_000 // len(groups)))
    x, y = data.x_test[:rows], data.y_test[:rows]
    sample = replace(data, x=x, y=y, train_rows=0, key=f"{data.key}:{rows}")
    size = int(np.clip(_rows_a_call(network, x) // len(x), 1, GROUPS_A_CALL))
    return [
        rise
        for part in _parts(len(groups), size, time.monotonic() + SECONDS)
        for rise in lab.call_slow(probes.shuffled_errors, network, sample, groups[part])
    ]


def _rows_a_call(network: Network, x: np.ndarray) -> int:
    operations = network.nbytes // 2  # of a row: two for each parameter, which has four bytes
    return max(1, min(CALL_OPERATIONS // operations, CALL_BYTES // x[0].nbytes))


def _parts(count: int, size: int, deadline: float) -> Iterator[slice]:
    for start in range(0, count, size):
        if time.monotonic() > deadline:
            raise Refusal(
                f"This was stopped after {SECONDS} seconds, the limit on this shared server. "
                "Try fewer rows or a smaller network."
            )
        yield slice(start, start + size)
