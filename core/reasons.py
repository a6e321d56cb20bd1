"""A network's reasons for its reading of a digit, painted."""

import math
from typing import NamedTuple

import numpy as np

from core.paint import picture, signed_picture
from core.records import Reading

UNITS_PER_ROW = 80  # or more, where the widest layer would need over eight rows


class Reasons(NamedTuple):
    digit: int
    percents: list[int]
    seen: str  # these are the sources of images
    evidence: str
    layers: list[tuple[str, int]]  # each with its number of units

    @classmethod
    def of(cls, pixels: np.ndarray, reading: Reading) -> "Reasons":
        per_row = max([UNITS_PER_ROW, *(math.ceil(len(outputs) / 8) for outputs in reading.units)])
        return cls(
            reading.digit,
            [round(100 * float(p)) for p in reading.probabilities],
            picture(pixels),
            signed_picture(reading.evidence, 0.7 * np.abs(reading.evidence).max()),
            [(_lit(outputs, per_row), len(outputs)) for outputs in reading.units],
        )

    @classmethod
    def blank(cls, hidden: tuple[int, ...]) -> "Reasons":
        pixels, units = np.zeros((28, 28), np.uint8), [np.zeros(width) for width in hidden]
        return cls.of(pixels, Reading(-1, np.zeros(10), units, np.zeros(pixels.shape)))


def _lit(outputs: np.ndarray, per_row: int) -> str:
    """A layer's units as a picture, one pixel each."""
    padded = np.pad(outputs, (0, -len(outputs) % per_row))
    return signed_picture(padded.reshape(-1, per_row), 0.6 * np.abs(outputs).max())
