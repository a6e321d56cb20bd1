"""Follow one digit: choose it, send it through the network, and take steps on it."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.data.sources import Source
from core.recipe import Recipe
from core.recipe.settings import Number, Settings, log_stops
from core.records import Network
from core.runs.calls import follow, probes
from core.runs.run import Run
from pages.components.draw.pad import sketch
from pages.components.mnist.passage import passage_figure, short
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, session
from pages.components.trainer.answers import Trained, cached, explain_absence

CANDIDATES = 100  # test pictures of a class
MOST_STEPS = 10


@dataclass(frozen=True)
class Followed(Settings):
    digit: int = Number("Digit", "The label of the picture to follow.", 0, 9, step=1).default(7)
    example: int = Number(
        "Example",
        f"One of {CANDIDATES} test pictures of it. The network finds the first the hardest.",
        1,
        CANDIDATES,
        step=1,
    ).default(1)
    step_rate: float = Number(
        "lr", "The learning rate of these steps.", 0.0001, 1.0, stops=log_stops(0.0001, 1)
    ).default(0.01)


@cached
def _untrained(source: Source, recipe: Recipe) -> Network:
    data = session().dataset(source, recipe)
    sample = Dataset(data.x[:1], data.y[:1], 1, data.classes)
    weights = lab().call_quick(follow.untrained, recipe, sample)
    return Network(f"untrained:{source.kind}:{recipe}", recipe, data.shape, weights)


@cached
def _hardest_first(network: Network, data: Dataset, label: int) -> np.ndarray:
    x = data.x_test[np.flatnonzero(data.y_test == label)[:CANDIDATES]]
    return x[np.argsort(lab().call_quick(probes.predict, network, x)[:, label], kind="stable")]


def follow_view(source: Source, recipe: Recipe, form: Form[Followed], run: Run | None) -> None:
    """Without a run, the network is the one that `recipe` would start from."""
    if run is None:
        session().prepare(source, recipe)  # which refuses one that is too large
        network = _untrained(source, recipe)
    elif trained := Trained.of(run):
        network = trained.network
    else:
        return explain_absence(run)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        form.widget("digit", width=150)
        drawing = st.session_state.get("follow.draws", False)
        form.widget("example", width=130, disabled=drawing)
        form.widget("step_rate", width=130)
        st.toggle("Draw my own", key="follow.draws", help="Digit then says what it is meant as.")
        buttons = st.container(horizontal=True, gap="xsmall", width="content")
    chosen = form.value
    if drawing:
        with st.container(width=200):
            pixels = sketch("follow.pad")
        if pixels is None:
            st.info(f"Draw a {chosen.digit} here, or move Digit to the one that you will draw.")
            return None
    else:
        examples = _hardest_first(network, session().dataset(source, network.recipe), chosen.digit)
        pixels = examples[min(chosen.example, len(examples)) - 1]

    case = network.key, chosen, pixels.tobytes()  # another starts again from the network itself
    steps = st.session_state.get("follow.steps", {}).get(case, 0)
    passage = lab().call_quick(
        follow.follow, network, pixels, chosen.digit, chosen.step_rate, steps
    )
    sound = np.isfinite(passage["losses"][-1])
    for label, count, enabled in [
        ("Take the step", steps + 1, sound and steps < MOST_STEPS),
        ("Undo all", 0, steps > 0),
    ]:
        buttons.button(
            label,
            type="primary" if count else "secondary",
            size="small",
            disabled=not enabled,
            on_click=st.session_state.update,
            args=({"follow.steps": {case: count}},),
        )
    if not sound:
        st.warning("The numbers have overflowed. Undo the steps, or try a smaller lr or stddev.")
        return None
    st.markdown(_outcome(passage, chosen.digit, trained=run is not None))
    passage_figure(network, pixels, chosen.digit, chosen.step_rate, passage)
    st.caption(
        "Strips show every value, positive in blue and negative in orange; a gradient's strip is "
        "for one unit, and its number is the layer's largest. Biases step in the same way. These "
        "are plain steps on a copy, with no dropout or penalty, where a run averages over a batch."
    )
    return None


def _outcome(passage: "follow.Passage", label: int, trained: bool) -> str:
    def state(at: int) -> str:
        p = passage["probabilities"][at]
        return (
            f"answers **{p.argmax()}**, with p[{label}] = **{p[label]:.1%}** and loss "
            f"**{short(passage['losses'][at])}**"
        )

    words, steps = (
        f"The {'trained' if trained else 'untrained'} network {state(0)}.",
        len(passage["losses"]) - 1,
    )
    return words + f" After {steps} step{'s' * (steps > 1)} it {state(-1)}." * bool(steps)
