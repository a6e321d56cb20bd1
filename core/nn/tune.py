"""Fine-tuning a network on a few samples of handwriting, without letting it forget MNIST."""

from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.nn.engine import advance
from core.nn.probes import distorted, load, predict
from core.recipe import Recipe
from core.records import Checkpoint, Network, Tuned

OWN_ROWS = 768  # copies of the samples, a quarter of them distorted
COPIES = 128  # of one sample at most, or a lone sample would outweigh MNIST
CANDIDATES = 20_000  # MNIST's first training rows, searched for look-alikes
SHARES = (1, 0.8, 0.6, 0.4, 0.2, 0.1)  # of the way to the new weights
LEARNT = 0.8  # the probability of a sample's label


def tune(
    network: Network,
    recipe: Recipe,
    digits: Dataset,
    rehearsal: Dataset,
    x: np.ndarray,
    y: np.ndarray,
    most_forgotten: float,
) -> Tuned | None:
    """The samples `x` and their look-alikes in `digits` displace training rows of `rehearsal`.

    Returns None if even a small step costs more than `most_forgotten` of the test accuracy.
    """
    copies = np.arange(min(OWN_ROWS, COPIES * len(x))) % len(x)
    varied, bent = x[copies], copies[: len(copies) // 4]
    varied[: len(bent)] = distorted(x[bent], y[bent], ("elastic",), seed=0)
    rivals = _look_alikes(digits, x, y)
    rows = rehearsal.train_rows
    kept = np.r_[: rows - len(copies) - len(rivals), rows : len(rehearsal.y)]
    mixed_x = np.r_[varied, digits.x[rivals], rehearsal.x[kept]]
    mixed_y = np.r_[y[copies], digits.y[rivals], rehearsal.y[kept]]
    data = Dataset(mixed_x, mixed_y, rows, rehearsal.classes)
    checkpoint, _ = advance(recipe, data, Checkpoint(network.weights))

    # Batch normalisation's statistics stay: they would follow the few samples, not the digits.
    learns = [weight.trainable for weight in load(network).model.weights]

    def moved(share: float) -> Network:
        moves = zip(network.weights, checkpoint.weights, learns, strict=True)
        weights = [old + share * (new - old) if free else old for old, new, free in moves]
        return replace(network, key=f"{data.key}:{share}", weights=weights)

    # Going further than the samples need spoils the same writer's other digits.
    enough = next((share for share in SHARES[::-1] if _has_learnt(moved(share), x, y)), 1)
    before = _accuracy(network, digits.x_test, digits.y_test)
    for tuned in map(moved, SHARES[SHARES.index(enough) :]):
        after = _accuracy(tuned, digits.x_test, digits.y_test)
        if round(before - after - most_forgotten, 9) <= 0 and not checkpoint.exploded:
            samples = _accuracy(network, x, y), _accuracy(tuned, x, y)
            return Tuned(tuned, samples, (before, after))
    return None


def _has_learnt(network: Network, x: np.ndarray, y: np.ndarray) -> bool:
    return bool(predict(network, x)[np.arange(len(y)), y.astype(int)].min() >= LEARNT)


def _accuracy(network: Network, x: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean(predict(network, x).argmax(axis=1) == y))


def _look_alikes(digits: Dataset, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """MNIST's rows that are most like a sample but are another digit: the likeliest to be lost."""

    def direction(pixels: np.ndarray) -> np.ndarray:
        return pixels / (np.linalg.norm(pixels.astype(np.float32), axis=1, keepdims=True) + 1)

    blocks = np.split(digits.x[:CANDIDATES], 10)
    likeness = np.concatenate([direction(block) @ direction(x).T for block in blocks])
    likeness[digits.y[:CANDIDATES, None] == y] = 0
    return np.argsort(-likeness, axis=0)[: OWN_ROWS // len(x)].ravel()
