"""What a trainer's controls are set to, which run it shows, and how the two follow each other."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.course.homework import Homework
from core.data.sources import Source
from core.recipe import Recipe
from core.runs.run import Run, Status
from pages.components.shell import navigation
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.frame import session
from pages.components.shell.text import plain


@dataclass(frozen=True)
class Trainer:
    source: Source
    form: Form[Recipe]
    data: Form[Any] | None  # the options of the data, if it has any
    homework: Homework | None = None

    @property
    def run(self) -> Run | None:
        return navigation.shown_run(self.source.kind)

    def is_set_to(self, run: Run) -> bool:
        return (run.source, run.recipe) == (self.source, self.form.value)

    def open(self, run: Run) -> None:
        """Put a run on screen, and its settings into the controls."""
        self._set(run.source, run.recipe)
        navigation.show(run)

    def train(self, source: Source, recipe: Recipe, one_step: bool = False) -> None:
        self._set(source, recipe)
        # A click can cut this script short at any use of Streamlit, so there is none in between.
        mine, here, earlier = session(), address(), self.run
        here.started = run = mine.start(source, recipe, one_step=one_step)
        if earlier and earlier is not run and earlier.status is Status.TRAINING:
            mine.pause(earlier)
            st.toast(f"{plain(earlier.name)} is paused. You can reopen it under Compare.")
        self.follow()
        st.session_state.just_started = run.id
        mine.wait_for_first_point(run, 0.2)  # so that the next redraw already has it

    def train_further(self, run: Run) -> None:
        session().train_further(run)
        address().started = run
        self.open(run)
        st.rerun()

    def follow(self) -> None:
        """Show the run that was last set going. If it goes back a round, so do the controls."""
        if run := address().started:
            navigation.show(run)
            if not session().progress(run):
                if run.message and self.form.value.rounds == run.recipe.rounds + 1:
                    self.form.change(rounds=run.recipe.rounds)
                address().started = None

    def await_end(self, seconds: float) -> None:
        """Wait for a run that is nearly done, so that its result is not shown a tick late."""
        run = self.run
        job = session().progress(run) if run and run.status is Status.TRAINING else None
        # The slice in hand is not counted in `step`, so the end is nearer than it seems.
        if run and job and run.steps - run.step < 1.5 * seconds * job.speed:
            session().wait(run, seconds)

    def _set(self, source: Source, recipe: Recipe) -> None:
        self.form.set(recipe)
        if self.data:
            self.data.set(source.options)
