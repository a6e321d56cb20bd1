"""The controls of a recipe, shared by every page that trains."""

from collections.abc import Collection

import streamlit as st

from core.catalog import INITS
from core.recipe import Recipe
from core.runs.run import Source
from core.runs.shelf import toy_of
from pages.components.forms import Form
from pages.components.widgets import select

CUSTOM = "Custom"
FOR_TABLES = ("scaling", "bins", "embedding", "shortcut")
NOT_OFFERED = {  # by kind of data
    "mnist": FOR_TABLES,
    "housing": ("augmentation", "loss", "smoothing"),
    "table": ("augmentation",),
    "toy": ("augmentation", *FOR_TABLES),
}
NEEDS = {  # settings that have an effect only when another has a certain value
    "slope": ("activation", "leaky_relu"),
    "bins": ("scaling", "bins"),
    "embedding": ("scaling", "bins"),
}


def recipe_form(kind: str, default: Recipe) -> Form[Recipe]:
    names = [name for name in Recipe.specs() if name not in NOT_OFFERED[kind]]
    return Form(kind, default, names).open()


def preset_picker(form: Form[Recipe], presets: dict[str, Recipe]) -> None:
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
    form.widgets("learning_rate", "epochs", "stddev")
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


def more_settings(form: Form[Recipe], shown_already: tuple[str, ...] = ()) -> None:
    folder = st.expander("More settings", key=f"{form.name}.more", on_change="rerun")
    if not folder.open:
        return
    hidden = ("learning_rate", "epochs", "stddev", *shown_already, *_idle(form.value))
    with folder:
        form.widgets(*(name for name in form.names if name not in hidden))


def _idle(recipe: Recipe) -> list[str]:
    return [name for name, (other, value) in NEEDS.items() if getattr(recipe, other) != value]


def summary(recipe: Recipe, default: Recipe, classify: bool, without: Collection[str] = ()) -> str:
    """A recipe in one line: the essentials, and whatever else is not as in `default`."""
    specs = Recipe.specs()
    names = ["hidden", "activation", "init", "stddev", "optimizer", "learning_rate", "batch_size"]
    names += ["epochs", "loss", *["smoothing"] * bool(recipe.smoothing)]
    names = list(dict.fromkeys([*names, *recipe.spelled(unless_as_in=default)]))
    if not INITS[recipe.init].takes_stddev:
        names.remove("stddev")
    without = (*without, *_idle(recipe), *(() if classify else ("loss", "smoothing")))
    return " · ".join(
        f"{specs[n].label} {specs[n].show(getattr(recipe, n))}" for n in names if n not in without
    )


def data_summary(source: Source) -> str:
    """A toy's settings in one line. Other data has none."""
    if source.kind != "toy":
        return ""
    toy = toy_of(source)
    return " · ".join(f"{s.label} {s.show(getattr(toy, name))}" for name, s in toy.specs().items())
