"""One lesson: predict, run, explain, try."""

from dataclasses import dataclass

import streamlit as st

from core.course.lesson import Lesson
from core.recipe.settings import Choice, Number, Settings, Text
from pages.components.lessons.benches import BENCHES
from pages.components.lessons.challenge import challenge_forms, try_step
from pages.components.lessons.progress import Progress, offered
from pages.components.lessons.stage import preview, stage
from pages.components.lessons.trials import Trial
from pages.components.lessons.words import prose, terms
from pages.components.shell import frame
from pages.components.shell.forms import Form
from pages.components.shell.live import steer
from pages.components.shell.text import plain
from pages.components.shell.widgets import go_button

STEPS = {"predict": "1 Predict", "run": "2 Run", "explain": "3 Explain", "try": "4 Try"}


@dataclass(frozen=True)
class Place(Settings):
    lesson: str = Text("Lesson", "The one on screen.", 80).default("")
    step: str = Choice("Step", "The four parts of a lesson.", STEPS).default("predict")
    again: int = Number("Repeat", "Added to the lesson's seed.", 0, 9999, step=1).default(0)


def lesson_view(lesson: Lesson, place: Form[Place]) -> None:
    bench, progress, step = BENCHES[lesson.bench], Progress(), place.value.step
    forms = challenge_forms(lesson) if step == "try" else []
    frame.forms_opened()
    frame.style("lesson")
    trials = [
        Trial(
            variant.label, bench, bench.reseeded(lesson.link(variant.settings), place.value.again)
        )
        for variant in lesson.runs.values()
    ]

    left, right = st.columns([5, 9], gap="medium")
    with left, st.container(gap="xsmall", key="lesson-text"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"{offered().number(lesson)}. {plain(lesson.title)}", anchor=False)
            st.button("All lessons", size="small", on_click=place.set, args=(Place(),))
        place.widget("step", buttons=True, label_visibility="collapsed")
        if step == "try":
            try_step(lesson, forms, progress, right)
            _next_button(lesson, place, progress)
            return
        if step == "predict" or not progress.guess(lesson):
            _predict(lesson, place, progress)
        elif step == "run" or not _has_run(lesson, trials, progress):
            _run(lesson, place, trials, progress)
        else:
            _explain(lesson, place, trials, progress)
    with right:
        if step != "predict" and progress.guess(lesson) and progress.has(lesson, "ran"):
            stage(lesson, trials)
        else:
            preview(bench, bench.chosen(lesson.link()))
    with frame.refusals_shown():
        for trial in trials:  # last, so that compiling delays nothing on the page
            trial.prepare()


def _has_run(lesson: Lesson, trials: list[Trial], progress: Progress) -> bool:
    return progress.has(lesson, "ran") and all(trial.figures for trial in trials)


def _predict(lesson: Lesson, place: Form[Place], progress: Progress) -> None:
    prose(lesson.introduction)
    choices, made = lesson.predict.choices, progress.guess(lesson)
    key = f"guess.{lesson.name}.{bool(made)}"
    index = choices.index(made) if made else None
    question = f"**{plain(lesson.predict.question)}**"
    guess = st.radio(question, choices, index, plain, key=key, disabled=bool(made))

    def commit() -> None:
        progress.note(lesson, "guess", made or st.session_state[key])
        place.change(step="run")

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        label = "On to the run" if made else "That is my guess"
        st.button(label, type="primary", disabled=not guess, on_click=commit)
        terms(lesson.introduction, lesson.predict.question)


def _run(lesson: Lesson, place: Form[Place], trials: list[Trial], progress: Progress) -> None:
    st.markdown(
        f"{plain(lesson.predict.question)}\n\nYour guess: **{plain(progress.guess(lesson))}**"
    )
    st.markdown("\n".join(f"- {_described(trial, trials)}" for trial in trials))
    if _has_run(lesson, trials, progress):
        st.markdown("Look at the picture first. Was your guess right?")
        st.button("Explain", type="primary", on_click=place.change, kwargs={"step": "explain"})
    elif go_button("Run it", "run_lesson", disabled=any(trial.busy for trial in trials)):
        progress.note(lesson, "ran")
        for trial in trials:
            steer(trial.start, f"Lesson {offered().number(lesson)}: {trial.label}")
        st.rerun()


def _described(trial: Trial, trials: list[Trial]) -> str:
    """Its label, and its part of whatever differs among the trials."""
    parts = [
        group.describe(
            dict.fromkeys(
                name
                for it in trials
                for name in it.chosen[n].spelled(unless_as_in=trials[0].chosen[n])
            ),
            ", ",
        )
        for n, group in enumerate(trial.chosen)
    ]
    settings = plain(", ".join(filter(None, parts)))
    if settings.lower() == plain(trial.label).lower():
        settings = ""
    return f"**{plain(trial.label)}**" + f" :gray[({settings})]" * bool(settings)


def _explain(lesson: Lesson, place: Form[Place], trials: list[Trial], progress: Progress) -> None:
    figures = {name: it.figures for name, it in zip(lesson.runs, trials, strict=True) if it.figures}
    usual = [paragraph for paragraph in lesson.explain if not paragraph.failed_claims(figures)]
    right, guess = plain(lesson.predict.right), progress.guess(lesson)
    if len(usual) < len(lesson.explain):
        st.warning(
            f"The usual answer is: **{right}**. These runs turned out differently, as a few do by "
            "chance, so the text that would not be true of them is left out."
        )
    elif guess == lesson.predict.right:
        st.markdown(f":green[:material/check_circle:] **{right}**, as you guessed.")
    else:
        st.markdown(
            f":orange[:material/info:] You guessed “{plain(guess)}”. The answer is: **{right}**."
        )
    texts = [paragraph.written(figures) for paragraph in usual]
    prose("\n\n".join(texts))
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Now you try", type="primary", on_click=place.change, kwargs={"step": "try"})
        if trials[0].run:
            again = {"step": "run", "again": (place.value.again + 1) % 10_000}
            st.button("Another seed", on_click=place.change, kwargs=again, help="Was it luck?")
        terms(*texts)


def _next_button(lesson: Lesson, place: Form[Place], progress: Progress) -> None:
    after, solved = offered().after(lesson), progress.has(lesson, "solved")
    st.button(
        f"Next: {plain(after.title)}" if after else "Back to all lessons",
        type="primary" if solved else "tertiary",
        icon=":material/arrow_forward:",
        key="next_lesson",
        on_click=place.set,
        args=(Place(after.name if after else ""),),
    )
