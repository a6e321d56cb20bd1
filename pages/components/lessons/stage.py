"""The right-hand side of a lesson: its runs as they train, and a picture of them."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from core.course.lesson import Lesson
from core.recipe.settings import Choice
from core.runs.run import Run
from pages.components.lessons.benches import Bench, Chosen
from pages.components.lessons.pictures import PICTURES, Change
from pages.components.lessons.trials import Trial
from pages.components.shell import text
from pages.components.shell.frame import session
from pages.components.shell.live import live
from pages.components.shell.text import plain
from pages.components.shell.widgets import setting_widget


def preview(bench: Bench, chosen: Chosen) -> None:
    """The set-up, with no sign of how it will end."""
    PICTURES[bench.pictures[0]].draw([Trial("", bench, chosen, hidden=True)], None)


def stage(lesson: Lesson, trials: list[Trial], change: Change = None) -> None:
    if trials[0].bench.kind and not any(trial.run for trial in trials):
        preview(trials[0].bench, trials[0].chosen)
        return

    def draw() -> None:
        with st.container(horizontal=True):
            for trial in trials:
                if trial.run:
                    st.progress(_done(trial.run), f"{plain(trial.label)}: {_state(trial.run)}")
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            labels = {name: PICTURES[name].label for name in lesson.pictures}
            picture, shown = PICTURES[_pick(f"{lesson.name}.picture", "Picture", labels)], trials
            if not picture.together:
                labels = {str(n): plain(trial.label) for n, trial in enumerate(trials)}
                first = [*lesson.runs].index(lesson.focus) if lesson.focus else 0
                shown = [trials[int(_pick(f"{lesson.name}.trial", "Run", labels, str(first)))]]
        if not picture.needs_run or any(it.run and it.run.history.snapshots for it in shown):
            picture.draw(shown, change)

    if trials[0].bench.kind:
        live(lambda: any(trial.busy for trial in trials), 0.3, draw)
    else:  # in a fragment, a touch on the picture would not reach the rest of the page
        draw()


def _done(run: Run) -> float:
    return 1.0 if run.exploded else run.step / run.steps


def _state(run: Run) -> str:
    if job := session().progress(run):
        return "starting…" if job.queued else f"epoch {run.epoch:.1f}"
    if run.step == run.steps and run.score and not run.exploded:
        result = plain(text.metric(run, run.score.test_metric))
        return f"**{result}** test {text.metric_name(run.classify)}"
    return run.status


def _pick(name: str, label: str, options: Mapping[str, str], first: str = "") -> str:
    if (picked := st.session_state.get(name, "")) not in options:
        picked = first if first in options else next(iter(options))
    if len(options) > 1:
        take = partial(st.session_state.__setitem__, name)
        spec = Choice(label, "", options)
        setting_widget(name, spec, picked, take, buttons=True, label_visibility="collapsed")
    return picked
