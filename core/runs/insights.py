"""Questions about a classifier of pictures, sized so that none holds a worker for long."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from core.data.dataset import Dataset
from core.recipe.distortion import Distortion
from core.records import Network
from core.runs.calls import insight
from core.runs.lab import Lab
from core.runs.questions import CALL_OPERATIONS

QUICK_OPERATIONS = 2 * 10**9  # the most that the probe worker is asked for
LARGE_BYTES = 8 * 10**6  # a larger network is asked about fewer pictures
PASSES = 3  # through the network for an attack: forward, back, and forward again


@dataclass(frozen=True, eq=False)
class Sample:
    """Test pictures, taken evenly from all of them."""

    key: str
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def of(
        cls, data: Dataset, rows: int, *networks: Network, only: Collection[int] = ()
    ) -> "Sample":
        """With `only`, just of those classes."""
        if any(network.nbytes > LARGE_BYTES for network in networks):
            rows = rows * 2 // 5
        y = data.y_test.astype(int)
        wanted = np.flatnonzero(np.isin(y, list(only) or y))
        count = min(rows, len(wanted))
        taken = wanted[np.arange(count) * len(wanted) // count]
        return cls(f"{data.key}:{rows}:{sorted(only)}", data.x_test[taken], y[taken])


def layers(lab: Lab, network: Network, sample: Sample) -> list[dict[str, np.ndarray]]:
    return lab.call_slow(insight.layers, network, sample.x, sample.y)


def accuracy_curves(
    lab: Lab, networks: Collection[Network], sample: Sample, name: str
) -> list[list[float]]:
    """Each network's accuracy at each strength of one kind of distortion."""
    with ThreadPoolExecutor(len(networks)) as threads:  # so that they can have a worker each
        return list(threads.map(lambda network: _curve(lab, network, sample, name), networks))


def _curve(lab: Lab, network: Network, sample: Sample, name: str) -> list[float]:
    distortions = Distortion.each_strength(name)
    size = max(1, CALL_OPERATIONS // _operations(network, sample, distortions[-1]))
    parts = [distortions[at : at + size] for at in range(0, len(distortions), size)]
    return [
        accuracy
        for part in parts
        for accuracy in lab.call_slow(insight.accuracies, network, sample.x, sample.y, part)
    ]


def fooled(
    lab: Lab, network: Network, sample: Sample, distortion: Distortion, example: int
) -> tuple[float, np.ndarray, np.ndarray]:
    quick = _operations(network, sample, distortion) <= QUICK_OPERATIONS
    call = lab.call_quick if quick else lab.call_slow
    return call(insight.fooled, network, sample.x, sample.y, distortion, example)


def _operations(network: Network, sample: Sample, distortion: Distortion) -> int:
    return network.nbytes // 2 * len(sample.y) * (PASSES if distortion.attack else 1)
