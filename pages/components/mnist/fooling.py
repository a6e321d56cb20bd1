"""Shift, turn, speckle and attack the test digits, and see which of two runs holds up."""

from functools import partial

import numpy as np
import streamlit as st

from core.paint import picture
from core.recipe.distortion import Distortion
from core.records import Network
from core.runs import insights
from core.runs.insights import Sample
from core.runs.run import Run
from pages.components.charts.palette import run_colour
from pages.components.charts.plot import Plot
from pages.components.mnist.shared import remembered
from pages.components.shell.browser import figure
from pages.components.shell.frame import lab, session
from pages.components.shell.navigation import own_runs
from pages.components.shell.widgets import select, setting_widget
from pages.components.trainer.answers import Trained

ROWS = 500
NOBODY = "none"


def fooling_view(trained: Trained) -> None:
    state, noun = st.session_state, trained.run.source.spec.noun
    chosen = state.setdefault("fool.distortion", Distortion())

    def take(name: str, value: float) -> None:
        state["fool.distortion"] = state["fool.distortion"].but(**{name: value})

    def next_example() -> None:
        state["fool.example"] += 1

    left, right = st.columns([3, 1])
    with right, st.container(gap="xsmall"):
        runs = [trained, *_rival(trained)]
        st.button(f"Another {noun}", on_click=next_example, width="stretch")
    with left:
        examples_picture(runs, chosen, state.setdefault("fool.example", 0))
    with st.grid(4, min_column_width=150, gap="xsmall"):
        for name, spec in Distortion.specs().items():
            with st.container(gap=None):
                setting_widget(f"fool.{name}", spec, getattr(chosen, name), partial(take, name))
                accuracy_chart(runs, name, getattr(chosen, name))
    st.caption(
        f"Accuracy is on {len(_sample(runs).y)} test {noun}s. The pictures get all four sliders at "
        "once, and each curve only its own. Set the noise and the attack to 0.1 in turn: both are "
        "faint, but the attack is aimed."
    )


def examples_picture(
    runs: list[Trained], chosen: Distortion, example: int, key: str = "fooled"
) -> None:
    """A test picture, then how each run meets it and reads it."""
    sample, data = _sample(runs), runs[0].data
    row = example % len(sample.y)
    cards = []
    for each in runs:
        accuracy, pixels, probabilities = _fooled(each.network, sample, chosen, row)
        cards.append(
            {
                "name": each.run.name,
                "colour": run_colour(each.run),
                "picture": picture(pixels.reshape(data.shape.picture)),
                "answer": data.classes[probabilities.argmax()],
                "confidence": probabilities.max(),
                "accuracy": accuracy,
            }
        )
    original = picture(sample.x[row].reshape(data.shape.picture))
    figure("fooled.html", key, original=original, truth=data.classes[sample.y[row]], cards=cards)


def accuracy_chart(runs: list[Trained], name: str, strength: float, key: str = "fooling") -> None:
    """Each run's accuracy against one kind of distortion, with a mark at its `strength`."""
    strengths = np.array([getattr(each, name) for each in Distortion.each_strength(name)])
    plot = Plot(150, 100, (0, strengths[-1]), (0, 100))
    curves = 100 * np.array(_curves([each.network for each in runs], _sample(runs), name))
    lines = [
        {
            "name": each.run.name,
            "colour": run_colour(each.run),
            "points": np.transpose([plot.across(strengths), plot.down(shares)]).round(2),
            "shares": shares,
        }
        for each, shares in zip(runs, curves, strict=True)
    ]
    shown = {"plot": plot, "lines": lines, "strengths": strengths, "strength": strength}
    figure("robustness.html", f"{key}.{name}", None, label=Distortion.specs()[name].label, **shown)


def _rival(trained: Trained) -> list[Trained]:
    """The run that the visitor picks to stand beside this one: at first, their latest other."""
    others = {
        run.id: run
        for run in own_runs(trained.run.source.kind)
        if run.id != trained.run.id and run.step and not (run.exploded or session().progress(run))
    }
    names = {id: _unique_name(run) for id, run in others.items()} | {NOBODY: "No other run"}
    if (id := st.session_state.get("fool.rival")) not in names:
        id = next(iter(names))
    select(
        "Beside",
        "fool.rival",
        names,
        id,
        partial(st.session_state.__setitem__, "fool.rival"),
        format_func=names.__getitem__,
        disabled=not others,
        help="Another of your runs that is not training. Try one with augmentation.",
    )
    return [rival] if (rival := Trained.of(others.get(id))) else []


def _unique_name(run: Run) -> str:
    return run.name if run.name == f"Run {run.number}" else f"{run.name} (run {run.number})"


def _sample(runs: list[Trained]) -> Sample:
    return Sample.of(runs[0].data, ROWS, *(each.network for each in runs))


@remembered(1000, "Trying each strength…")
def _curves(networks: list[Network], sample: Sample, name: str) -> list[list[float]]:
    return insights.accuracy_curves(lab(), networks, sample, name)


@remembered(1000)
def _fooled(
    network: Network, sample: Sample, distortion: Distortion, example: int
) -> tuple[float, np.ndarray, np.ndarray]:
    return insights.fooled(lab(), network, sample, distortion, example)
