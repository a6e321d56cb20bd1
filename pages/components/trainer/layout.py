"""A trainer: the controls on the left, the live monitor on the right."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.experiments import EXPERIMENTS
from core.runs.run import Run
from pages.components.shell import frame, navigation
from pages.components.shell.address import address
from pages.components.shell.browser import component
from pages.components.shell.forms import Form
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import steer
from pages.components.shell.text import plain
from pages.components.shell.widgets import go_button
from pages.components.trainer import controls
from pages.components.trainer.answers import View
from pages.components.trainer.downloads import downloads_view
from pages.components.trainer.monitor import monitor
from pages.components.trainer.state import Trainer


def open_trainer(source: Source, form: Form[Recipe], data: Form[Any] | None = None) -> Trainer:
    """Call once the page's other forms are open: it settles which run is on screen."""
    state, subject = Trainer(source, form, data), navigation.subject_form(source.kind).open()
    state.follow()
    navigation.choose_run(source, form.value)
    experiment = EXPERIMENTS.get(subject.value.experiment)
    if experiment and (experiment.source, experiment.recipe) != (source, form.value):
        experiment = None
    if subject.value.experiment and not experiment:
        subject.change(experiment="")
    frame.forms_opened()
    if experiment:
        words = f"**{experiment.question}** Press Train. {plain(experiment.look_for)}"
        st.info(words, icon=":material/science:")
    else:
        st.empty()
    return state


def trainer(
    source: Source,
    form: Form[Recipe],
    views: Mapping[str, View],
    metrics: Callable[[Run], dict[str, str]] | None = None,
    in_view: tuple[str, ...] = (),
    data: Form[Any] | None = None,
    elsewhere: tuple[str, ...] = (),
) -> None:
    """`views` are the tabs before Download. Settings `in_view` are not folded away, and
    those `elsewhere` are in a view.

    `data` is a form that shapes the data. Its first setting stands where presets would.
    """
    state = open_trainer(source, form, data)
    left, right = st.columns([1, 3], gap="medium")
    with left, st.container(border=True, gap="xsmall"):
        first, *other_data = data.names if data else [""]
        if data:
            data.widget(first)
        else:
            controls.preset_picker(form, {**source.spec.presets_for(), "Default": form.default})
        shape = None
        with suppress(Refusal):  # which is shown below
            shape = session().dataset(source, form.value).shape
        controls.headline_sliders(form, shape)
        button = st.container()
        form.widgets(*in_view)
        if data:
            data.widgets(*other_data)
        allowed, classify = False, "classes" in source.spec.traits
        with button:
            with refusals_shown():
                classify = bool(session().prepare(source, form.checked()).shape.classes)
                allowed = True
            if go_button("Train", "train", disabled=not allowed):
                steer(state.train, source, form.value)
                address().publish()
        controls.more_settings(form, classify, in_view + elsewhere)
    _leave_the_preview(f"{source.kind}.tab", state.run)
    with right, refusals_shown(), st.container(key="monitor", gap=None):
        component("reveal")(key="reveal", data=st.session_state.pop("just_started", ""))
        with st.container():
            monitor(state, classify, {**views, "Download": downloads_view}, metrics)


def _leave_the_preview(tabs: str, run: Run | None) -> None:
    """The Network tab is where a visitor starts. A run that comes on screen opens its Curves."""
    id, state = run and run.id, st.session_state
    if id and id != state.get(f"{tabs}.run") and state.get(f"{tabs}.kept", "Network") == "Network":
        state[tabs] = state[f"{tabs}.kept"] = "Curves"
    state[f"{tabs}.run"] = id
