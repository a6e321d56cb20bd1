"""The playground's settings: a row of widgets, and what visitors change on the picture."""

from contextlib import suppress
from functools import partial

import streamlit as st

from core.data.plan import Plan, count_parameters
from core.data.sources import toy_source
from core.data.toys import PATTERNS, Toy, toy_data
from core.errors import Refusal
from core.recipe import Recipe
from core.runs import films
from core.runs.experiments import EXPERIMENTS
from pages.components.shell import navigation
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.trainer import controls

IN_VIEW = ("activation", *controls.HEADLINES, "weights")
EXAMPLES = {it.question: name for name, it in EXPERIMENTS.items() if it.source.kind == "toy"}


def data_widgets(toy: Form[Toy], form: Form[Recipe]) -> None:
    toy.widget("pattern", width=185)
    if "noise" not in toy.value.idle():
        toy.widget("noise")
    elif toy.value.fed:
        data = toy_data(toy.value)
        taught = len(Plan.of(form.value, data).split.train)
        words = f"Only {taught} of the {data.train_rows} points teach. Four test."
        if taught == data.train_rows:
            words = "The same four points teach and test."
        st.container(width=125).caption(words)


def training_widgets(toy: Form[Toy], form: Form[Recipe]) -> None:
    form.widget("activation", width=130)
    form.widgets("learning_rate", "epochs")
    with st.container(gap=None):
        if form.value.weights:
            st.caption("Hand-set first weights")
            discard, locked = partial(form.change, weights=()), "weights" in form.locked
            st.button("Discard them", size="small", disabled=locked, on_click=discard)
        else:
            shape = toy_data(toy.value).shape if toy.value.fed else None
            controls.stddev_slider(form, shape, caption=False)
    with st.container(gap="xxsmall", width=150):
        _more_settings(toy, form)
        st.menu_button(
            "Examples",
            list(EXAMPLES),
            key="example",
            size="small",
            width="stretch",
            disabled=bool(form.locked or toy.locked),
            on_click=lambda: _open_example(toy, form, EXAMPLES[st.session_state.example]),
        )


def _more_settings(toy: Form[Toy], form: Form[Recipe]) -> None:
    folder = st.popover(
        "More settings", key="more", size="small", width="stretch", on_change="rerun"
    )
    if not folder.open:
        return
    left_out = {*IN_VIEW, *controls.unused(form.value, bool(PATTERNS[toy.value.pattern].classes))}
    with folder, st.container(width=680):
        if not (toy.value.function and toy.value.fed):  # a curve's are on the diagram only
            toy.widget("features")
        with st.grid(4, min_column_width=140, gap=("xxsmall", "small")):
            toy.widgets(*sorted({"train_share", "data_seed"} - toy.value.idle(), reverse=True))
            form.widgets(*(name for name in form.names if name not in left_out))


def _open_example(toy: Form[Toy], form: Form[Recipe], name: str) -> None:
    toy.set(EXPERIMENTS[name].source.options)
    form.set(EXPERIMENTS[name].recipe)
    navigation.subject_form(toy_source(toy.value).kind).change(experiment=name)


def take_edit(toy: Form[Toy], form: Form[Recipe], texts: dict[str, str]) -> None:
    """Obey a change made on the picture, or refuse all of it."""
    data, training = toy.value.parsed(texts), form.value.parsed(texts)
    specs = Toy.specs() | Recipe.specs()
    for name in texts.keys() & specs.keys() - data.keys() - training.keys():
        raise Refusal(specs[name].complaint(texts[name]))
    training = {name: value for name, value in training.items() if name in form.names}
    if "features" in data:  # each weight would belong to another input
        training["weights"] = ()
    films.checked_plan(toy.value.varied(**data), form.value.varied(**training).but(weights=()))
    toy.change(**data)
    form.change(**training)


def drop_misfit_weights(toy: Form[Toy], form: Form[Recipe]) -> None:
    """Hand-set weights belong to a network of one shape."""
    with suppress(Refusal):  # which the picture shows
        given, wanted = form.value.weights, count_parameters(form.value, toy_data(toy.value).shape)
        if given and len(given) != wanted:
            form.change(weights=())
            words = f"This network has {wanted:,} weights, not the {len(given):,} set by hand."
            if address().given is None:
                st.toast(f"{words} Back brings those back.")
            else:
                address().complaints.append(f"{words} They were drawn afresh.")
