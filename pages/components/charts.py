"""Charts that need no zoom, drawn by Streamlit's ECharts element."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from pages.components.palette import NEUTRAL, POSITIVE

Spec = dict[str, Any]


def axis(name: str, kind: str = "value", **options: Any) -> Spec:
    return {"type": kind, "name": name, "nameLocation": "middle", "nameGap": 28} | options


def chart(alt: str, x: Spec, y: Spec, *series: Spec, height: int = 270, **options: Any) -> Any:
    """`key` and `on_select` go to Streamlit, and other options to ECharts."""
    element = {name: options.pop(name) for name in ("key", "on_select", "width") if name in options}
    named = [each["name"] for each in series if "name" in each]
    spec = {
        "animation": False,
        "grid": {
            "left": 8,
            "right": 16,
            "top": 34 if named else 14,
            "bottom": 8,
            "outerBoundsMode": "same",
        },
        "legend": {"top": 0, "type": "scroll", "data": named},
        "tooltip": {"confine": True},
        "xAxis": x,
        "yAxis": y,
        "series": list(series),
    }
    return st.echarts_chart(spec | options, height=height, alt=alt, **element)


def pairs(*columns: Any) -> list[list[float | None]]:
    """Columns as rows of short numbers, with a gap wherever one is not finite."""
    rows = np.column_stack(columns).astype(float).tolist()
    return [[float(f"{v:.6g}") if abs(v) < 1e300 else None for v in row] for row in rows]


def line(x: Any, y: Any, colour: str, **options: Any) -> Spec:
    return {"type": "line", "data": pairs(x, y), "color": colour, "showSymbol": False} | options


def bars(
    labels: Sequence[str],
    values: Any,
    label_title: str,
    value_title: str,
    sideways: bool = False,
    labelled: bool = False,
) -> None:
    names = axis(label_title, "category", data=list(labels), inverse=sideways)
    names["axisLabel"] = {"width": 130, "overflow": "truncate"}
    sizes = axis(value_title)
    series: Spec = {"type": "bar", "data": [row[0] for row in pairs(values)], "color": POSITIVE}
    series["label"] = {"show": labelled, "position": "insideRight" if sideways else "top"}
    x, y = (sizes, names) if sideways else (names, sizes)
    height = 80 + 24 * len(labels) if sideways else 270
    chart(f"{value_title} by {label_title or 'name'}", x, y, series, height=height)


def histogram(
    values: np.ndarray, title: str, counted: str, colour: str = NEUTRAL, height: int = 190
) -> None:
    values = values[np.isfinite(values)].astype(float)
    margin = 1e-6 * np.abs(values).max(initial=0) or 1  # so that equal values still have a range
    span = (values.min() - margin, values.max() + margin) if len(values) else None
    counts, edges = np.histogram(values, bins=41, range=span)
    centres = (edges[1:] + edges[:-1]) / 2
    series = {"type": "bar", "data": pairs(centres, counts), "color": colour, "barWidth": "95%"}
    x = axis(title, scale=True, splitLine={"show": False}, splitNumber=3)
    y = axis(counted, splitNumber=3, axisLabel={"formatter": "compact"}, axisLine={"onZero": False})
    chart(f"Histogram of {title}", x, y, series, height=height)
