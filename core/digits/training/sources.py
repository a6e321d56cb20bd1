"""Strokes to learn from: real writers' digits, and sketches of digits, letters and shapes."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from core.data.dataset import FILES
from core.digits.strokes import Strokes

PEN_DIGITS = FILES / "pen_strokes.jsonl.gz"
SKETCHES = FILES / "sketches.txt"
KEPT_OUT = {f"train-{number:02}" for number in range(5, 31, 5)}  # writers never trained on


class Written(NamedTuple):
    label: str
    strokes: Strokes
    writer: str = ""


def pen_digits(path: Path = PEN_DIGITS) -> list[Written]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [
        Written(
            str(digit["label"]),
            [np.array(stroke, float) for stroke in digit["strokes"] if stroke],
            str(digit.get("writer")),
        )
        for digit in map(json.loads, filter(bytes.strip, content.splitlines()))
    ]


def sketches(path: Path = SKETCHES) -> list[Written]:
    """The file's first lines describe its notation."""
    lines = [line.split(":") for line in path.read_text().splitlines() if line[0] != "#"]
    return [
        Written(name, [_stroke(text.strip()) for text in variant.split(",")])
        for name, variants in lines
        for variant in variants.split("|")
    ]


def _stroke(text: str) -> np.ndarray:
    points = np.array([divmod(int(point), 10) for point in text.lstrip("~").split()], np.float64)
    return curve(points) if text.startswith("~") else points


def curve(points: np.ndarray) -> np.ndarray:
    """A smooth stroke through the points."""
    along = np.append(0, np.sqrt(np.hypot(*np.diff(points, axis=0).T)).cumsum())
    ends = "periodic" if np.array_equal(points[0], points[-1]) else "natural"
    return CubicSpline(along, points, bc_type=ends)(np.linspace(0, along[-1], 8 * len(points)))
