"""Points in a plane, small enough to see everything that a network makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.data.dataset import Dataset, Par
from core.errors import Refusal
from core.recipe.settings import Choice, Number, Settings, Several

POINTS = 600
EDGE = 3.0  # the plane runs from -EDGE to EDGE

Points = tuple[np.ndarray, np.ndarray]  # places [POINTS, 2], and their labels or heights
LABELS = np.arange(POINTS) % 2


def _polar(radius: np.ndarray, angle: np.ndarray) -> np.ndarray:
    return radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)


def _circle(rng: np.random.Generator) -> Points:
    radius = np.where(LABELS, 1.25 * np.sqrt(rng.random(POINTS)), rng.uniform(1.8, 2.6, POINTS))
    return _polar(radius, rng.uniform(0, 2 * np.pi, POINTS)), LABELS


def _xor(rng: np.random.Generator) -> Points:
    signs = rng.choice([-1, 1], (POINTS, 2))
    return signs * rng.uniform(0.15, 2.6, (POINTS, 2)), signs.prod(axis=1) > 0


def _blobs(rng: np.random.Generator) -> Points:
    return rng.normal(np.where(LABELS, 1.1, -1.1)[:, None], 0.5, (POINTS, 2)), LABELS


def _spiral(rng: np.random.Generator) -> Points:
    along = rng.uniform(0.06, 1, POINTS)
    return _polar(2.7 * along, 3.5 * np.pi * along + np.pi * LABELS), LABELS


def _surface(height: Callable[..., np.ndarray]) -> Callable[[np.random.Generator], Points]:
    def sample(rng: np.random.Generator) -> Points:
        places = rng.uniform(-2.8, 2.8, (POINTS, 2))
        return places, height(*places.T)

    return sample


@dataclass(frozen=True)
class Pattern:
    label: str
    sample: Callable[[np.random.Generator], Points]
    classes: tuple[str, ...] = ("orange", "blue")


PATTERNS = {
    "circle": Pattern("Circle", _circle),
    "xor": Pattern("XOR", _xor),
    "blobs": Pattern("Blobs", _blobs),
    "spiral": Pattern("Spiral", _spiral),
    "plane": Pattern("Plane (regression)", _surface(lambda a, b: (a + b) / 5.6), ()),
    "hills": Pattern("Hills (regression)", _surface(lambda a, b: np.cos(1.5 * a) * np.sin(b)), ()),
}


@dataclass(frozen=True)
class Feature:
    label: str
    compute: Callable[[np.ndarray, np.ndarray], np.ndarray]
    formula: str  # the same, for exported code


FEATURES = {
    "x1": Feature("x₁", lambda x1, x2: x1, "x1"),
    "x2": Feature("x₂", lambda x1, x2: x2, "x2"),
    "x1_squared": Feature("x₁²", lambda x1, x2: x1**2 / 3, "x1**2 / 3"),
    "x2_squared": Feature("x₂²", lambda x1, x2: x2**2 / 3, "x2**2 / 3"),
    "product": Feature("x₁x₂", lambda x1, x2: x1 * x2 / 3, "x1 * x2 / 3"),
    "sin_x1": Feature("sin 2x₁", lambda x1, x2: np.sin(2 * x1), "np.sin(2 * x1)"),
    "sin_x2": Feature("sin 2x₂", lambda x1, x2: np.sin(2 * x2), "np.sin(2 * x2)"),
}


@dataclass(frozen=True)
class Toy(Settings):
    pattern: str = Choice(
        "Pattern",
        "Two classes to tell apart, or a surface whose height to predict.",
        {name: pattern.label for name, pattern in PATTERNS.items()},
    ).default("spiral")
    noise: float = Number(
        "Noise", "How far points stray from the pattern.", 0.0, 0.5, step=0.05
    ).default(0.0)
    train_share: float = Number(
        "Train share", "The share of points to learn from; the rest test.", 0.1, 0.9, step=0.1
    ).default(0.7)
    features: tuple[str, ...] = Several(
        "Input features",
        "What the network is told about each point. A good feature can replace a layer.",
        {name: feature.label for name, feature in FEATURES.items()},
    ).default(("x1", "x2"))

    def points(self) -> Points:
        rng = np.random.default_rng(7)
        places, y = PATTERNS[self.pattern].sample(rng)
        return (places + rng.normal(0, self.noise, places.shape)).clip(-EDGE, EDGE), y

    def inputs(self, places: np.ndarray) -> np.ndarray:
        columns = [FEATURES[name].compute(*places.T) for name in self.features]
        return np.stack(columns, axis=1).astype(np.float32)


@lru_cache(maxsize=64)
def toy_data(toy: Toy) -> Dataset:
    if not toy.features:
        raise Refusal("Pick at least one input feature.")
    places, y = toy.points()
    train_rows = round(POINTS * toy.train_share)
    return Dataset(
        toy.inputs(places), y.astype(np.float32), train_rows, PATTERNS[toy.pattern].classes
    )


def toy_preparation(toy: Toy) -> str:
    formulas = ", ".join(FEATURES[name].formula for name in toy.features)
    return f'''def prepare(points):
    """Points [rows, 2] of the plane."""
    x1, x2 = np.transpose(points)
    return np.stack([{formulas}], axis=1).astype("float32")'''


@lru_cache(maxsize=64)
def toy_par(toy: Toy) -> Par:
    plane = _kernel_error(toy.but(features=Toy.features))
    if set(Toy.features) <= set(toy.features):
        return Par(plane, no_slack=True)
    return Par(_kernel_error(toy), plane, no_slack=True)


def _kernel_error(toy: Toy) -> float:
    """The error of the best of a few Gaussian kernel fits, which follows the toy's noise.

    A kernel follows a clean surface more closely than a small network does, hence the floor.
    """
    data = toy_data(toy)
    rows, x = data.train_rows, data.x.astype(float)
    distances = np.square(x[:, None] - x[:rows]).sum(axis=2)
    mean, errors = data.y[:rows].mean(), []
    for width in (0.2, 0.5, 1.5):
        kernel = np.exp(-distances / (2 * width**2))
        weights = np.linalg.solve(kernel[:rows] + 0.3 * np.eye(rows), data.y[:rows] - mean)
        misses = np.abs(mean + kernel[rows:] @ weights - data.y_test)
        errors.append(np.mean(misses > 0.5) if data.classes else np.sqrt(np.mean(misses**2)))
    return float(max(min(errors), 0 if data.classes else 0.14 * data.guess_error))


def grid(side: int) -> np.ndarray:
    """The centres of the cells of a picture of the plane, row by row from the top."""
    ticks = (np.arange(side) + 0.5) / side * 2 * EDGE - EDGE
    return np.stack(np.meshgrid(ticks, ticks[::-1]), axis=-1).reshape(-1, 2)
