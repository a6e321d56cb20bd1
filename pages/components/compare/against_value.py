"""Where each run of a sweep ended, against the value that was swept."""

from typing import Any

import numpy as np
import streamlit as st

from core.recipe import Recipe
from core.recipe.settings import Number
from core.runs.run import Run
from core.runs.sweeps import Cell, Sweep, outcome
from pages.components import charts
from pages.components.charts import Spec, axis, named_axis
from pages.components.charts.palette import TRAIN, VALIDATION
from pages.components.shell import text

PARTS = {"train": TRAIN, "validation": VALIDATION}


def value_axis(name: str, values: tuple[Any, ...]) -> tuple[Spec, list[float]]:
    """An axis for a setting's values and each one's place: to scale, if they are quantities."""
    spec = Recipe.specs()[name]
    labels = list(map(spec.show, values))
    if name == "hidden" and all(len(widths) == 1 for widths in values):
        title, places = "Hidden units", [widths[0] for widths in values]
    elif isinstance(spec, Number) and not (spec.zero and 0 in values):
        title, places = spec.label, list(values)
    else:
        return named_axis(spec.label, labels), list(range(len(values)))
    log = 0 < 20 * min(places) < max(places)
    scale = {"type": "log"} if log else {}
    return axis(title + ", log scale" * log, tickvals=places, ticktext=labels, **scale), places


def against_value(key: str, sweep: Sweep, results: dict[Cell, list[Run]]) -> None:
    ((name, values),) = sweep.axes.items()
    x, places = value_axis(name, values)
    runs = [run for cell_runs in results.values() for run in cell_runs]

    def chart(measure: str, title: str, factor: float = 1, offset: float = 0) -> None:
        traces = []
        for part, colour in PARTS.items():
            ends = (outcome(cell_runs, f"{part}_{measure}") for cell_runs in results.values())
            points = sorted(
                (at, *(end or (float("nan"), 0))) for at, end in zip(places, ends, strict=True)
            )
            at, means, spreads = zip(*points, strict=True)
            heights = np.maximum(0, offset + factor * np.array(means))
            bars = {"array": [abs(factor) * s for s in spreads], "visible": sweep.repeats > 1}
            trace = charts.line(at, heights, colour, name=part.title(), mode="lines+markers")
            traces.append(trace | {"error_y": bars | {"thickness": 1, "width": 3}})
        y = axis(title, rangemode="tozero")
        alt = f"{title} against {Recipe.specs()[name].label.lower()}"
        charts.chart(f"{key}.{measure}", alt, x, y, *traces, height=290, zoom=key)

    with st.grid(2, min_column_width=320):
        with st.container(gap=None):
            if runs[0].classify:
                chart("metric", "Error (%)", -100, 100)
            else:
                chart("metric", *text.metric_axis(runs[0]))
            bars = " Bars span one standard deviation over the seeds." * (sweep.repeats > 1)
            noisy = " Train counts the redrawn labels as right." * any(
                r.recipe.label_noise for r in runs
            )
            st.caption(f"Train is the average over the last epoch.{noisy}{bars}")
        if len(losses := set(map(text.loss_name, runs))) == 1:  # others would not share an axis
            with st.container(gap=None):
                chart("loss", "Loss")
                st.caption(f"This loss is {losses.pop()}.")
