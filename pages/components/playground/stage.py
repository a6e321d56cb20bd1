"""The part of the playground that follows a run: its buttons, the picture, and the details."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.sources import toy_source
from core.data.toys import MOST_ADDED, PATTERNS, Toy
from core.diagnosis import diagnose
from core.recipe.numbers import MOST_WEIGHTS
from core.runs.run import Run, Status
from pages.components.playground.picture import CONTROLS, EDITS, picture
from pages.components.playground.settings import take_edit
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import live, steer
from pages.components.shell.widgets import go_button
from pages.components.trainer import monitor
from pages.components.trainer.answers import View
from pages.components.trainer.curves import curves_view
from pages.components.trainer.inspector import INSPECTORS
from pages.components.trainer.layout import last_views
from pages.components.trainer.state import Trainer

TICK = 0.25  # seconds; the browser plays the frames in between
# These say only how a network is trained. Changing one leaves the trained network on screen.
TRAINING_ONLY = (
    *("learning_rate", "epochs", "rounds", "optimizer", "schedule", "batch_size", "shuffle"),
    *("dropout", "l1", "weight_decay", "early_stopping", "smoothing", "precision"),
)
GUIDE = f"""
- **Colour** is a sign: blue is positive and orange negative, for points, outputs and weights alike.
- **Each tile** is one unit's output at every place, and a thicker line is a larger weight.
  Point at a tile to enlarge it. The tiles on the left switch input features on and off.
- **To set a weight**, click its line or its unit. The network on screen, with your change, becomes
  the start of the next run. This works for networks of up to {MOST_WEIGHTS} weights.
- **To add a point**, click the picture; click it again to remove it. There is room for
  {MOST_ADDED}. For a 1-D pattern you can also draw the function. Back undoes any change.
- **The slider** replays the run. The figures beside the picture are measured on the network in it.
- **By keyboard**, the arrows move among tiles, over the picture and along the slider, and Enter
  clicks.
"""


def stage(trainer: Trainer, toy: Form[Toy], below: DeltaGenerator) -> None:
    """The details go `below`, so that on a phone widgets can stand between them and the picture."""
    started = st.session_state.pop("just_started", "")
    form, recipe, allowed = trainer.form, trainer.form.value, False
    with st.container(), refusals_shown():
        session().prepare(trainer.source, form.checked())
        allowed = True

    locked = {*form.locked, *toy.locked}
    controls = [it for it in CONTROLS if locked.isdisjoint(EDITS.get(it, ()))]

    def draw() -> None:
        if (toy_source(toy.value), form.value) != (trainer.source, recipe):
            st.rerun()  # the picture was edited, and the widgets and the address have to follow
        run = trainer.run
        with st.container(gap="xsmall"):
            _toolbar(run, trainer, allowed)
            shown = run if run and _is_same_network(run, trainer) else None
            with st.container(), refusals_shown():
                if allowed or shown:
                    picture(
                        toy.value,
                        shown.recipe if shown else recipe,
                        shown,
                        controls=controls,
                        on_edit=partial(steer, take_edit, toy, form),
                        play=bool(shown and shown.id == started),
                    )
        with below, st.container():
            _details(run, trainer, bool(PATTERNS[toy.value.pattern].classes))

    live(lambda: (run := trainer.run) and session().progress(run), TICK, draw, trainer.await_end)


def _is_same_network(run: Run, trainer: Trainer) -> bool:
    as_run = trainer.form.value.but(**{name: getattr(run.recipe, name) for name in TRAINING_ONLY})
    return (run.source, run.recipe) == (trainer.source, as_run)


def _toolbar(run: Run | None, trainer: Trainer, allowed: bool) -> None:
    current = run.status if run and trainer.is_set_to(run) else None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar"):
        with st.container(width=110):
            train = go_button("Train", "train", disabled=not allowed)
        with st.container(horizontal=True, gap="xxsmall", width="content"):
            st.button(
                "One step",
                icon=":material/skip_next:",
                size="small",
                disabled=not allowed or current is Status.TRAINING,
                key="one_step",
                on_click=lambda: address().pressed.add("one_step"),
            )
            monitor.steering(run, trainer, without=["One step"])
        if step := "one_step" in address().pressed:
            address().pressed.discard("one_step")
        if train or step:
            if run and step and current is Status.PAUSED:
                steer(session().step, run)
            else:
                steer(trainer.train, trainer.source, trainer.form.value, not train)
            if run := trainer.run:
                session().wait(run, 0.2 * step)
            st.rerun()
        with st.container(gap=None, key="status"):
            finding = run and diagnose(run, monitor.reference(run))
            badge = f" :orange-badge[{finding.title}: see below]" if finding else ""
            by_hand = " :blue-badge[Hand-set weights]" if run and run.recipe.weights else ""
            st.markdown(monitor.title(run, trainer) + by_hand + badge)
            monitor.progress(run)


def _details(run: Run | None, trainer: Trainer, classify: bool) -> None:
    with st.container():
        if run:
            monitor.notices(run, trainer.source)
            monitor.diagnosis(run, trainer)
    with st.container(gap="xsmall"):
        monitor.description(run, trainer)
        monitor.figures(run, classify, None)
    views: dict[str, View] = {"Guide": _guide, "Curves": curves_view, **INSPECTORS}
    monitor.tabs("toy.tab", views | last_views(trainer), run)


def _guide(_: Run | None) -> None:
    st.markdown(GUIDE)
