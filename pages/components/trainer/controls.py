"""The controls of a recipe, shared by every page that trains."""

import math
from collections.abc import Collection, Mapping
from itertools import pairwise

import streamlit as st

from core.data.dataset import Shape
from core.data.plan import layer_sizes
from core.data.sources import DATASETS, Source
from core.recipe import Recipe
from core.recipe.catalog import INITS
from core.recipe.settings import Number
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.widgets import select, setting_widget

CUSTOM = "Custom"
HEADLINES = ("learning_rate", "epochs", "stddev")
ESSENTIALS = ("hidden", "activation", "init", "stddev", "optimizer", "learning_rate", "batch_size")


def recipe_form(kind: str, default: Recipe | None = None) -> Form[Recipe]:
    spec = DATASETS[kind]
    return Form(kind, default or spec.presets_for()["Default"], Recipe.offered(spec.traits)).open()


def preset_picker(form: Form[Recipe], presets: Mapping[str, Recipe]) -> None:
    current = next((name for name, recipe in presets.items() if recipe == form.value), CUSTOM)
    select(
        "Preset",
        f"{form.name}.preset",
        [*presets, CUSTOM] if current == CUSTOM else presets,
        current,
        lambda name: form.set(presets.get(name, form.value)),
        help="A complete set of settings to start from. The Tutorial ones are textbook exercises.",
        disabled=bool(form.locked),
    )


def layer_stddevs(recipe: Recipe, shape: Shape) -> list[float]:
    """What an init such as He's works out for each layer. None if the stddev is a setting."""
    variance, layers = INITS[recipe.init].variance, pairwise(layer_sizes(recipe, shape))
    drawn = list(layers)[: -1 if recipe.shortcut else None]  # a linear start's output is zero
    return [float(f"{math.sqrt(variance(*layer)):.3g}") for layer in drawn] if variance else []


def stddev_slider(form: Form[Recipe], shape: Shape | None, caption: bool = True) -> None:
    """It stands at the stddev in use. Where an init works that out, it is the first layer's."""
    recipe, spec = form.value, Recipe.specs()["stddev"]
    assert isinstance(spec, Number)
    worked_out = {it: layer_stddevs(recipe.but(init=it), shape) if shape else [] for it in INITS}
    in_use, label = worked_out[recipe.init], INITS[recipe.init].label
    # Every such init has a stop of its own, so that the slider stays the same as it is moved.
    plain = (*spec.stops, recipe.stddev)
    inits = {it[0]: init for init, it in worked_out.items() if it and it[0] not in plain}
    inits |= dict.fromkeys(in_use[:1], recipe.init)

    def take(stddev: float) -> None:
        form.change(**{"init": inits[stddev]} if stddev in inits else {"stddev": stddev})

    marks = {stddev: INITS[init].label for stddev, init in inits.items()}
    value = in_use[0] if in_use else recipe.stddev
    locked = "stddev" in form.locked
    setting_widget(f"{form.name}.stddev", spec, value, take, marks=marks, disabled=locked)
    address().publish()
    if not caption:
        return
    if recipe.weights:
        st.caption("The first weights are set by hand.")
    elif INITS[recipe.init].takes_stddev:
        st.caption(f"Init is {label.lower()}, with this stddev.")
    elif any(in_use):
        st.caption(f"Init is {label}. By layer: {', '.join(f'{s:.2g}' for s in in_use)}.")
    else:
        st.caption(f"Init is {label}. Move the slider to use a stddev.")


def headline_sliders(form: Form[Recipe], shape: Shape | None = None) -> None:
    form.widgets("learning_rate", "epochs")
    stddev_slider(form, shape)
    if (recipe := form.value).rounds > 1:
        st.caption(f"{recipe.rounds} rounds make {recipe.total_epochs} epochs in all.")
    else:
        st.empty()


def more_settings(form: Form[Recipe], classify: bool, shown_already: tuple[str, ...]) -> None:
    with st.expander("More settings", key=f"{form.name}.more", on_change="rerun") as folder:
        hidden = {"weights", *HEADLINES, *shown_already, *unused(form.value, classify)}
        form.widgets(*(name for name in form.names if folder.open and name not in hidden))


def unused(recipe: Recipe, classify: bool) -> set[str]:
    for_classes = {name for name, spec in Recipe.specs().items() if spec.only_for == "classes"}
    return recipe.idle() if classify else recipe.idle() | for_classes


def summary(recipe: Recipe, default: Recipe, classify: bool, among: Collection[str] = ()) -> str:
    """A recipe in one line: the essentials, and whatever else is not as in `default`."""
    names = [*ESSENTIALS, "epochs", "loss", *["smoothing"] * bool(recipe.smoothing)]
    names += recipe.spelled(unless_as_in=default)
    shown = set(among or names) - unused(recipe, classify)
    return recipe.describe([name for name in dict.fromkeys(names) if name in shown])


def data_summary(source: Source) -> str:
    return source.options.describe(source.options.specs())
