"""A trainer: the controls on the left, the live monitor on the right."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.experiments import EXPERIMENTS
from core.runs.run import Run, Status
from pages.components.charts import expect_charts
from pages.components.homework.answering import homework_of, homework_panel, lock
from pages.components.homework.setting import setting_view
from pages.components.shell import frame, navigation, pages
from pages.components.shell.address import address
from pages.components.shell.browser import component
from pages.components.shell.forms import Form
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import steer
from pages.components.shell.widgets import go_button
from pages.components.trainer import controls
from pages.components.trainer.answers import View
from pages.components.trainer.downloads import downloads_view
from pages.components.trainer.monitor import monitor
from pages.components.trainer.state import Trainer
from pages.components.trainer.suggestions import next_step


def open_trainer(source: Source, form: Form[Recipe], data: Form[Any] | None = None) -> Trainer:
    """Call once the page's other forms are open: it settles which run is on screen."""
    subject = navigation.subject_form(source.kind).open()
    state = Trainer(source, form, data, homework_of(source))
    state.follow()
    navigation.choose_run(source, form.value)
    experiment = EXPERIMENTS.get(subject.value.experiment)
    if experiment and (experiment.source, experiment.recipe) != (source, form.value):
        experiment = None
    if subject.value.experiment and not experiment:
        subject.change(experiment="")
    frame.forms_opened()
    if state.homework:
        lock(state.homework, form, data)
        with refusals_shown():
            homework_panel(state.homework, source, state.run)
    elif experiment:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f":material/science: **{experiment.question}** Press Train to find out.")
            query = {"lesson": experiment.lesson}
            st.page_link(
                pages.LESSONS.file,
                label="The lesson on this",
                icon=":material/school:",
                query_params=query,
            )
    else:
        st.empty()
    return state


def last_views(state: Trainer) -> dict[str, View]:
    """The tabs with which every trainer ends. Someone doing homework is not setting any."""
    views: dict[str, View] = {"Download": downloads_view}
    return views if state.homework else views | {"Homework": lambda _: setting_view(state)}


def trainer(
    source: Source,
    form: Form[Recipe],
    views: Mapping[str, View],
    metrics: Callable[[Run], dict[str, str]] | None = None,
    in_view: tuple[str, ...] = (),
    elsewhere: tuple[str, ...] = (),
) -> None:
    """`views` are the first tabs. Settings `in_view`, or `elsewhere`, are not folded away."""
    state = open_trainer(source, form)
    left, right = st.columns([1, 3], gap="medium")
    with left, st.container(border=True, gap="xsmall"):
        controls.preset_picker(form, {**source.spec.presets_for(), "Default": form.default})
        shape = None
        with suppress(Refusal):  # which is shown below
            shape = session().dataset(source, form.value).shape
        controls.headline_sliders(form, shape)
        button = st.container()
        form.widgets(*in_view)
        allowed, classify = False, "classes" in source.spec.traits
        with button:
            with refusals_shown():
                classify = bool(session().prepare(source, form.checked()).shape.classes)
                allowed = True
            if go_button("Train", "train", disabled=not allowed):
                steer(state.train, source, form.value)
                address().publish()
        controls.more_settings(form, classify, in_view + elsewhere)
    if (run := state.run) and run.status is Status.FINISHED and not state.homework:
        with left, st.container(gap="xxsmall"):
            st.caption(f"**What next?** {next_step(run)}")
            frame.page_link(pages.LESSONS, "Or take the lessons")
    with right, refusals_shown(), st.container(key="monitor", gap=None):
        component("reveal")(key="reveal", data=st.session_state.pop("just_started", ""))
        with st.container():
            monitor(state, classify, {**views, **last_views(state)}, metrics)
        expect_charts()
