"""Line charts for data that is still arriving. Streamlit's own charts forget a zoom on update."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pages.components.browser import component, plotly_url

MOST_POINTS = 400
HEIGHT = 270


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float | None]]
    colour: str
    faint: bool = False  # an earlier run


def live_chart(
    key: str,
    lines: list[Line],
    y_title: str,
    x_title: str = "Epoch",
    log: bool | None = None,
    revision: str = "",
    height: int = HEIGHT,
) -> None:
    """Zoom lasts until `revision` changes. By default the scale is log if the values need it."""
    traces = [_trace(line) for line in lines]
    values = [y for trace in traces for y in trace["y"] if y and y > 0]
    ratio = max(values) / min(values) if values else 1
    if log is None:
        log = ratio > 50
    y_axis: dict[str, Any] = {"title": {"text": y_title}, "type": "log" if log else "linear"}
    if log:
        ticks = 4 if ratio < 500 else 7  # more in a short range would label each of 1 to 9
        y_axis |= {"minorloglabels": "complete", "tickformat": "~g", "nticks": ticks}
    x_axis: dict[str, Any] = {"title": {"text": x_title}, "rangemode": "tozero"}
    if all(trace["x"] == [None] for trace in traces):
        x_axis, y_axis = (axis | {"range": [0, 1], "type": "linear"} for axis in (x_axis, y_axis))
    data = {"traces": traces, "x": x_axis, "y": y_axis, "revision": revision or key}
    alt = f"{y_title} by {x_title.lower()}"
    component("live_chart", isolated=False)(
        key=key, data=data | {"alt": alt, "height": height, "script": plotly_url()}, height=height
    )


def _trace(line: Line) -> dict[str, Any]:
    points = [(x, y) for x, y in line.points if y is not None and math.isfinite(y)]
    if len(points) > MOST_POINTS:
        groups = np.arange(len(points)) * MOST_POINTS // len(points)
        means = [
            np.bincount(groups, column) / np.bincount(groups) for column in np.transpose(points)
        ]
        points = list(zip(*means, strict=True))
    return {
        "name": html.escape(line.name, quote=False),  # Plotly reads tags in names
        "x": [float(f"{x:.7g}") for x, _ in points] or [None],  # or the legend would leave it out
        "y": [float(f"{y:.5g}") for _, y in points] or [None],
        "mode": "lines+markers" if len(points) < 25 and not line.faint else "lines",
        "opacity": 0.3 if line.faint else 1,
        "line": {"color": line.colour, "width": 2},
        "marker": {"size": 5},
    }
