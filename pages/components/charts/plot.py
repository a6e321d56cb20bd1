"""Numbers to places in an SVG, for small charts that cannot wait for Plotly."""

from dataclasses import dataclass

import numpy as np

BEYOND = 12  # a line is cut this far outside its plot, so that its end is out of sight


@dataclass(frozen=True)
class Plot:
    width: int
    height: int
    x: tuple[float, float]  # at the left and the right
    y: tuple[float, float]  # at the bottom and the top

    def across(self, x: np.ndarray) -> np.ndarray:
        return self.width * (x - self.x[0]) / (self.x[1] - self.x[0])

    def down(self, y: np.ndarray) -> np.ndarray:
        return self.height * (self.y[1] - y) / (self.y[1] - self.y[0])

    def strokes(self, x: np.ndarray, y: np.ndarray) -> str:
        """A path with one stroke for each step, and a space between. One out of sight is empty.

        Browsers misdraw lines to a point 1e20 away, so each is cut to the part that can be seen.
        """
        points = np.stack([self.across(x), self.down(y)], axis=1)
        starts, moves = points[:-1], np.diff(points, axis=0)
        edges = np.array([[[-BEYOND, -BEYOND]], [[self.width + BEYOND, self.height + BEYOND]]])
        crossings = (edges - starts) / np.where(moves, moves, 1e-30)
        enter = crossings.min(axis=0).max(axis=1).clip(min=0)
        leave = crossings.max(axis=0).min(axis=1).clip(max=1)
        ends = np.hstack([starts + share[:, None] * moves for share in (enter, leave)])
        return " ".join(
            "M{:.1f},{:.1f}L{:.1f},{:.1f}".format(*stroke) if seen else ""
            for stroke, seen in zip(ends.tolist(), enter < leave, strict=True)
        )
