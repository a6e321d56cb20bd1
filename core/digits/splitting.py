"""Which pieces of ink make up each digit, and which digits each line.

A piece is a pen stroke or a connected patch of a picture, given by its points [points, 2].
Lines follow from geometry. A line is then cut where that costs least: cutting through ink is
dear, and so is a part that the judge does not take for a digit. Lengths are in line heights.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

Group = tuple[int, ...]  # pieces, by number
Belief = Callable[[list[Group]], list[float]]  # for each group, the chance that it is one digit

NO_DIGIT_COST = 3.5  # the most that a part can cost, where a digit costs -log(belief)
FULL_DIGIT_GAIN = 1.2  # a digit is seldom made of two good digits side by side
TOUCHING_COST = 1.0
STEM_COST = 4.5  # a straight stroke that touches its neighbour is more often a letter's than a 1
CLEAR = 0.09  # ink that is this far apart does not touch
WIDEST_GAP = 0.4  # inside a digit
DEEPEST_OVERLAP = 0.3  # of two digits
WIDEST_DIGIT = 2.0
MOST_PARTS = 6  # of a digit, side by side
SHORTEST_DIGIT = 0.5
DOT_SIZE = 0.12


def box_of(points: np.ndarray) -> np.ndarray:
    """Left, top, right and bottom."""
    return np.append(points.min(axis=0), points.max(axis=0))


def split(pieces: list[np.ndarray], belief: Belief) -> list[list[Group]]:
    """Lines from the top down, each with its digits from the left."""
    if len(pieces) == 1:
        return [[(0,)]]
    boxes = np.array([box_of(piece) for piece in pieces])
    return [_digits(line, pieces, boxes, belief) for line in _lines(pieces, boxes, belief)]


def distance(one: list[np.ndarray], other: list[np.ndarray]) -> float:
    return KDTree(np.concatenate(one)).query(np.concatenate(other))[0].min()


def _lines(pieces: list[np.ndarray], boxes: np.ndarray, belief: Belief) -> list[Group]:
    left, top, right, bottom = boxes.T
    height = bottom - top
    shared = np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)
    level = shared >= 0.4 * np.minimum.outer(height, height)
    # Only neighbours are linked, so that a sloping line does not run into the next.
    offset = np.subtract.outer(left + right, left + right)
    links = level & (np.minimum.outer(right, right) >= np.maximum.outer(left, left))
    for side in (offset > 0, offset < 0):
        apart = np.where(level & side, np.abs(offset), np.inf)
        links |= level & side & (apart == apart.min(axis=1, keepdims=True))
    count, labels = connected_components(links, directed=False)
    found = [tuple(np.flatnonzero(labels == label).tolist()) for label in range(count)]

    lines: list[Group] = []
    for line in sorted(found, key=lambda line: -height[list(line)].max()):
        for number, taller in enumerate(lines):
            if _belongs(line, taller, pieces, boxes, belief):
                lines[number] += line
                break
        else:
            lines.append(line)
    return sorted(lines, key=lambda line: (top + bottom)[list(line)].mean())


def _belongs(
    line: Group, taller: Group, pieces: list[np.ndarray], boxes: np.ndarray, belief: Belief
) -> bool:
    """Whether a line is only part of a taller one: a 5's bar, a 1's foot, or half of an 8."""
    own, other = boxes[list(line)], boxes[list(taller)]
    gaps = np.maximum(own[:, None, :2] - other[:, 2:], other[:, :2] - own[:, None, 2:])
    gap, (width, height) = gaps.max(axis=2).min(), (other[:, 2:] - other[:, :2]).max(axis=0)
    if (own[:, 3] - own[:, 1]).max() <= 0.45 * max(width / 2, height):
        return bool(gap <= 0.6 * max(width, height))
    if gap >= 0.25 * height or len(line) > 4:
        return False
    touching = distance([pieces[n] for n in line], [pieces[n] for n in taller]) < 0.12 * height
    return touching or (len(line + taller) <= 4 and belief([line + taller])[0] > 0.5)


def _digits(
    line: Group, pieces: list[np.ndarray], boxes: np.ndarray, belief: Belief
) -> list[Group]:
    order = sorted(line, key=lambda piece: boxes[piece, 0] + boxes[piece, 2])
    boxes, points = boxes[order], [pieces[piece] for piece in order]
    height = max(_height(boxes), 1e-6)
    # A level stroke, such as a 5's bar, may reach over the next digit.
    level = boxes[:, 3] - boxes[:, 1] < 0.3 * height
    reach = np.where(level, (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 2])

    def gap(at: int, rights: np.ndarray) -> float:
        return (boxes[at:, 0].min() - rights[:at].max()) / height

    inner = [at for at in range(1, len(order)) if gap(at, reach) > -DEEPEST_OVERLAP]
    if not inner:
        return [tuple(sorted(order))]
    cuts = [0, *inner, len(order)]
    certain = [at for at in inner if gap(at, boxes[:, 2]) > WIDEST_GAP]
    # For each cut: 1 if the ink on its two sides touches, and 0 if that is well apart.
    touch, cut_cost = dict.fromkeys(cuts, 0.0), dict.fromkeys(cuts, 0.0)
    for at in inner:
        if (space := gap(at, boxes[:, 2])) < CLEAR:
            apart = distance(points[:at][-MOST_PARTS:], points[at:][:MOST_PARTS]) / height
            touch[at] = float(np.interp(apart, [CLEAR / 3, CLEAR], [1, 0]))
        overlap, room = max(0, -gap(at, reach)), np.clip(space, 0.03, WIDEST_GAP) - 0.03
        cut_cost[at] = TOUCHING_COST * touch[at] + 3 * overlap - 12 * room

    def size(start: int, stop: int) -> np.ndarray:
        return np.ptp(boxes[start:stop].reshape(-1, 2), axis=0) / height

    def part_cost(start: int, stop: int, chance: float) -> float:
        tall, contact = size(start, stop)[1], max(touch[start], touch[stop])
        if size(start, stop).max() < DOT_SIZE:  # alone, unless it is a crumb, or the dot of an i
            stacked = any(gap(at, boxes[:, 2]) < CLEAR / 2 for at in (start, stop) if at in inner)
            return NO_DIGIT_COST * max(contact, stacked)
        cost = min(NO_DIGIT_COST, 10 * max(0, SHORTEST_DIGIT - tall) - np.log(chance + 1e-9))
        across = np.linalg.eigvalsh(np.cov(np.concatenate(points[start:stop]).T, bias=True))[0]
        is_stem = across < (0.06 * height) ** 2
        cost -= FULL_DIGIT_GAIN * (tall > 0.7 and chance > 0.8 and not is_stem)
        return cost + contact * (STEM_COST * is_stem + 12 * max(0, 0.8 - tall))

    spans = [
        (start, stop)
        for number, start in enumerate(cuts)
        for parts, stop in enumerate(cuts[number + 1 :], start=1)
        if parts <= MOST_PARTS or stop - start == len(order)
        if not any(start < at < stop for at in certain)
        if parts == 1 or size(start, stop)[0] < WIDEST_DIGIT
    ]
    groups = [tuple(sorted(order[start:stop])) for start, stop in spans]
    best: dict[int, tuple[float, list[Group]]] = {0: (0.0, [])}  # for the pieces before each cut
    for (start, stop), group, chance in zip(spans, groups, belief(groups), strict=True):
        cost = best[start][0] + cut_cost[start] + part_cost(start, stop, chance)
        if stop not in best or cost < best[stop][0]:
            best[stop] = cost, [*best[start][1], group]
    return best[len(order)][1]


def _height(boxes: np.ndarray) -> float:
    """Of the tallest stack of pieces: a line may slope, and a digit may be in parts."""
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    stacks = (boxes[:, 0] <= middle[:, None]) & (middle[:, None] <= boxes[:, 2])
    return max(boxes[stack, 3].max() - boxes[stack, 1].min() for stack in stacks)
