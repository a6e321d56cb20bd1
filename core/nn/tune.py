"""The worker's side of `core.digits.tuning`."""

from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.digits.tuning import OWN_ROWS, mixed_with_mnist, tuning_recipe
from core.nn.engine import advance
from core.nn.probes import distorted, predict
from core.runs.records import Checkpoint, Network

COPIES = 128  # of one sample at most, or a lone sample would be learnt by heart


def tune(
    network: Network, digits: Dataset, x: np.ndarray, y: np.ndarray
) -> tuple[list[np.ndarray], tuple[float, float], tuple[float, float]]:
    """New weights, then the accuracy before and after on the samples and on MNIST's test set."""
    copies = np.arange(OWN_ROWS) % len(x)
    varied = distorted(x[copies], y[copies], ("affine", "elastic"), seed=0)
    varied[: len(x)] = x
    used = slice(COPIES * len(x))
    data = mixed_with_mnist(varied[used], y[copies][used], digits)
    checkpoint, _ = advance(tuning_recipe(network.recipe), data, Checkpoint(network.weights))
    tuned = replace(network, key=data.key, weights=checkpoint.weights)

    def accuracy(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        before, after = (np.mean(predict(n, x).argmax(axis=1) == y) for n in (network, tuned))
        return float(before), float(after)

    return tuned.weights, accuracy(x, y), accuracy(digits.x_test, digits.y_test)
