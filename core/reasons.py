"""A network's reasons for its reading of a digit, painted."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.paint import picture, signed_picture
from core.records import Reading

UNITS_PER_ROW = 80  # or more, where the widest layer would need over eight rows


class Strip(NamedTuple):
    """A layer's units as a picture, one pixel each."""

    source: str
    units: int
    width: float  # as a share of the room, so that units have one size in all layers
    signed: bool  # whether any output is negative

    @classmethod
    def of(cls, outputs: np.ndarray, per_row: int) -> "Strip":
        rows = math.ceil(len(outputs) / per_row)
        grid = np.pad(outputs, (0, -len(outputs) % rows)).reshape(rows, -1)
        source = signed_picture(grid, 0.6 * np.abs(outputs).max())
        return cls(source, len(outputs), grid.shape[1] / per_row, bool(outputs.min() < 0))


class Reasons(NamedTuple):
    digit: int  # -1 if nothing was read
    percents: list[int]
    seen: str  # this and the next are the sources of images
    evidence: str
    has_evidence: bool
    layers: list[Strip]

    @classmethod
    def of(cls, pixels: np.ndarray, reading: Reading) -> "Reasons":
        per_row = max([UNITS_PER_ROW, *(math.ceil(len(outputs) / 8) for outputs in reading.units)])
        return cls(
            reading.digit,
            [round(100 * float(p)) for p in reading.probabilities],
            picture(pixels),
            signed_picture(reading.evidence, 0.7 * np.abs(reading.evidence).max()),
            bool(reading.evidence.any()),
            [Strip.of(outputs, per_row) for outputs in reading.units],
        )

    @classmethod
    @lru_cache(maxsize=16)
    def blank(cls, hidden: tuple[int, ...]) -> "Reasons":
        pixels, units = np.zeros((28, 28), np.uint8), [np.zeros(width) for width in hidden]
        return cls.of(pixels, Reading(-1, np.zeros(10), units, np.zeros(pixels.shape)))
