"""The features before and after scaling."""

import numpy as np
import streamlit as st

from core.data.inputs import numbers
from core.data.sources import Source
from core.data.tabular import input_name
from core.recipe import Recipe
from core.runs.run import Run
from pages.components import charts
from pages.components.charts import axis, named_axis
from pages.components.charts.palette import NEUTRAL, TRAIN
from pages.components.shell.frame import session

MOST_FEATURES = 20
MOST_ROWS = 20_000
SIDES = [("Before", NEUTRAL), ("After", TRAIN)]
EFFECTS = {
    "none": "Nothing changes, so the largest feature drowns the others.",
    "min_max": "Each feature runs from 0 to 1, but one extreme row squeezes the rest together.",
    "standard": "Each feature has mean 0 and stddev 1, and keeps its shape.",
    "quantile": "Each value is replaced by its rank, bent into a bell curve. Extremes are tamed.",
    "bins": "Each value is replaced by its rank, which the network then cuts into ramps.",
}


def _features(source: Source, recipe: Recipe) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each numeric feature's training values, before and after scaling."""
    prepared = session().prepared(source, recipe)
    rows = session().problem(source).train.iloc[:MOST_ROWS]
    return {
        input_name(spec): (
            numbers(rows[spec["column"]], spec["part"]),
            prepared.data.x[: len(rows), i],
        )
        for i, spec in enumerate(prepared.inputs)
        if spec.get("part") in ("value", "days")
    }


def scaling_view(source: Source, recipe: Recipe, _: Run | None) -> None:
    """For the scaling in the controls, whether or not it has been trained."""
    if not (features := _features(source, recipe)):
        st.info("All of these features are categories. Each value becomes an input that is 0 or 1.")
        return
    scaling = Recipe.specs()["scaling"].show(recipe.scaling)
    st.markdown(f"**Scaling: {scaling}**. {EFFECTS[recipe.scaling]}")
    boxes_picture(source, recipe)
    chosen = st.selectbox(
        "Look at one feature", features, help="Its values before and after scaling."
    )
    for column, values, (title, colour) in zip(st.columns(2), features[chosen], SIDES, strict=True):
        with column:
            charts.histogram(
                f"feature.{title}", values, f"{title} scaling", "Training rows", colour
            )


def boxes_picture(source: Source, recipe: Recipe) -> None:
    features = _features(source, recipe)
    names = list(features)[:MOST_FEATURES]
    for side, (column, (title, colour)) in enumerate(zip(st.columns(2), SIDES, strict=True)):
        boxes = [np.nanpercentile(features[name][side], [1, 25, 50, 75, 99]) for name in names]
        parts = ("lowerfence", "q1", "median", "q3", "upperfence")
        trace = dict(zip(parts, map(charts.numbers, np.transpose(boxes)), strict=True))
        with column:
            charts.chart(
                f"boxes.{title}",
                f"The spread of each feature {title.lower()} scaling",
                axis(f"{title} scaling", nticks=5),
                named_axis("", names, downward=True),
                {"type": "box", "y": list(range(len(names))), "orientation": "h", **trace}
                | {"line": {"color": colour, "width": 1.5}, "hoverinfo": "skip"},
                height=80 + 22 * len(names),
            )
    st.caption("A box holds the middle half of the training rows, and its whiskers 98% of them.")
