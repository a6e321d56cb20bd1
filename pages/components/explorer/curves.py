"""Activation functions beside their derivatives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from core.recipe.catalog import ACTIVATIONS, DEAD_SLOPE, SATURATED_SLOPE
from core.recipe.settings import Number, Settings, Several
from core.runs.calls import explorer
from pages.components import charts
from pages.components.charts import Spec, axis
from pages.components.charts.palette import SERIES
from pages.components.explorer.shared import compute, like_recipe, open_view

COLOURS = dict(zip(ACTIVATIONS, [SERIES[-1], *SERIES * 2], strict=False))
VIEW = 2.0  # the largest output in view, unless the point has a larger one
STRIP = 0.06  # of the chart's height
OUTPUTS = [
    {"Task": "A number", "Output activation": "Linear", "Because": "any value can be right"},
    {"Task": "Two classes", "Output activation": "Sigmoid", "Because": "it gives one probability"},
    {"Task": "More classes", "Output activation": "Softmax", "Because": "probabilities sum to 1"},
]


@dataclass(frozen=True)
class Curves(Settings):
    functions: tuple[str, ...] = Several(
        "Activations", "Which to draw.", {n: a.label for n, a in ACTIVATIONS.items()}
    ).default(("sigmoid", "tanh", "relu"))
    point: float = Number(
        "Point", "The input at which tangents are drawn.", -20.0, 20.0, step=0.1
    ).default(1.0)
    span: int = Number("Range", "How far to draw either side of zero.", 1, 20, step=1).default(8)
    slope: float = like_recipe("slope", 0.01)

    def varied(self, **changes: Any) -> "Curves":
        """The point stays within the range."""
        new = self.but(**changes)
        return new.but(point=float(np.clip(new.point, -new.span, new.span)))


def curves_view() -> None:
    form, controls, picture = open_view("curves", Curves())
    chosen = form.value
    point = chosen.point
    with controls:
        form.widget("functions")
        form.widget("point", within=(-float(chosen.span), float(chosen.span)))
        form.widget("span")
        form.widget("slope", disabled="leaky_relu" not in chosen.functions)
    if not chosen.functions:
        picture.info("Pick at least one activation.")
        return

    a = np.append(np.linspace(-chosen.span, chosen.span, 241), point)
    results = compute(explorer.curves, chosen.functions, chosen.slope, a)
    values, slopes, strips, readings = list[Spec](), list[Spec](), list[Spec](), list[str]()
    reach, rows = np.array([-0.25, 0.25]) * chosen.span, 0
    for name, (h, slope) in zip(chosen.functions, results, strict=True):
        label, colour = ACTIVATIONS[name].label, COLOURS[name]
        values += [
            charts.line(a[:-1], h[:-1], colour, name=label),
            charts.line(point + reach, h[-1] + slope[-1] * reach, colour, width=1, dash="dot"),
        ]
        slopes.append(charts.line(a[:-1], slope[:-1], colour, name=label))
        if flat := _flat_regions(name, a[:-1], slope[:-1], rows):
            strips, rows = strips + flat, rows + 1
        readings.append(f"{label} gives {h[-1]:z.3f} with slope {slope[-1]:z.3f}")
    colours = [COLOURS[name] for name in chosen.functions]
    for traces, at_point in zip((values, slopes), np.array(results)[:, :, -1].T, strict=True):
        traces.append(charts.dots([point] * len(colours), at_point, colours, 9))

    x = axis("Input a", range=[-chosen.span, chosen.span])
    with picture:
        left, right = st.columns(2)
        with left:
            # A rectifier runs out of the picture, or it would flatten the others.
            drawn, at_point = np.array(results)[:, 0], np.array(results)[:, 0, -1]
            low = min(max(drawn.min(), -VIEW), at_point.min())
            high = max(min(drawn.max(), VIEW), at_point.max())
            y = axis("Output φ(a)", range=charts.numbers([low - 0.15, high + 0.15]))
            charts.chart("values", "Activation functions", x, y, *values, height=340)
        with right:
            y = axis("Slope φ′(a)", domain=[0, 1 - STRIP * rows])
            charts.chart("slopes", "Their derivatives", x, y, *slopes, height=340, shapes=strips)
        st.markdown(f"At a = {point:g}: " + "; ".join(readings) + ".")
        st.caption(
            "Learning multiplies each unit's error by this slope. Under a strip it is "
            "almost zero, so a unit there hardly learns."
        )
    _descriptions(chosen.functions)


def _flat_regions(name: str, a: np.ndarray, slope: np.ndarray, row: int) -> list[Spec]:
    """The ends of the range in which the slope is as small as the trainer's diagnosis counts."""
    entry = ACTIVATIONS[name]
    word, limit = ("saturated", SATURATED_SLOPE) if entry.saturates else ("dead", DEAD_SLOPE)
    alive = a[np.abs(slope) >= limit]
    ends = [(a[0], alive[0]), (alive[-1], a[-1])]
    look = {"type": "rect", "fillcolor": COLOURS[name] + "55", "line": {"width": 0}}
    place = {"yref": "paper", "y0": 1 - STRIP * (row + 0.9), "y1": 1 - STRIP * row}
    return [
        look
        | place
        | {"x0": low, "x1": high, "label": {"text": f"{entry.label}: {word}", "font": {"size": 10}}}
        for low, high in ends
        if high > low
    ]


def _descriptions(names: tuple[str, ...]) -> None:
    with st.grid(3, min_column_width=280):
        for entry in map(ACTIVATIONS.__getitem__, names):
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.subheader(entry.label, anchor=False)
                st.latex(rf"\varphi(a) = {entry.formula}")
                st.markdown(
                    f"**Range:** {entry.range}  \n**Strengths:** {entry.strengths}  \n"
                    f"**Weaknesses:** {entry.weaknesses}  \n**Use it for:** {entry.use}"
                )
    st.subheader("The output layer follows the task", anchor=False)
    st.table(OUTPUTS, hide_index=True, width=640)
