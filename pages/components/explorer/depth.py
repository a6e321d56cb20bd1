"""Real digits through many untrained layers."""

import math
from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.data.mnist import mnist
from core.data.sources import MNIST
from core.recipe import Recipe
from core.recipe.presets import DIGITS
from core.recipe.settings import Number, Settings, log_stops
from core.runs.calls import explorer
from pages.components import charts
from pages.components.charts import axis
from pages.components.charts.palette import RAMP
from pages.components.explorer.shared import compute, like_recipe, open_view
from pages.components.shell.navigation import go_to, trainer_link

ROWS = 64
TRAINER_LAYERS = 8
UNNORMALISED = (
    "Each layer multiplies both by roughly one factor, so unless it is close to 1, depth turns it "
    "into nothing or infinity."
)
NORMALISED = (
    "Normalisation resets the size in every layer, so the stddev hardly matters on the way "
    "forward. On the way back, gradients can still grow through many layers."
)


@dataclass(frozen=True)
class Depth(Settings):
    activation: str = like_recipe("activation", "relu")
    normalisation: str = like_recipe("normalisation", "none")
    depth: int = Number("Depth", "How many hidden layers.", 2, 30, step=1).default(12)
    width: int = Number(
        "Width", "Units in each layer.", 8, 256, stops=(8, 16, 32, 64, 128, 256)
    ).default(128)
    stddev: float = Number(
        "Init stddev",
        "How large the weights are. Glorot's value is √(1 / width) and suits tanh; He's is "
        "√(2 / width) and suits ReLU.",
        0.001,
        3.0,
        stops=log_stops(0.001, 3),
    ).default(0.05)


def verdict(ratio: float) -> str:
    return "vanish" if ratio < 0.03 else "explode" if ratio > 30 else "hold"


def depth_view() -> None:
    form, controls, picture = open_view("depth", Depth())
    chosen = form.value
    marks = {
        round(math.sqrt(gain / chosen.width), 4): name for name, gain in [("Glorot", 1), ("He", 2)]
    }
    with controls:
        form.widgets("activation", "normalisation", "depth", "width")
        form.widget("stddev", marks=marks)
        with st.container(horizontal=True, gap="xsmall"):
            for stddev, name in marks.items():
                st.button(
                    f"{name}: {stddev:.3f}",
                    on_click=form.change,
                    kwargs={"stddev": stddev},
                    size="small",
                )
        hidden = (chosen.width,) * min(chosen.depth, TRAINER_LAYERS)
        recipe: Recipe = DIGITS["Default"].but(
            hidden=hidden,
            activation=chosen.activation,
            normalisation=chosen.normalisation,
            init="normal",
            stddev=chosen.stddev,
        )
        page, query = trainer_link(MNIST, recipe)
        if st.button("Train this on MNIST", "once.train", type="primary", width="stretch"):
            go_to(page, query)
        if chosen.depth > TRAINER_LAYERS:
            st.caption(f"The trainer takes the first {TRAINER_LAYERS} layers.")

    digits = mnist()
    sizes = compute(
        explorer.through_depth,
        digits.x[:ROWS],
        digits.y[:ROWS],
        chosen.activation,
        chosen.depth,
        chosen.width,
        chosen.stddev,
        chosen.normalisation,
    )
    with picture:
        for column, name, direction, way, colour in zip(
            st.columns(2), sizes, (1, -1), ("forward", "back"), (RAMP[1], RAMP[2]), strict=True
        ):
            values = np.maximum(sizes[name], 1e-150)
            first, *_, last = values[::direction]
            with column:
                st.subheader(f"{name.title()}s {verdict(last / first)}", anchor=False)
                powers = np.log10(values)
                span = [min(-4, powers.min() - 0.5), max(2, powers.max() + 0.5)]
                charts.chart(
                    f"depth.{name}",
                    f"{name.title()} size in each layer",
                    axis("Layer", tick0=0, dtick=math.ceil(chosen.depth / 8)),
                    axis(f"{name.title()} size (log scale)", type="log", range=span, minexponent=2),
                    charts.line(np.arange(len(values)) + 1, values, colour, mode="lines+markers"),
                    height=320,
                )
                st.markdown(
                    f"On the way {way} they are multiplied by **{last / first:.2g}** in all."
                )
        st.caption(
            f"{ROWS} real digits go through untrained layers, and the loss's gradient comes back. "
            + (UNNORMALISED if chosen.normalisation == "none" else NORMALISED)
        )
