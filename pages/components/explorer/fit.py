"""What a network can fit: points in a plane, with the boundary moving as it learns."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import streamlit as st

from core.data.sources import toy_source
from core.data.toys import EDGE, FEATURES, PATTERNS, Toy, grid, toy_data
from core.runs.calls import probes
from core.runs.run import Run
from pages.components.charts.palette import NEGATIVE, POSITIVE, signed_picture
from pages.components.shell.browser import figure
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, session
from pages.components.trainer.answers import View
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.curves import curves_view
from pages.components.trainer.inspector import INSPECTORS
from pages.components.trainer.layout import trainer

FINE = 72  # pixels along the plane's picture
COARSE = 4  # a unit's own picture has a quarter as many
MOST_UNITS = 16  # drawn in one layer
TILE, ROW, COLUMN, MARGIN = 26, 30, 110, 52


def fit_view() -> None:
    toy = Form("pattern", Toy()).open()
    form = recipe_form("toy")
    views: dict[str, View] = {
        "Boundary": partial(boundary_view, toy.value),
        "Curves": curves_view,
        **INSPECTORS,
    }
    trainer(toy_source(toy.value), form, views, in_view=("hidden", "activation"), data=toy)


def boundary_view(chosen: Toy, run: Run | None) -> None:
    network = session().network(run) if run and run.source.options == chosen else None
    left, right = st.columns(2)
    answer = np.zeros((FINE, FINE))
    if network:
        x = chosen.inputs(grid(FINE))
        coarse = np.arange(FINE**2).reshape(FINE, FINE)[
            COARSE // 2 :: COARSE, COARSE // 2 :: COARSE
        ]
        *hidden, answers = lab().call_quick(
            probes.plane_outputs, network, x, coarse.ravel(), MOST_UNITS
        )
        answer = (2 * answers[:, 1] - 1 if answers.ndim == 2 else answers).reshape(FINE, FINE)
        layers = [x[coarse.ravel()], *hidden, answer.reshape(-1, 1)[coarse.ravel()]]
        with right:
            _diagram(chosen, layers, network.weights[::2], network.recipe.hidden)
            st.caption(
                "Each tile is one unit's output over the plane. Thicker lines are larger weights."
            )
    else:
        right.info("Press Train to watch a network take on these points.")
    with left:
        step = run.step if run and network else 0
        figure(
            "plane.html", "plane", picture=signed_picture(answer, 1), dots=_dots(chosen), step=step
        )
        st.caption(
            "Circles are training points, and outlined squares are test points. "
            "The background is the network's answer."
        )


@lru_cache(maxsize=32)
def _dots(toy: Toy) -> list[tuple[str, bool, str]]:
    """The points as a few SVG paths: one for each colour, among training and test points."""
    places, y = toy.points()
    strength = 2.0 * y - 1 if PATTERNS[toy.pattern].classes else np.round(4 * y) / 4
    pixels = np.round(150 + places * [1, -1] * 150 / EDGE, 1)
    tested = np.arange(len(y)) >= toy_data(toy.but(features=("x1",))).train_rows
    marks = {False: "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0", True: "m-2.3-2.3h4.6v4.6h-4.6z"}
    return [
        (
            f"color-mix(in srgb, {POSITIVE if level > 0 else NEGATIVE} {abs(level):.0%}, #CCC)",
            test,
            "".join(f"M{a} {b}{mark}" for a, b in pixels[(strength == level) & (tested == test)]),
        )
        for test, mark in marks.items()
        for level in np.unique(strength)
    ]


def _diagram(
    toy: Toy, layers: list[np.ndarray], kernels: list[np.ndarray], widths: tuple[int, ...]
) -> None:
    """`layers` holds each unit's picture as [pixels, units], inputs first."""
    tallest = max(layer.shape[1] for layer in layers)
    places = [
        [
            (MARGIN + COLUMN * i, 20 + ROW * (unit + (tallest - layer.shape[1]) / 2))
            for unit in range(layer.shape[1])
        ]
        for i, layer in enumerate(layers)
    ]
    labels = [FEATURES[name].label for name in toy.features]
    units = [
        (
            x,
            y,
            signed_picture(
                layer[:, unit].reshape(FINE // COARSE, -1), max(1, np.abs(layer[:, unit]).max())
            ),
            labels[unit] if i == 0 else "",
        )
        for i, layer in enumerate(layers)
        for unit, (x, y) in enumerate(places[i])
    ]
    paths: dict[tuple[str, float], list[str]] = {}  # lines that look alike share one path
    for (starts, ends), kernel in zip(pairwise(places), kernels, strict=True):
        shown = kernel[: len(starts), : len(ends)]
        for (a, b), size in np.ndenumerate(
            np.round(6 * np.abs(shown) / max(1.5, np.abs(shown).max())) / 2
        ):
            (x, y), (to_x, to_y) = starts[a], ends[b]
            look = POSITIVE if shown[a, b] > 0 else NEGATIVE, max(0.15, float(size))
            paths.setdefault(look, []).append(
                f"M{x + TILE} {y + TILE / 2}L{to_x} {to_y + TILE / 2}"
            )
    counts = [
        f"{MOST_UNITS} of {width}" if width > MOST_UNITS else f"{width} units" for width in widths
    ]
    figure(
        "network.html",
        "network",
        width=MARGIN + COLUMN * (len(layers) - 1) + TILE + 14,
        height=20 + ROW * tallest,
        side=TILE,
        units=units,
        edges=[
            (*look, "".join(path))
            for look, path in sorted(paths.items(), key=lambda item: item[0][1])
        ],
        headings=[
            (MARGIN + COLUMN * i + TILE / 2, h) for i, h in enumerate(["Inputs", *counts, "Output"])
        ],
    )
