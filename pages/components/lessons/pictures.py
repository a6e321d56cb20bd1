"""The pictures that a lesson can ask for. All are made of the pages' own components."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.data.sources import MNIST
from core.recipe.distortion import Distortion
from core.runs.run import Run
from pages.components.charts.lines import Line, line_chart
from pages.components.charts.palette import SERIES
from pages.components.compare.overlay import Entry, overlay
from pages.components.descent.race import race_picture
from pages.components.explorer.backprop import backprop_picture
from pages.components.explorer.softmax import softmax_charts
from pages.components.lessons.trials import Trial
from pages.components.mnist.follow import Followed, follow_view
from pages.components.mnist.fooling import examples_picture
from pages.components.mnist.learnt import clouds_picture
from pages.components.mnist.network import network_figure
from pages.components.playground import picture as playground
from pages.components.playground.picture import Control
from pages.components.shell.forms import Form
from pages.components.shell.text import loss_name, plain
from pages.components.tables.scaling import boxes_picture
from pages.components.trainer.answers import Trained, explain_absence
from pages.components.trainer.curves import layer_chart

Change = Callable[..., None] | None  # of a setting, by touching the picture


@dataclass(frozen=True)
class Picture:
    label: str
    draw: Callable[[list[Trial], Change], None]
    together: bool = False  # it shows all the trials at once, not one of them
    needs_run: bool = True


def _runs(trials: list[Trial]) -> list[tuple[Trial, Run, str]]:
    pairs = zip(trials, SERIES, strict=False)
    return [(it, it.run, colour) for it, colour in pairs if it.run and it.run.history.snapshots]


def _curves(trials: list[Trial], _: Change) -> None:
    entries = [Entry(trial.label, run, colour) for trial, run, colour in _runs(trials)]
    if any(len(entry.run.history.scores) > 2 for entry in entries):
        overlay("lesson.curves", entries, "test")
        return
    losses = {entry.name: loss_name(entry.run) for entry in entries}
    for loss in dict.fromkeys(losses.values()):  # too few epochs for a curve, so show the steps
        lines = [
            Line(
                it.name, [(0, it.run.history.snapshots[0].loss), *it.run.history.points], it.colour
            )
            for it in entries
            if losses[it.name] == loss and not (it.run.exploded and len(entries) > 1)
        ]
        height = 400 // len(set(losses.values()))
        line_chart(f"lesson.{loss}", lines, "Training loss", height=height)
        left_out = "".join(
            f" {it.name} overflowed, and is left out."
            for it in entries
            if it.run.exploded and len(entries) > 1
        )
        st.caption(plain(f"This loss is {loss}.{left_out}"))


def _by_layer(statistic: str, title: str, trials: list[Trial], _: Change) -> None:
    lines = [
        Line(trial.label, list(enumerate(getattr(run.history.snapshots[0], statistic), 1)), colour)
        for trial, run, colour in _runs(trials)
    ]
    drawn = [line for line in lines if any(size for _, size in line.points)]
    line_chart(f"lesson.{statistic}", drawn, title, "Layer", log=True, height=380, whole=True)
    zeros = "".join(f" {line.name} is 0 in every layer." for line in lines if line not in drawn)
    st.caption(plain(f"Before the first step. The last layer is the output.{zeros}"))


def _dead(trials: list[Trial], _: Change) -> None:
    if run := trials[0].run:
        layer_chart("lesson.dead", run, "stuck")


def _trained(draw: Callable[[Trained], None]) -> Callable[[list[Trial], Change], None]:
    def picture(trials: list[Trial], _: Change) -> None:
        run = trials[0].run
        draw(trained) if (trained := Trained.of(run)) else explain_absence(run)

    return picture


def _fooled(trained: Trained) -> None:
    for name, distortion in [
        ("Noise of 0.1", Distortion(noise=0.1)),
        ("An attack of 0.1", Distortion(attack=0.1)),
        ("Moved 3 pixels", Distortion(shift=3)),
    ]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{name}**", width=120)
            examples_picture([trained], distortion, 0, key=f"lesson.{name}")


def _plane(trials: list[Trial], _: Change) -> None:
    with st.grid(len(trials), min_column_width=250):
        for n, trial in enumerate(trials):
            controls: list[Control] = ["replay"] if len(trials) > 1 else ["diagram", "replay"]
            with st.container(gap="xxsmall"):
                if len(trials) > 1:
                    st.markdown(f"**{plain(trial.label)}**")
                toy, recipe = trial.chosen
                controls = controls if trial.run else ["diagram"]
                playground.picture(
                    toy, recipe, trial.run, controls=controls, height=400, key=f"lesson.plane.{n}"
                )


def _units(trials: list[Trial], _: Change) -> None:
    (toy, recipe), run = trials[0].chosen, trials[0].run
    playground.picture(
        toy, recipe, run, controls=["diagram", "views", "replay"], height=440, key="lesson.units"
    )


def _follow(trials: list[Trial], _: Change) -> None:
    follow_view(MNIST, trials[0].chosen[1], Form("followed", Followed()), trials[0].run)


def _map(trials: list[Trial], change: Change) -> None:
    race_picture(trials[0].chosen[0], change, key="lesson.race", moral=False)


def _ground(trials: list[Trial], _: Change) -> None:
    race_picture(trials[0].chosen[0].but(optimizers=()), None, key="lesson.race")


def _of_job(draw: Callable[..., object]) -> Callable[[list[Trial], Change], None]:
    def picture(trials: list[Trial], _: Change) -> None:
        draw(*trials[0].bench.job(trials[0].chosen))

    return picture


def _of_settings(draw: Callable[..., object]) -> Callable[[list[Trial], Change], None]:
    def picture(trials: list[Trial], _: Change) -> None:
        draw(*trials[0].chosen)

    return picture


PICTURES = {
    "plane": Picture("Result", _plane, together=True, needs_run=False),
    "units": Picture("Units", _units, needs_run=False),
    "curves": Picture("Curves", _curves, together=True),
    "signals": Picture("Signals", partial(_by_layer, "activation", "Signal size"), together=True),
    "gradients": Picture("Gradients", partial(_by_layer, "gradient", "Gradient size"), True),
    "dead": Picture("Dead units", _dead),
    "network": Picture("Network", _of_job(network_figure), needs_run=False),
    "follow": Picture("One digit", _follow),
    "fooled": Picture("Fooled", _trained(_fooled)),
    "learnt": Picture("What it learnt", _trained(clouds_picture)),
    "inputs": Picture("Features", _of_job(boxes_picture), needs_run=False),
    "softmax": Picture("Softmax", _of_settings(softmax_charts), needs_run=False),
    "ground": Picture("Map", _ground, needs_run=False),
    "map": Picture("Map", _map, needs_run=False),
    "backprop": Picture("Network", _of_settings(backprop_picture), needs_run=False),
}
