"""A frame is all that the playground draws of a network at one step. A reel is a few in a row."""

import base64
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from core.data.plan import Plan
from core.data.toys import PATTERNS, Toy

MOST_UNITS = 16  # drawn in one layer
FINE, COARSE = 61, 25  # places along the plane: for the answer, and for a unit or a warp
ALONG = 121  # places along a curve
TOP_LEVELS = {1: 63, 2: 2047}  # by bytes: enough for a shade, and for a place or a reading
REEL_FRAMES, ROUND_REELS = 12, 6
FIRST_STEPS = 5  # each has a frame, since an overflow may take no more
QUICK_OPERATIONS = 2e9  # a frame that needs more would hold up the worker for quick questions
# A replay trains the run again, so a round has to be cheap:
REPLAYED_STEPS, REPLAYED_OPERATIONS, REPLAYED_PARAMETERS = 50_000, 20e9, 50_000


class Figures(NamedTuple):
    loss: float
    metric: float


class Layer(NamedTuple):
    """A dense layer, cut to the units that are drawn."""

    kernel: np.ndarray  # [inputs, units]
    bias: np.ndarray  # [units]
    starts: tuple[int, int]  # of the whole kernel and the whole bias in `Frame.weights`


class Warp(NamedTuple):
    """Where a hidden layer puts the coarse lattice and then the data's rows, seen in 2-D."""

    places: np.ndarray  # [2, places]
    line: np.ndarray | None  # a, b and c, if the output's score is a·u + b·v + c at place (u, v)


@dataclass(frozen=True, eq=False)
class Frame:
    step: int
    train: Figures  # of these very weights on all training rows, without dropout
    test: Figures
    layers: list[Layer]
    weights: np.ndarray  # all of them in a row, if they are few enough to set by hand
    answer: np.ndarray  # on the fine lattice: the height, or P(blue) − P(orange)
    units: list[np.ndarray]  # each hidden layer's outputs on the coarse lattice: [units, places]
    warps: list[Warp]  # for a plane
    pieces: np.ndarray  # for a curve: what each of the last units adds, then all that are not drawn

    def plain(self) -> dict[str, Any]:
        """As JSON for the browser."""
        sums = self.layers[-1].bias[0] + self.pieces.cumsum(axis=0)
        return {
            "step": self.step,
            "train": self.train._asdict(),
            "test": self.test._asdict(),
            "layers": [
                {"kernel": _short(it.kernel), "bias": _short(it.bias), "starts": [*it.starts]}
                for it in self.layers
            ],
            "weights": _short(self.weights),
            "answer": packed(self.answer[None]),
            "units": [packed(layer, 2 if self.pieces.size else 1) for layer in self.units],
            "warps": [
                {"places": packed(places), "line": None if line is None else line.tolist()}
                for places, line in self.warps
            ],
            "pieces": packed(self.pieces),
            "sums": packed(sums),
        }


def _short(values: np.ndarray) -> list[Any]:
    """To four significant digits, as weights are shown and set."""
    return np.reshape([float(f"{it:.4g}") for it in values.flat], values.shape).tolist()


def packed(rows: np.ndarray, size: int = 2) -> dict[str, Any]:
    """Each row as levels from its lowest value to its highest, in `size` bytes each.

    What is sent is each level less the one before, which compresses far better.
    """
    rows = rows.astype(float)
    low, high = rows.min(axis=1, keepdims=True), rows.max(axis=1, keepdims=True)
    levels = np.round((rows - low) / np.maximum(high - low, 1e-300) * TOP_LEVELS[size])
    rises = np.diff(levels.astype(int), prepend=0).astype(f"<i{size}")
    return {
        "low": low[:, 0].tolist(),
        "high": high[:, 0].tolist(),
        "size": size,
        "top": TOP_LEVELS[size],
        "rises": base64.b64encode(rises.tobytes()).decode(),
    }


def lattice(toy: Toy, side: int) -> np.ndarray:
    """Places [places, 2] from edge to edge of the picture, row by row from the top."""
    span = PATTERNS[toy.pattern].span
    if toy.function:
        return np.stack([np.linspace(*span, ALONG), np.zeros(ALONG)], axis=1)
    ticks = np.linspace(*span, side)
    return np.stack(np.meshgrid(ticks, ticks[::-1]), axis=-1).reshape(-1, 2)


def is_slow_to_draw(plan: Plan) -> bool:
    return 2 * plan.parameters * (FINE**2 + COARSE**2 + plan.split.test.stop) > QUICK_OPERATIONS


def count_reels(plan: Plan) -> int:
    """None for a run that costs too much to replay."""
    steps = plan.steps // plan.recipe.rounds
    cheap = (
        steps <= REPLAYED_STEPS
        and steps * plan.step_operations <= REPLAYED_OPERATIONS
        and plan.parameters <= REPLAYED_PARAMETERS
    )
    return ROUND_REELS * plan.recipe.rounds * cheap


def reel_steps(plan: Plan, reel: int) -> list[int]:
    """The steps that a reel shows. They lie closest early in a round, when most happens."""
    length, (rounds, within) = plan.steps // plan.recipe.rounds, divmod(reel, ROUND_REELS)
    progress = (within + np.arange(REEL_FRAMES + 1) / REEL_FRAMES) / ROUND_REELS
    steps = np.unique(rounds * length + np.round(length * progress**1.5).astype(int)).tolist()
    if reel:
        return steps[1:]  # the first is the last of the reel before
    return sorted({*steps, *range(min(steps[-1], FIRST_STEPS))})
