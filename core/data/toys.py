"""Points in a plane or along a line, few enough to see everything that a network makes of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from core.data.dataset import Dataset, Par
from core.errors import Refusal
from core.recipe.numbers import Numbers
from core.recipe.settings import Choice, Number, Settings, Several

POINTS = 600
CURVE_POINTS = 200
EDGE = 3.0  # the plane runs from -EDGE to EDGE
MOST_ADDED = 100
KNOTS = 31  # the heights of a drawn function, evenly spread
HIGHEST = 1.5  # of those

Points = tuple[np.ndarray, np.ndarray]  # places [rows, 2], and their labels or heights
Function = Callable[[np.ndarray], np.ndarray]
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


def _line(rng: np.random.Generator) -> Points:
    """Places along x₁. Their heights come from the pattern's function."""
    zeros = np.zeros(CURVE_POINTS)
    return np.stack([rng.uniform(-EDGE, EDGE, CURVE_POINTS), zeros], axis=1), zeros


def _through(heights: tuple[float, ...]) -> Function:
    return lambda x: np.interp(x, np.linspace(-EDGE, EDGE, len(heights)), heights)


@dataclass(frozen=True)
class Pattern:
    label: str
    sample: Callable[[np.random.Generator], Points]
    classes: tuple[str, ...] = ("orange", "blue")
    function: Function | None = None  # of x₁ alone, if the pattern is a curve
    exact: bool = False  # its points are all that there is, so they both teach and test
    span: tuple[float, float] = (-EDGE, EDGE)  # what a picture shows of each axis


def _gate(label: str, *truths: int) -> Pattern:
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    return Pattern(label, lambda _: (corners, np.array(truths)), exact=True, span=(-0.5, 1.5))


def _curve(label: str, function: Function) -> Pattern:
    return Pattern(f"{label} (1-D)", _line, (), function)


PATTERNS = {
    "circle": Pattern("Circle", _circle),
    "xor": Pattern("XOR", _xor),
    "blobs": Pattern("Blobs", _blobs),
    "spiral": Pattern("Spiral", _spiral),
    "and_gate": _gate("AND (4 points)", 0, 0, 0, 1),
    "or_gate": _gate("OR (4 points)", 0, 1, 1, 1),
    "xor_gate": _gate("XOR (4 points)", 0, 1, 1, 0),
    "plane": Pattern("Plane (regression)", _surface(lambda a, b: (a + b) / 5.6), ()),
    "hills": Pattern("Hills (regression)", _surface(lambda a, b: np.cos(1.5 * a) * np.sin(b)), ()),
    "sine": _curve("Sine", lambda x: np.sin(2 * x)),
    "parabola": _curve("Parabola", lambda x: x**2 / 4 - 1),
    "bump": _curve("Bump", lambda x: np.exp(-2 * x**2)),
    "step": _curve("Step", np.sign),
    "drawn": _curve("Drawn", _through((-1, 0.5, -0.5, 1, 0, 0))),  # until a visitor draws another
}
SAMPLED = tuple(name for name, pattern in PATTERNS.items() if not pattern.exact)


@dataclass(frozen=True)
class Feature:
    label: str
    compute: Callable[[np.ndarray, np.ndarray], np.ndarray]
    formula: str  # the same, for exported code


FEATURES = {
    "x1": Feature("x₁", lambda x1, x2: x1, "x1"),
    "x2": Feature("x₂", lambda x1, x2: x2, "x2"),
    "x1_squared": Feature("x₁²/3", lambda x1, x2: x1**2 / 3, "x1**2 / 3"),
    "x2_squared": Feature("x₂²/3", lambda x1, x2: x2**2 / 3, "x2**2 / 3"),
    "product": Feature("x₁x₂/3", lambda x1, x2: x1 * x2 / 3, "x1 * x2 / 3"),
    "sin_x1": Feature("sin 2x₁", lambda x1, x2: np.sin(2 * x1), "np.sin(2 * x1)"),
    "sin_x2": Feature("sin 2x₂", lambda x1, x2: np.sin(2 * x2), "np.sin(2 * x2)"),
}


