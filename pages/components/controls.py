"""The controls of a recipe, shared by every page that trains."""

import streamlit as st

from core.catalog import INITS
from core.recipe import Recipe
from core.runs.run import Source
from core.runs.shelf import toy_of
from pages.components.forms import Form, Link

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


def recipe_form(link: Link, kind: str, default: Recipe) -> Form[Recipe]:
    return link.form(
        kind, default, [name for name in Recipe.specs() if name not in NOT_OFFERED[kind]]
    )


def preset_picker(form: Form[Recipe], presets: dict[str, Recipe]) -> None:
    key = f"{form.name}.preset"
    current = next((name for name, recipe in presets.items() if recipe == form.value), CUSTOM)
    if st.session_state.get(key) != current:
        st.session_state[key] = current
    st.selectbox(
        "Preset",
        [*presets, CUSTOM] if current == CUSTOM else presets,
        key=key,
        on_change=lambda: form.set(presets.get(st.session_state[key], form.value)),
        help="A complete set of settings to start from. The Tutorial ones are textbook exercises.",
    )


def go_button(label: str, key: str, disabled: bool = False) -> bool:
    """Whether the page's main button was pressed.

    A callback would act on the settings of the run before, and `st.button`'s own answer is lost
    if this run is cut short. So the press is noted first, and answered here.
    """
    pressed = st.session_state.pressed
    st.button(
        label,
        key=key,
        type="primary",
        width="stretch",
        disabled=disabled,
        on_click=lambda: st.session_state.pressed.add(key),
    )
    st.session_state.pressed = set()
    return key in pressed and not disabled


def headline_sliders(form: Form[Recipe]) -> None:
    form.widgets("learning_rate", "epochs", "stddev")
    init = INITS[form.value.init]
    st.caption(
        f"Init is {init.label.lower()}, with this stddev."
        if init.takes_stddev
        else f"Init is {init.label}. Move the slider to use a stddev."
    )


def more_settings(form: Form[Recipe], shown_already: tuple[str, ...] = ()) -> None:
    folder = st.expander("More settings", key=f"{form.name}.more", on_change="rerun")
    if not folder.open:
        return
    hidden = ("learning_rate", "epochs", "stddev", *shown_already, *_idle(form.value))
    with folder:
        form.widgets(*(name for name in form.names if name not in hidden))


def _idle(recipe: Recipe) -> list[str]:
    return [name for name, (other, value) in NEEDS.items() if getattr(recipe, other) != value]


def summary(recipe: Recipe, default: Recipe, without: tuple[str, ...] = ()) -> str:
    """A recipe in one line: the essentials, and whatever else is not as in `default`."""
    specs = Recipe.specs()
    names = ["hidden", "activation", "init", "stddev", "optimizer", "learning_rate", "batch_size"]
    names = list(dict.fromkeys([*names, "epochs", *recipe.spelled(unless_as_in=default)]))
    if not INITS[recipe.init].takes_stddev:
        names.remove("stddev")
    without = (*without, *_idle(recipe))
    return " · ".join(
        f"{specs[n].label} {specs[n].show(getattr(recipe, n))}" for n in names if n not in without
    )


def data_summary(source: Source) -> str:
    """A toy's settings in one line. Other data has none."""
    if source.kind != "toy":
        return ""
    toy = toy_of(source)
    return " · ".join(f"{s.label} {s.show(getattr(toy, name))}" for name, s in toy.specs().items())
