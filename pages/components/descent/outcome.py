"""How a path ended, in words."""

import numpy as np

from core.data.landscapes import SPAN, Path

RING = 0.2  # the radius of the ring that marks a minimum
RECENT = 10  # steps
CRAWL = 0.002  # a step this short is a tenth of a pixel


def outcome(path: Path, steps: int, minima: np.ndarray) -> str:
    """`minima` are [w1, w2, loss] each, the lowest first."""
    weights, losses = path.weights, path.losses
    if len(losses) <= steps:
        return f"diverged: overflowed in step {len(losses)}"
    if np.abs(weights[-1]).max() > SPAN:
        earlier, later = np.array_split(losses, 2)
        return "diverging, off the map" if later.max() > 100 * earlier.max() else "off the map"
    for *place, loss in minima:
        outside = np.flatnonzero(np.linalg.norm(weights - place, axis=1) > RING)
        arrival = outside.max(initial=-1) + 1
        if arrival < len(losses) - 1:  # for more than a moment
            which = "the higher" if loss > 1.01 * minima[0, 2] else "the"
            return f"in {which} ring since step {arrival}"
    moves = np.diff(weights[-RECENT - 1 :], axis=0)
    lengths = np.linalg.norm(moves, axis=1)
    if lengths.max() < CRAWL:
        return "hardly moving" if lengths.any() else "not moving"
    return (
        "bouncing about" if np.linalg.norm(moves.sum(axis=0)) < lengths.sum() / 2 else "under way"
    )
