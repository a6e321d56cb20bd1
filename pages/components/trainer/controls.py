"""The controls of a recipe, shared by every page that trains."""

from collections.abc import Collection, Mapping

import streamlit as st

from core.data.sources import DATASETS, Source
from core.recipe import Recipe
from core.recipe.catalog import INITS
from pages.components.shell.forms import Form
from pages.components.shell.widgets import select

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
    )


def headline_sliders(form: Form[Recipe]) -> None:
    form.widgets(*HEADLINES)
    init = INITS[form.value.init]
    st.caption(
        f"Init is {init.label.lower()}, with this stddev."
        if init.takes_stddev
        else f"Init is {init.label}. Move the slider to use a stddev."
    )
    if (recipe := form.value).rounds > 1:
        st.caption(f"{recipe.rounds} rounds make {recipe.total_epochs} epochs in all.")
    else:
        st.empty()


def more_settings(form: Form[Recipe], classify: bool, shown_already: tuple[str, ...]) -> None:
    with st.expander("More settings", key=f"{form.name}.more", on_change="rerun") as folder:
        hidden = {*HEADLINES, *shown_already, *unused(form.value, classify)}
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
