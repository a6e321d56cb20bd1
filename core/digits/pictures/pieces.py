"""The connected patches of a picture's ink, less specks, frames and what intrudes at the rim."""

import numpy as np
from scipy import ndimage

from core.digits.pictures.paper import BLANK, EIGHT_WAYS, THUMBNAIL
from core.errors import Refusal


def writing(found: np.ndarray) -> np.ndarray:
    """Each pixel's piece, counted from 1, or 0 where there is no writing."""
    mask = found > 0.25
    if max(found.shape) > THUMBNAIL:  # a pencil leaves a stroke in crumbs
        mask |= ndimage.binary_closing(mask, EIGHT_WAYS)
    pieces, count = ndimage.label(mask, EIGHT_WAYS)
    numbers, places = np.arange(1, count + 1), ndimage.find_objects(pieces)
    boxes = np.array([(r.start, c.start, r.stop, c.stop) for r, c in places])
    starts, stops = boxes[:, :2], boxes[:, 2:]
    sizes, merit = stops - starts, ndimage.sum_labels(found**3, pieces, numbers)
    height, width = sizes.T

    at_rim = np.zeros(count, bool)
    if max(found.shape) > THUMBNAIL:  # a digit may fill a thumbnail from edge to edge
        touches = (starts == 0) | (stops == found.shape)
        at_rim = touches.any(axis=1)
        slivers = touches & (sizes < 0.1 * np.array(found.shape)) & (sizes[:, ::-1] > 4 * sizes)
        merit[slivers.any(axis=1)] = 0
        merit[at_rim & (sizes.max(axis=1) < 0.1 * min(found.shape))] = 0
        for piece in np.argsort(-merit)[:5]:
            held = (starts > starts[piece]).all(axis=1) & (stops < stops[piece]).all(axis=1)
            held &= (height > 0.12 * height[piece]) & (merit > 0.03 * merit[piece])
            if held.any() and _is_frame(pieces[places[piece]] == piece + 1):
                merit[piece] = 0
        merit[(sizes.min(axis=1) <= 2) & (sizes.max(axis=1) < 0.012 * max(found.shape))] = 0
    if not merit.any():
        raise Refusal(BLANK)

    flat = width > 6 * height
    best = (merit * np.where(at_rim, 0.1, 1) * np.where(flat, 0.02, 1)).argmax()
    level = np.abs(starts + stops - starts[best] - stops[best])[:, 0] < 0.6 * height[best]
    alike = level & (np.abs(np.log(height / height[best])) < 0.5)
    merit = np.where(at_rim & ~alike, merit / 10, merit)
    kept = (merit > 0.06 * merit[best]) & (height > 0.3 * height[best]) & ~flat & (alike | ~at_rim)
    kept &= merit / sizes.max(axis=1) > 0.12 * merit[best] / sizes[best].max()
    # A digit in a paler pen stands in line with the rest, and is wider than a crease or a margin.
    kept |= alike & ~at_rim & ~flat & (width > 0.3 * height) & (merit > 0.015 * merit[best])
    kept[best] = True
    size = sizes[best].max()
    others = np.flatnonzero(merit > 0.005 * merit[best])
    others = others[(width[others] < 2 * size) & np.isin(others, np.argsort(-merit)[:500])]
    for _ in range(4):  # a bar, a foot, or what a dry pen left of a stroke
        gaps = np.maximum(starts[others, None] - stops[kept], starts[kept] - stops[others, None])
        reach = np.where(merit[others] > 0.04 * merit[best], 0.3, 0.05) * size
        kept[others] |= gaps.max(axis=2).min(axis=1) < reach
    return np.append(0, kept.cumsum() * kept)[pieces]


def _is_frame(mask: np.ndarray) -> bool:
    """A box around the writing, or the edge of its sheet."""
    rows, columns = (max(1, side // 10) for side in mask.shape)
    return mask[rows:-rows, columns:-columns].sum() < 0.05 * mask.sum()


def parted(pieces: np.ndarray) -> np.ndarray:
    """A piece as wide as several digits is cut where they may meet: evenly, and where thinnest."""
    pieces, count = pieces.copy(), pieces.max()
    for number, place in enumerate(ndimage.find_objects(pieces), start=1):
        mask = pieces[place] == number
        height, width = mask.shape
        if height < 30 or not 1.05 * height < width < 4 * height:
            continue
        parts = max(2, round(width / height / 0.7))
        ink, step = mask.sum(axis=0), width // parts
        for part in range(1, parts):
            start = part * step - step // 3
            thinnest = start + int(ink[start : start + 2 * step // 3].argmin())
            for cut in sorted({part * step, thinnest}):
                count += 1
                pieces[place][:, cut:][mask[:, cut:]] = count
    return pieces
