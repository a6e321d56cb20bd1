"""The digits and the network that is about to learn them, with its layers open to editing."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
import streamlit as st

from core.data.plan import count_parameters, layer_sizes
from core.data.sources import Source
from core.paint import picture
from core.recipe import Recipe
from core.recipe.settings import Widths
from core.runs.run import Run
from pages.components.shell.address import address
from pages.components.shell.browser import figure
from pages.components.shell.forms import Form
from pages.components.shell.frame import session
from pages.components.trainer.answers import View

ACROSS, DOWN = 4, 5  # the pictures shown
HEIGHT = 200


def network_view(source: Source, form: Form[Recipe]) -> View:
    """The view runs as part of the monitor alone, so an edit there has to run the page again."""

    def edits() -> object:
        return form.value.hidden, dict(address().invalid)

    known = edits()

    def view(_: Run | None) -> None:
        _network(source, form)
        if edits() != known:
            st.rerun()

    return view


def network_figure(
    source: Source, recipe: Recipe, pick: Callable[[str], None] | None = None
) -> None:
    """With `pick` the layers have buttons, and it is given the widths that one asks for."""
    spec = Recipe.specs()["hidden"]
    assert isinstance(spec, Widths)
    data, hidden = session().dataset(source, recipe), recipe.hidden
    sizes = layer_sizes(recipe, data.shape)

    def with_widths(layer: int, *widths: int) -> str:
        """The setting with these widths in a layer's place, or nothing if that is not allowed."""
        changed = (*hidden[:layer], *widths, *hidden[layer + 1 :])
        return spec.spell(changed) if spec.allows(changed) and changed != hidden else ""

    heights = [np.linspace(0, HEIGHT, 15)[1:-1], *map(_heights, sizes[1:])]
    figure(
        "layers.html",
        "layers",
        pick,
        editable=bool(pick),
        digits=_sheet(source),
        height=HEIGHT,
        features=sizes[0],
        classes=data.classes,
        activation=Recipe.specs()["activation"].show(recipe.activation),
        layers=[
            {
                "inputs": inputs,
                "units": units,
                "dots": heights[n + 1],
                "edges": "".join(
                    f"M0 {a:.0f}L1 {b:.0f}" for a in heights[n] for b in heights[n + 1]
                ),
                "narrower": with_widths(n, units // 2),
                "wider": with_widths(n, min(2 * units, spec.most_units)),
                "removed": with_widths(n),
            }
            for n, (inputs, units) in enumerate(pairwise(sizes))
        ],
        added=with_widths(len(hidden), hidden[-1] if hidden else 64),
    )


def _network(source: Source, form: Form[Recipe]) -> None:
    recipe, shape = form.value, session().dataset(source, form.value).shape

    def pick(text: str) -> None:
        form.change(**recipe.parsed({"hidden": text}))

    network_figure(source, recipe, None if "hidden" in form.locked else pick)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form.widget("hidden", width=200)
        st.caption(
            f"A batch of b = {recipe.batch_size} pictures goes in, a row of pixels for each, and "
            f"{shape.task.outputs} scores a picture come out. The network has "
            f"**{count_parameters(recipe, shape):,} parameters**. Wide layers are drawn with "
            "fewer dots than they have units."
        )


def _heights(units: int) -> np.ndarray:
    """Where a layer's dots go: one for each of up to ten units, and one more for each doubling."""
    dots = min(units, 10 + max(0, int(np.log2(units)) - 3))
    return HEIGHT / 2 + (np.arange(dots) - (dots - 1) / 2) * min(19, HEIGHT / dots)


@cache
def _sheet(source: Source) -> str:
    data = session().dataset(source, Recipe())
    pictures = data.x[: ACROSS * DOWN].reshape(DOWN, ACROSS, *data.shape.picture)
    return picture(np.block([list(row) for row in pictures]))
