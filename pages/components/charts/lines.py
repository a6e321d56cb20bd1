"""Charts of measurements over time, which may still be arriving."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pages.components.charts import Spec, axis, chart, line
from pages.components.charts.palette import NEUTRAL

MOST_POINTS = 400


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float | None]]
    colour: str
    faint: bool = False  # an earlier run
    beside: bool = False  # dashed, and under the legend entry of another line with its name


def line_chart(
    key: str,
    lines: list[Line],
    y_title: str,
    x_title: str = "Epoch",
    log: bool | None = None,
    zoom: str = "",
    height: int = 270,
    kept: float | None = None,
    whole: bool = False,
) -> None:
    """By default the scale is log if the values need it. `kept` is an epoch to mark.

    With `whole`, x counts things from 1.
    """
    traces = [_trace(each) for each in lines]
    values = [y for trace in traces for y in trace["y"] if y and y > 0]
    ratio = max(values) / min(values) if values else 1
    x, y = axis(x_title, dtick=1) if whole else axis(x_title, rangemode="tozero"), axis(y_title)
    if all(trace["x"] == [None] for trace in traces):
        x["range"] = y["range"] = [0, 1]
    elif log or (log is None and ratio > 50):
        ticks = 4 if ratio < 500 else 7  # more in a short range would label each of 1 to 9
        y = axis(f"{y_title}, log scale")
        y |= {"type": "log", "minorloglabels": "complete", "tickformat": "~g", "nticks": ticks}
    alt = f"{y_title} by {x_title.lower()}"
    marks = [] if kept is None else [_mark(kept)]
    chart(key, alt, x, y, *traces, height=height, zoom=zoom or key, showlegend=True, shapes=marks)


def _mark(epoch: float) -> Spec:
    label = {"text": " kept", "textposition": "end", "textangle": 0, "xanchor": "left"}
    place = {"x0": epoch, "x1": epoch, "yref": "paper", "y0": 0, "y1": 1}
    look = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return place | {"type": "line", "line": look, "label": label | {"yanchor": "top"}}


def _trace(each: Line) -> Spec:
    points = [(x, y) for x, y in each.points if y is not None and math.isfinite(y)]
    columns = list(np.transpose(points or [(math.nan, math.nan)]))  # none would lose its legend
    if len(points) > MOST_POINTS:
        groups = np.arange(len(points)) * MOST_POINTS // len(points)
        columns = [np.bincount(groups, column) / np.bincount(groups) for column in columns]
    return line(columns[0], columns[1], each.colour, dash="dot" * each.beside, name=each.name) | {
        "legendgroup": each.name,
        "showlegend": not each.beside,
        "mode": "lines+markers" if len(points) < 25 and not each.faint else "lines",
        "opacity": 0.3 if each.faint else 1,
        "marker": {"size": 5, "symbol": "circle-open" if each.beside else "circle"},
    }
