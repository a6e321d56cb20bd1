"""The rows of each epoch: all of MNIST's training set, and a fresh draw from larger pools."""

from collections.abc import Callable, Iterator

import numpy as np

from core.data.dataset import Dataset
from core.data.mnist import SIDE, mnist
from core.digits.reader import CLASSES, NO_DIGIT
from core.digits.strokes import Strokes, prepare
from core.digits.training import hands
from core.digits.training.sources import KEPT_OUT, Written, pen_digits, sketches

Rows = tuple[np.ndarray, np.ndarray]  # pixels [rows, 784] and labels

MIRRORED = (3, 7, 9)  # digits that are none in a mirror
TURNED = (2, 3, 5, 6, 8, 9)  # and on their sides


def epochs(styled: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Iterator[Dataset]:
    """`styled` gives MNIST's digits the strokes that other countries write."""
    rng, digits = np.random.default_rng(0), mnist()
    real = [digit for digit in pen_digits() if digit.writer not in KEPT_OUT]
    sketched = [sketch for sketch in sketches() if sketch.label.isdigit()]
    shapes = [sketch for sketch in sketches() if not sketch.label.isdigit()]

    def pick(among: list[Written]) -> Written:
        return among[rng.integers(len(among))]

    def drawn(strokes: Strokes, looseness: float) -> np.ndarray:
        return prepare(hands.rewritten(strokes, rng, looseness), rng.uniform(1.9, 3)).ravel()

    def written(among: list[Written], count: int) -> Rows:
        chosen = [pick(among) for _ in range(count)]
        labels = np.array([int(digit.label) for digit in chosen])
        return np.array([drawn(digit.strokes, 1) for digit in chosen]), labels

    def others(make: Callable[[], Strokes], count: int) -> Rows:
        return np.array([drawn(make(), 0.7) for _ in range(count)]), np.full(count, NO_DIGIT)

    def number() -> Strokes:
        row = [pick(real).strokes for _ in range(2 if rng.random() < 0.85 else 3)]
        return hands.in_a_row(row, rng, (-0.1, 0.4))

    def figure() -> Strokes:
        makers = [hands.doodle, hands.glyph] * 7 + [hands.polygon] * 3
        makers += [hands.scribble, hands.spiral, hands.rosette]
        return makers[rng.integers(len(makers))](rng)

    pen = written(real, 64_000)
    plain = np.tile(np.flatnonzero(np.isin(digits.y_train, (1, 4, 7, 9))), 2)
    pools = [  # each with the rows that an epoch takes from it
        ((digits.x_train, digits.y_train), 60_000),
        ((styled(digits.x[plain], digits.y[plain]), digits.y[plain]), 6_000),
        (pen, 16_000),
        (written(sketched, 16_000), 4_000),
        (others(lambda: pick(shapes).strokes, 40_000), 9_000),
        (others(figure, 32_000), 5_000),
        (others(number, 16_000), 3_000),
        (_upset(*pen), 750),
        (_upset(digits.x, digits.y), 750),
    ]
    while True:
        taken = [(x, y, rng.choice(len(y), count, replace=False)) for (x, y), count in pools]
        x = np.concatenate([*(x[rows] for x, _, rows in taken), digits.x_test])
        y = np.concatenate([*(y[rows] for _, y, rows in taken), digits.y_test], dtype=np.float32)
        yield Dataset(x, y, len(y) - len(digits.y_test), CLASSES)


def _upset(x: np.ndarray, y: np.ndarray) -> Rows:
    """Real handwriting that is no digit: mirrored, or on its side."""
    pictures, y = x[:20_000].reshape(-1, SIDE, SIDE), y[:20_000]
    sideways = pictures[np.isin(y, TURNED)].transpose(0, 2, 1)
    upset = [np.roll(np.flip(pictures[np.isin(y, MIRRORED)], 2), 1, 2)]
    upset += [np.roll(np.flip(sideways, axis), 1, axis) for axis in (1, 2)]
    x = np.concatenate(upset).reshape(-1, SIDE * SIDE)
    return x, np.full(len(x), NO_DIGIT)
