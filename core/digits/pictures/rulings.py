"""Taking away the lines of ruled or squared paper, margins and underlining."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

STEEPEST = 0.2
SAMPLES = 120  # along a line


class Line(NamedTuple):
    """Thin and straight, and either long or crossing the sheet."""

    pixels: tuple[np.ndarray, np.ndarray]  # rows and columns
    darkness: float
    length: int
    crosses: bool  # from one edge of the sheet to the other


def without_rulings(
    darkness: np.ndarray, fine: np.ndarray, sheet: np.ndarray, faintest: float
) -> np.ndarray:
    """`fine` is the darkness of thin marks alone. A digit's own bar or stem is left standing."""
    level, upright = _lines(fine, sheet, faintest), _lines(fine.T, sheet.T, faintest)
    if not (level or upright):
        return darkness
    ruled = _count(level, darkness.shape) >= 4
    shade = np.median([line.darkness for line in level]) if ruled else 0
    unruled = _erased(darkness, level)
    rest = _erased(unruled.T, upright).T
    inked = rest > max(2 * faintest, 0.5 * rest.max())
    pen = np.median(rest[inked]) if inked.any() else 0
    tall = _extent(unruled.max(axis=1) > max(2 * faintest, 0.4 * pen))
    page = np.ptp([line.pixels[0].mean() for line in level]) if ruled else np.inf
    rows, columns = darkness.shape
    # In a picture cut close around one digit, its own strokes run from edge to edge.
    close = not ruled and tall > 0.8 * rows and 0.2 < columns / rows < 1.5
    close = close and _extent(darkness.max(axis=0) > 0.4 * darkness.max()) > 0.8 * columns
    close = close and _count(level, (rows, columns)) + _count(upright, (columns, rows)) <= 3

    def is_ruling(line: Line, is_level: bool) -> bool:
        if line.crosses and line.length < 0.75 * sheet.any(axis=int(not is_level)).sum():
            return ruled  # it only cuts off a corner
        if line.darkness < max(0.6 * pen, 1.8 * shade):
            return line.crosses or ruled or (is_level and line.length > 1.8 * tall)
        if is_level:
            return (line.crosses and not close) or line.length > 2.5 * tall > 0
        return (line.crosses and not close and columns > rows / 3) or line.length > 0.9 * page

    darkness = _erased(darkness, [line for line in level if is_ruling(line, True)])
    return _erased(darkness.T, [line for line in upright if is_ruling(line, False)]).T


def _extent(occupied: np.ndarray) -> int:
    return int(np.ptp(np.flatnonzero(occupied))) + 1 if occupied.any() else 0


def _lines(fine: np.ndarray, sheet: np.ndarray, faintest: float) -> list[Line]:
    """Those that run from left to right. One ruling is found at several slopes."""
    height, width = fine.shape
    margin = int(STEEPEST * width) + 2
    dark = np.pad(ndimage.maximum_filter1d(fine, 3, axis=0), [(margin, margin), (0, 0)])
    marked, inside = dark > faintest, np.pad(sheet, [(margin, margin), (0, 0)])
    columns = np.arange(width)
    few, starts = (
        columns[:: max(1, width // SAMPLES)],
        np.arange(margin // 2, height + margin * 3 // 2),
    )
    span = sheet[:, few].any(axis=0).sum()
    found: dict[int, tuple[int, np.ndarray]] = {}  # by starting row: hits, and each column's row
    for slope in np.linspace(-STEEPEST, STEEPEST, 2 * int(min(width, 900) * STEEPEST / 3) + 1):
        drop = np.round(slope * (columns - width / 2)).astype(int)
        rows = (starts[:, None] + drop[few]).clip(0, len(dark) - 1)
        hits, room = marked[rows, few].sum(axis=1), inside[rows, few].sum(axis=1)
        for at in np.flatnonzero(
            (hits > 0.45 * span) | (hits > np.maximum(0.9 * room, span / 5))
        ).tolist():
            # Of the lines through one point, the one that follows the ink for longest.
            if hits[at] > found.get(at, (0, None))[0]:
                found[at] = hits[at], (starts[at] + drop).clip(0, len(dark) - 1)

    lines = []
    for _, rows in found.values():
        room = inside[rows, columns]
        runs = ndimage.label(ndimage.maximum_filter1d(marked[rows, columns], 3 + width // 200))[0]
        run = (runs == np.bincount(runs)[1:].argmax() + 1) & room
        # The edge of a shadow can interrupt a line.
        crosses = run.sum() > 0.4 * room.sum() and np.mean(runs[room] > 0) > 0.9
        run = room if crosses else run
        if crosses or run.sum() > 0.45 * sheet.any(axis=0).sum():
            darkness = float(np.median(dark[rows, columns][run]))
            lines.append(Line((rows[run] - margin, columns[run]), darkness, run.sum(), crosses))
    return lines


def _count(lines: list[Line], shape: tuple[int, ...]) -> int:
    covered = np.zeros(shape, bool)
    for line in lines:
        covered[line.pixels] = True
    return ndimage.label(ndimage.maximum_filter(covered, 3))[1]


def _erased(darkness: np.ndarray, lines: list[Line]) -> np.ndarray:
    """What is darker than a line stays, and so does a stroke that crosses it."""
    if not lines:
        return darkness
    shade = np.zeros_like(darkness)
    for line in lines:
        shade[line.pixels] = np.maximum(shade[line.pixels], line.darkness)
    shade = ndimage.maximum_filter(shade, (5, 3))
    erased = (shade > 0) & (darkness < 1.5 * shade + 0.02)
    rest = np.where(erased, 0, darkness)
    thickness = int(np.median(ndimage.distance_transform_cdt(shade > 0)[shade > 0])) * 4 + 3
    bridged = ndimage.grey_closing(ndimage.maximum_filter1d(rest, 5, axis=1), (thickness, 1))
    return np.where(erased, np.minimum(darkness, bridged), darkness)
