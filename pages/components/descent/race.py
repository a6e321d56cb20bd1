"""Four optimisers set off from one start on a map of the loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from core.data.landscapes import LANDSCAPES, ROWS, SPAN
from core.recipe.catalog import OPTIMIZERS
from core.recipe.settings import Choice, Number, Settings, Several, log_stops
from core.runs.calls import landscape
from pages.components.charts.palette import NEUTRAL, SERIES
from pages.components.charts.plot import Plot
from pages.components.descent.contours import BANDS, DEEPEST_SHADE, contours
from pages.components.descent.outcome import RING, outcome
from pages.components.explorer.shared import open_view
from pages.components.shell import wire
from pages.components.shell.browser import component, markup
from pages.components.shell.frame import lab

COLOURS = dict(zip(OPTIMIZERS, SERIES, strict=False))
MAP = Plot(400, 400, (-SPAN, SPAN), (-SPAN, SPAN))
FIRST = LANDSCAPES["valley"]


@dataclass(frozen=True)
class Race(Settings):
    landscape: str = Choice(
        "Landscape",
        f"A model with two weights, and {ROWS} points for it to fit.",
        {name: land.label for name, land in LANDSCAPES.items()},
    ).default("valley")
    learning_rate: float = Number(
        "Learning rate",
        "SGD's step is this times the slope. RMSprop and Adam step about this far on any slope.",
        0.00001,
        10.0,
        stops=log_stops(0.001, 10),
    ).default(FIRST.learning_rate)
    batch_size: int = Number(
        "Batch size",
        f"How many of the {ROWS} points each step learns from. Fewer give a noisy slope.",
        1,
        ROWS,
        stops=(1, 2, 4, 8, 16, ROWS),
    ).default(ROWS)
    steps: int = Number(
        "Steps",
        "How many steps each optimiser takes.",
        1,
        500,
        stops=(1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500),
    ).default(100)
    optimizers: tuple[str, ...] = Several(
        "Optimisers",
        "SGD steps down the slope. Momentum keeps nine tenths of its last step. RMSprop divides "
        "each weight's slope by its recent size. Adam does both.",
        {name: entry.label for name, entry in OPTIMIZERS.items()},
    ).default(tuple(OPTIMIZERS))
    w1: float = Number("Start w₁", "Across the map.", -SPAN, SPAN).default(FIRST.start[0])
    w2: float = Number("Start w₂", "Up the map.", -SPAN, SPAN).default(FIRST.start[1])
    seed: int = Number("Seed", "Fixes which points make each batch.", 0, 9999, step=1).default(0)

    def varied(self, **changes: Any) -> "Race":
        """A landscape brings along a start and a rate that show what it is about."""
        if land := LANDSCAPES.get(changes.get("landscape", "")):
            w1, w2 = land.start
            changes = {"w1": w1, "w2": w2, "learning_rate": land.learning_rate} | changes
        return self.but(**changes)


def race_view() -> None:
    form, controls, picture = open_view("race", Race())
    chosen = form.value
    with controls:
        form.widget("landscape", buttons=True)
        form.widgets("learning_rate", "batch_size", "steps", "optimizers")
        if not chosen.optimizers:
            st.info("Pick at least one optimiser.")
        st.button(
            "Shuffle the batches",
            icon=":material/casino:",
            width="stretch",
            disabled=chosen.batch_size == ROWS,
            on_click=lambda: form.change(seed=(form.value.seed + 1) % 10_000),
        )
    with picture:
        race_picture(chosen, form.change)


def race_picture(
    chosen: Race, move: Callable[..., None] | None = None, key: str = "race", moral: bool = True
) -> None:
    """The map and its paths. `move(w1=, w2=)` is told where the start was dropped.

    Without it the start is fixed. Without optimisers, nothing says how they would fare.
    The `moral` is the landscape's sentence about all four, which a lesson replaces with its own.
    """

    def dropped() -> None:
        if move and isinstance(sent := st.session_state[key].get("start"), dict):
            move(**_start(sent))

    def dragged(sent: dict) -> list[dict]:
        return [_paths(chosen.but(**_start(sent)), moral)]

    st.session_state[f"{key}.answerer"] = dragged  # the wire would not keep it alive
    with st.spinner("Waking TensorFlow…"):
        parts = _ground(chosen.landscape) | _paths(chosen, moral)
    data = {"parts": parts, "start": [chosen.w1, chosen.w2], "span": SPAN, "steps": chosen.steps}
    data |= {"movable": bool(move), "wire": move and wire.offer(dragged)}
    component("race")(key=key, data=[data], on_start_change=dropped)


def _start(sent: dict) -> dict[str, float]:
    return Race().parsed({name: str(sent.get(name)) for name in ("w1", "w2")})


def _ground(name: str) -> dict[str, str]:
    look = {"map": MAP, "bands": BANDS, "shade": DEEPEST_SHADE, "grey": NEUTRAL}
    return {"ground": markup("race_ground.html", contours=contours(name), **look)}


def _paths(chosen: Race, moral: bool) -> dict[str, str]:
    """The parts of the picture that follow the start."""
    land, ground = LANDSCAPES[chosen.landscape], contours(chosen.landscape)
    numbers = chosen.learning_rate, chosen.batch_size, chosen.steps, chosen.seed
    paths = lab().call_quick(landscape.race, chosen.landscape, (chosen.w1, chosen.w2), *numbers)

    low, high = np.log10(ground.levels[[0, -1]])
    curve = Plot(170, 150, (0, chosen.steps), (np.floor(low), np.ceil(high)))
    fit = Plot(170, 150, _around(land.x), _around(land.y))
    runners = [
        {
            "name": name,
            "label": OPTIMIZERS[name].label,
            "colour": COLOURS[name],
            "path": MAP.strokes(*path.weights.T),
            "curve": curve.strokes(np.arange(len(path.losses)), np.log10(path.losses)),
            "fit": fit.strokes(land.x, path.fit.astype(float)) if whole else "",
            "loss": f"{path.losses[-1]:.3g}" if whole else "∞",
            "outcome": outcome(path, chosen.steps, ground.minima),
        }
        for name, path in paths.items()
        if name in chosen.optimizers
        for whole in [len(path.losses) > chosen.steps]
    ]
    shown = {"land": land, "chosen": chosen, "runners": runners, "minima": ground.minima}
    return {
        "paths": markup("race_paths.html", map=MAP, ring=RING, **shown),
        "side": markup(
            "race_side.html",
            curve=curve,
            fit=fit,
            first=paths["sgd"].losses[0],
            moral=moral,
            **shown,
        ),
    }


def _around(values: np.ndarray) -> tuple[float, float]:
    margin = 0.1 * np.ptp(values)
    return values.min() - margin, values.max() + margin
