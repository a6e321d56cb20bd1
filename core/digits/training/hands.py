"""Strokes as other hands might have made them, and ink that is no digit."""

import numpy as np
from numpy.random import Generator

from core.digits.strokes import Strokes, dots
from core.digits.training.sources import curve


def unit(strokes: Strokes) -> Strokes:
    """Centred on 0, with a longer side of 1."""
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    return [(stroke - (low + high) / 2) / max((high - low).max(), 1e-6) for stroke in strokes]


def rewritten(strokes: Strokes, rng: Generator, looseness: float = 1.0) -> Strokes:
    """Each stroke wanders on its own, which opens and closes loops. Then all bend together."""
    strokes, amount = unit(strokes), looseness * rng.uniform(0.3, 1.2)
    if rng.random() < 0.04:  # gone over again
        strokes, amount = strokes * rng.integers(2, 4), amount * 0.7
    waves, phases = rng.normal(0, 3, (2, 3)), rng.uniform(0, 2 * np.pi, 3)
    bends = rng.normal(0, 0.03 * amount, (3, 2))
    wide, slant, tilt = rng.normal(0, amount * np.array([0.17, 0.14, 0.08]))
    return [
        (points + np.sin(points @ waves + phases) @ bends) @ [[np.exp(wide), tilt], [slant, 1]]
        for points in (_wandering(dots(stroke, 0.03), rng, amount) for stroke in strokes)
    ]


def _wandering(points: np.ndarray, rng: Generator, amount: float) -> np.ndarray:
    along = 0.03 * np.arange(len(points))[:, None]
    drift = np.sin(along * [1.5, 3, 6] + rng.uniform(0, 2 * np.pi, 3))
    points = points + drift @ rng.normal(0, amount * np.array([[0.03], [0.02], [0.008]]), (3, 2))
    for _ in range(2 if len(points) > 12 else 0):  # either end may fall short, run on, or flick
        chance, reach = rng.random(), amount * rng.uniform(0.03, 0.15)
        if chance < 0.2:
            points = points[: len(points) - int(reach / 0.03)]
        elif chance < 0.4:
            points = np.vstack([points, points[-1] + (points[-1] - points[-3]) * reach / 0.06])
        elif chance < 0.5:
            points = np.vstack([points, points[-1] + rng.normal(0, 0.7 * reach, 2)])
        points = points[::-1]
    return points


def in_a_row(digits: list[Strokes], rng: Generator, gaps: tuple[float, float]) -> Strokes:
    """Side by side at a height of about 1, with a gap from that range between their boxes."""
    row, left = [], 0.0
    for digit in digits:
        points = np.concatenate(digit)
        size = np.ptp(points, axis=0)
        scale = rng.uniform(0.85, 1.15) / max(size[1], size[0] / 2, 1e-6)
        corner = left, rng.uniform(-0.1, 0.1) - scale * size[1] / 2
        row += [(stroke - points.min(axis=0)) * scale + corner for stroke in digit]
        left += scale * size[0] + rng.uniform(*gaps)
    return row


def doodle(rng: Generator) -> Strokes:
    """One to four random strokes, with too many turns to be a digit by chance."""
    count = rng.integers(1, 5)
    fewest = {1: 6, 2: 3}.get(int(count), 2)
    corners = (rng.random((rng.integers(fewest, fewest + 3), 2)) for _ in range(count))
    return [curve(points) if rng.random() < 0.5 else points for points in corners]


def glyph(rng: Generator) -> Strokes:
    """Like a letter of an unknown alphabet: a few lines and arcs between the points of a grid."""
    grid = np.indices((3, 3)).reshape(2, -1).T * [rng.uniform(0.7, 1.1), 1]
    corners = (rng.permutation(grid)[: rng.integers(2, 5)] for _ in range(rng.integers(2, 4)))
    return [curve(points) if rng.random() < 0.5 else points for points in corners]


def polygon(rng: Generator) -> Strokes:
    """Of three to five corners, turned any way, and half of the time with a line attached."""
    corners = rng.integers(3, 6)
    angles = 2 * np.pi * (np.arange(corners) + rng.normal(0, 0.1, corners) + rng.random()) / corners
    outline = np.stack([rng.uniform(0.8, 1.4) * np.cos(angles), np.sin(angles)], axis=1)
    line = np.array([outline[0], rng.uniform(-1.2, 1.2, 2)])
    return [np.vstack([outline, outline[0]]), line][: rng.integers(1, 3)]


def scribble(rng: Generator) -> Strokes:
    return [rng.random((rng.integers(10, 40), 2))]


def spiral(rng: Generator) -> Strokes:
    angles = np.linspace(0, 2 * np.pi * rng.uniform(1.9, 4), 90)
    points = angles * np.exp(1j * (rng.choice([-1, 1]) * angles + rng.uniform(0, 7)))
    return [np.stack([points.real, points.imag], axis=1)]


def rosette(rng: Generator) -> Strokes:
    """A star, a flower or a cloud."""
    tips = rng.integers(4, 9)
    radii = np.resize([1, rng.uniform(0.15, 0.6)], 2 * tips + 1)
    points = radii * np.exp(1j * (np.linspace(0, 2 * np.pi, 2 * tips + 1) + rng.uniform(0, 7)))
    outline = np.stack([points.real, points.imag], axis=1)
    return [curve(outline) if rng.random() < 0.5 else outline]
