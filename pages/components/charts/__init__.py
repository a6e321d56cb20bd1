"""Every chart is Plotly, drawn by `web/chart.js`. Streamlit's own forgets a zoom on each update."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from pages.components.charts import plotly_js
from pages.components.charts.palette import NEUTRAL, POSITIVE, washes
from pages.components.shell.browser import component

Spec = dict[str, Any]


def chart(
    key: str,
    alt: str,
    x: Spec,
    y: Spec,
    *traces: Spec,
    height: int = 270,
    zoom: str = "",
    on_pick: Callable[[Any], None] | None = None,
    **layout: Any,
) -> None:
    """With `zoom` it can be zoomed, and stays so until that name changes.

    `on_pick` gets the index of a clicked point of the first trace: a heat map's row and column.
    """
    named = any(trace.get("name") for trace in traces)
    layout = {"xaxis": x, "yaxis": y, "height": height, "showlegend": named, **layout}
    data = {
        "traces": [{"showlegend": "name" in trace, "name": "", **trace} for trace in traces],
        "layout": layout | {"uirevision": zoom},
        "zoom": bool(zoom),
        "pickable": bool(on_pick),
    }

    def picked() -> None:
        if on_pick and (index := st.session_state[key].get("picked")) is not None:
            on_pick(index)

    component("chart", isolated=False)(
        key=key,
        data=[data | {"alt": alt, "script": plotly_js.url()}],  # a dict is searched for data frames
        height=height,
        on_picked_change=picked,
    )


def expect_charts() -> None:
    """Have the browser load Plotly now, so that a chart to come need not wait for it."""
    component("chart", isolated=False)(key="expected", data=[{"script": plotly_js.url()}], height=1)


def axis(title: str, **options: Any) -> Spec:
    return {"title": {"text": title, "standoff": 8}, "type": "linear", "nticks": 7} | options


def named_axis(title: str, names: Sequence[str], downward: bool = False) -> Spec:
    """An axis on which place i stands for `names[i]`."""
    places, ends = range(0, len(names), len(names) // 25 + 1), [-0.5, len(names) - 0.5]
    labels = [names[i] if len(names[i]) <= 22 else names[i][:21] + "…" for i in places]
    span = ends[::-1] if downward else ends
    return axis(title, tickvals=list(places), ticktext=labels, range=span, showgrid=False)


def numbers(values: Any) -> list[float | None]:
    """Short numbers, with a gap wherever one is not finite."""
    flat = np.asarray(values, float).tolist()
    return [float(f"{value:.7g}") if abs(value) < 1e300 else None for value in flat]


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "", **options: Any) -> Spec:
    look = {"color": colour, "width": width, "dash": dash or "solid"}
    return {"x": numbers(x), "y": numbers(y), "mode": "lines", "line": look} | options


def dots(x: Any, y: Any, colour: Any, size: int, **marker: Any) -> Spec:
    look = {"color": colour, "size": size} | marker
    return {"x": numbers(x), "y": numbers(y), "mode": "markers", "marker": look}


def cells(shades: Any, labels: Any, colours: dict[float, str], **options: Any) -> Spec:
    """A heat map of `shades` [rows, columns], with `colours` at some shades and blends between."""
    low, high = min(colours), max(colours)
    return {
        "type": "heatmap",
        "z": [numbers(row) for row in shades],
        "text": np.asarray(labels).tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 11},
        "colorscale": washes(colours),
        **{"zmin": low, "zmax": high, "showscale": False, "xgap": 1, "ygap": 1},
        **{"hoverinfo": "text", "hoverongaps": False},
    } | options


def bars(
    key: str,
    names: Sequence[str],
    values: Any,
    name_title: str,
    value_title: str,
    sideways: bool = False,
    labelled: bool = False,
) -> None:
    along, across = "xy" if sideways else "yx"
    trace = {
        "type": "bar",
        "orientation": "h" if sideways else "v",
        along: numbers(values),
        across: list(range(len(names))),
        "marker": {"color": POSITIVE},
        "texttemplate": f"%{{{along}}}" if labelled else "",
        "hoverinfo": along,
        **{"textposition": "outside", "cliponaxis": False, "constraintext": "none"},
    }
    axes = {along: axis(value_title), across: named_axis(name_title, names, downward=sideways)}
    height = 80 + 24 * len(names) if sideways else 270
    chart(
        key, f"{value_title} by {name_title or 'name'}", axes["x"], axes["y"], trace, height=height
    )


def histogram(
    key: str, values: np.ndarray, title: str, counted: str, colour: str = NEUTRAL, height: int = 190
) -> None:
    values = values[np.isfinite(values)].astype(float)
    margin = 1e-6 * np.abs(values).max(initial=0) or 1  # so that equal values still have a range
    span = (values.min() - margin, values.max() + margin) if len(values) else None
    counts, edges = np.histogram(values, bins=41, range=span)
    centres = ((edges[1:] + edges[:-1]) / 2).tolist()
    trace = {"type": "bar", "x": centres, "y": counts.tolist(), "marker": {"color": colour}}
    x, y = axis(title, showgrid=False, nticks=5), axis(counted, nticks=4, tickformat="~s")
    chart(key, f"Histogram of {title}", x, y, trace, height=height, bargap=0.05)