@dataclass(frozen=True)
class Toy(Settings):
    pattern: str = Choice(
        "Pattern",
        "Two classes to tell apart, or a surface or curve whose height to predict.",
        {name: pattern.label for name, pattern in PATTERNS.items()},
    ).default("spiral")
    noise: float = Number(
        "Noise",
        "How far points stray from the pattern.",
        0.0,
        0.5,
        step=0.05,
        needs=("pattern", *SAMPLED),
    ).default(0.0)
    train_share: float = Number(
        "Train share",
        "The share of points to learn from; the rest test.",
        0.1,
        0.9,
        step=0.1,
        needs=("pattern", *SAMPLED),
    ).default(0.7)
    features: tuple[str, ...] = Several(
        "Input features",
        "What the network is told about each point. A good feature can replace a layer.",
        {name: feature.label for name, feature in FEATURES.items()},
    ).default(("x1", "x2"))
    data_seed: int = Number(
        "Data seed",
        "Another seed draws other points of the same pattern.",
        0,
        99,
        step=1,
        needs=("pattern", *SAMPLED),
    ).default(0)
    added: tuple[float, ...] = Numbers(
        "Added points",
        "More points to learn from: x₁, x₂ and a height each. Above 0 is blue.",
        MOST_ADDED,
        EDGE,
        each=3,
    ).default(())
    drawn: tuple[float, ...] = Numbers(
        "Drawn heights",
        "The function's heights from left to right, joined by straight lines.",
        KNOTS,
        HIGHEST,
        needs=("pattern", "drawn"),
    ).default(())

    def varied(self, **changes: Any) -> Self:
        """What was made by hand for one pattern does not carry over to another."""
        if changes.get("pattern", self.pattern) == self.pattern:
            return self.but(**changes)
        fresh = self.but(pattern=changes["pattern"], added=(), drawn=())
        return (fresh if fresh.fed else fresh.but(features=Toy.features)).but(**changes)

    def idle(self) -> set[str]:
        return super().idle() | {name for name in ("added", "drawn") if not getattr(self, name)}

    def describe(self, names: Collection[str], between: str = " · ") -> str:
        return Settings.describe(self.but(features=self.fed), names, between)

    @property
    def function(self) -> Function | None:
        """The curve that the points lie along, if they have one input."""
        if self.pattern == "drawn" and self.drawn:
            return _through(self.drawn)
        return PATTERNS[self.pattern].function

    @property
    def possible(self) -> list[str]:
        """The features that the pattern has. A curve has no x₂."""
        return [n for n, it in FEATURES.items() if not (self.function and "x2" in it.formula)]

    @property
    def fed(self) -> tuple[str, ...]:
        """The features that the network gets."""
        return tuple(name for name in self.features if name in self.possible)

    def points(self) -> Points:
        """In the order of the data's rows: added points, the other training points, test points."""
        pattern, rng = PATTERNS[self.pattern], np.random.default_rng(7 + self.data_seed)
        places, y = pattern.sample(rng)
        if pattern.exact:
            places, y = np.tile(places, (2, 1)), np.tile(y, 2)
        elif self.function:
            y = self.function(places[:, 0]) + rng.normal(0, self.noise, len(y))
        else:
            places = (places + rng.normal(0, self.noise, places.shape)).clip(-EDGE, EDGE)
        added = np.reshape(self.added, (-1, 3))
        heights = added[:, 2] > 0 if pattern.classes else added[:, 2]
        return np.concatenate([added[:, :2], places]), np.concatenate([heights, y])

    def inputs(self, places: np.ndarray) -> np.ndarray:
        columns = [FEATURES[name].compute(*places.T) for name in self.fed]
        return np.stack(columns, axis=1).astype(np.float32)


@lru_cache(maxsize=64)
def toy_data(toy: Toy) -> Dataset:
    if not toy.fed:
        raise Refusal("Pick at least one input feature.")
    pattern, (places, y), added = PATTERNS[toy.pattern], toy.points(), len(toy.added) // 3
    train_rows = added + round((len(y) - added) * (0.5 if pattern.exact else toy.train_share))
    return Dataset(toy.inputs(places), y.astype(np.float32), train_rows, pattern.classes)


def toy_name(toy: Toy) -> str:
    added = len(toy.added) // 3
    return PATTERNS[toy.pattern].label + f" + {added} point{'s' * (added > 1)}" * bool(added)


def toy_preparation(toy: Toy) -> str:
    formulas = ", ".join(FEATURES[name].formula for name in toy.fed)
    given, unpacked = "Points [rows, 2] of the plane.", "x1, x2 = np.transpose(points)"
    if toy.function:
        given, unpacked = "Places [rows] along the line.", "x1 = np.ravel(points)"
    return f'''def prepare(points):
    """{given}"""
    {unpacked}
    return np.stack([{formulas}], axis=1).astype("float32")'''


@lru_cache(maxsize=64)
def toy_par(toy: Toy) -> Par:
    plain = toy.but(features=Toy.features)
    if set(plain.fed) <= set(toy.fed):
        return Par(_kernel_error(plain), no_slack=True)
    return Par(_kernel_error(toy), _kernel_error(plain), no_slack=True)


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
