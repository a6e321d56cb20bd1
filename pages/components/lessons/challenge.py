"""A lesson's last step: a goal, and only the controls that bear on it."""

from typing import Any

import streamlit as st

from core.course.lesson import Lesson
from pages.components.lessons.benches import BENCHES
from pages.components.lessons.progress import Progress, offered
from pages.components.lessons.stage import stage
from pages.components.lessons.trials import Trial
from pages.components.lessons.words import prose, terms
from pages.components.shell import navigation
from pages.components.shell.forms import Form
from pages.components.shell.frame import refusals_shown
from pages.components.shell.goals import goal_list
from pages.components.shell.live import steer
from pages.components.shell.widgets import go_button


def challenge_forms(lesson: Lesson) -> list[Form[Any]]:
    """One for each of the bench's groups. A link can set nothing but the challenge's controls."""
    challenge = lesson.challenge
    starts = BENCHES[lesson.bench].chosen(lesson.link(challenge.settings))
    return [
        Form(
            f"try.{lesson.name}.{n}",
            start,
            [it for it in challenge.controls if it in start.specs()],
        ).open()
        for n, start in enumerate(starts)
    ]


def try_step(lesson: Lesson, forms: list[Form[Any]], progress: Progress, picture: Any) -> None:
    bench, challenge = BENCHES[lesson.bench], lesson.challenge
    prose(challenge.text)
    verdict = st.container()
    with st.grid(2, min_column_width=170, gap=("xxsmall", "small")):
        for form in forms:
            form.widgets(*form.names)
    trial, allowed = Trial("These settings", bench, tuple(form.value for form in forms)), False
    with refusals_shown():
        for form in forms:
            form.checked()
        trial.prepare()
        allowed = True
    with st.container(horizontal=True, gap="xsmall"):
        # Not disabled by a result: the click may be what hands in a setting that is being typed.
        if bench.kind and go_button("Train", "train", not allowed or trial.busy):
            if trial.figures:
                st.toast("That is the result of these settings. Change one, and train again.")
            else:
                steer(trial.start, f"Lesson {offered().number(lesson)}: my attempt")
                st.rerun()
        with st.popover("Hint"):
            prose(challenge.hint)
        gain = "With every setting, and every view."
        if trial.run and st.button("Open in trainer", "once.open", help=gain):
            navigation.open_in_trainer(trial.run)
        terms(challenge.text, challenge.hint)

    conditions = challenge.goal.conditions(bench.measures, trial.figures if allowed else None)
    if met := all(condition.met for condition in conditions):
        progress.note(lesson, "solved")
    with verdict:
        goal_list(conditions, "Solved!" if met else "Your goal")
    with picture, refusals_shown():
        if allowed:
            stage(lesson, [trial], forms[-1].change)
