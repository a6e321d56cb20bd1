"""Softmax: ten scores become ten probabilities. Cross-entropy: those become one loss."""

from typing import Any

import numpy as np
import streamlit as st

from core.recipe.settings import Choice, Number, log_stops, settings_of
from core.runs.calls import backprop, explorer
from pages.components import charts
from pages.components.charts.palette import NEGATIVE, NEUTRAL, POSITIVE
from pages.components.explorer.shared import compute, open_view

FIRST_SCORES = (0.8, 0.5, -0.1, 2.4, 1.8, 1.3, -1.4, 1.5, -1.8, -0.4)
SHIFTS = (-1000, -200, -100, -50, -10, -1, 0, 1, 10, 50, 80, 100, 200, 1000)
TEMPERATURE = "Scores are divided by this. Cold picks the winner; hot makes all alike."
DIGITS = list("0123456789")
SCORES = [f"score{digit}" for digit in DIGITS]
LABEL = "The right answer. Cross-entropy looks only at its probability."
DEFAULT = settings_of(
    **{
        name: (Number(f"Score {name[-1]}", "The raw output for this digit.", -5.0, 5.0, 0.1), score)
        for name, score in zip(SCORES, FIRST_SCORES, strict=True)
    },
    temperature=(Number("Temperature", TEMPERATURE, 0.01, 100.0, stops=log_stops(0.01, 100)), 1.0),
    shift=(Number("Shift", "Added to every score. Try 100.", -1000, 1000, stops=SHIFTS), 0),
    label=(Choice("True digit", LABEL, {digit: digit for digit in DIGITS}), "3"),
)


def softmax_view() -> None:
    form, controls, picture = open_view("softmax", DEFAULT)

    def randomise() -> None:
        scores = np.random.default_rng().normal(0, 1.5, 10).clip(-5, 5).round(1).tolist()
        form.change(**dict(zip(SCORES, scores, strict=True)))

    with controls:
        form.widgets("label", "temperature", "shift")
        st.button(
            "Randomise the scores", on_click=randomise, icon=":material/casino:", width="stretch"
        )
        with st.grid(2, min_column_width=100, gap=("xxsmall", "medium")):
            form.widgets(*SCORES)
    with picture:
        softmax_charts(form.value)
        _in_float32(form.value)


def _numbers(chosen: Any) -> tuple[np.ndarray, dict[str, np.ndarray], float, np.ndarray]:
    """The scores z as softmax gets them, what it makes of them, the loss and its gradient."""
    scores = np.array([getattr(chosen, name) for name in SCORES]) + chosen.shift
    z = scores / chosen.temperature
    result = compute(explorer.softmax, scores, chosen.temperature)
    return z, result, *compute(backprop.cross_entropy, z, int(chosen.label))


def softmax_charts(chosen: Any) -> None:
    """From probabilities to the loss and its gradient. `chosen` is `DEFAULT.but(...)`."""
    _, result, loss, gradient = _numbers(chosen)
    p, label = result["stable"], int(chosen.label)
    with st.container(horizontal=True):
        st.metric("Sum of the probabilities", f"{p.sum():.3f}")
        st.metric(f"Probability of the {label}", f"{p[label]:.3g}")
        st.metric("Cross-entropy", f"{loss:z.3f}", help="Guessing among ten costs ln 10 = 2.303.")
    with st.grid(3, min_column_width=230):
        with st.container(gap="xxsmall"):
            colours = [POSITIVE if digit == label else NEUTRAL for digit in range(10)]
            _bars("softmax", p, "Probability p", colours)
            st.markdown("**Softmax** turns the scores z into probabilities p that sum to 1.")
        with st.container(gap="xxsmall"):
            _loss_chart(float(p[label]), loss, label)
            st.markdown("**Cross-entropy** is −ln p of the true digit. Sure and wrong costs most.")
        with st.container(gap="xxsmall"):
            colours = [POSITIVE if value >= 0 else NEGATIVE for value in gradient]
            _bars("gradient", gradient, "Gradient ∂L/∂z", colours)
            st.markdown(
                f"**Its gradient** is p − y, with y the one-hot label. A step against it raises "
                f"the {label}'s score and lowers the rest."
            )


def _in_float32(chosen: Any) -> None:
    z, result, _, gradient = _numbers(chosen)
    p, label, unshifted = result["stable"], int(chosen.label), _numbers(chosen.but(shift=0))[1]
    change = np.abs(p - unshifted["stable"]).max()
    naive, stable = st.columns(2, border=True)
    with naive:
        st.markdown("**The formula as written**")
        _verdict(result)
        st.latex(r"p_i = \frac{e^{z_i}}{\sum_j e^{z_j}}")
    with stable:
        st.markdown("**The stable formula**")
        st.success(
            "Always works: a shift changes nothing, so it shifts the largest to 0. "
            f"Largest change from your shift: {change:.3f}."
        )
        st.latex(r"p_i = \frac{e^{z_i - \max z}}{\sum_j e^{z_j - \max z}}")
    table = {
        "z": [f"{value:z.7g}" for value in z.round(3)],
        "As written": [f"{value:.3g}" for value in result["naive"]],
        "Stable": [f"{value:.3g}" for value in p],
        "Label y": [str(int(digit == label)) for digit in range(10)],
        "p − y": [f"{value:z.3g}" for value in gradient],
    }
    rows = [{"Digit": row} | dict(zip(DIGITS, cells, strict=True)) for row, cells in table.items()]
    st.table(rows, hide_index=True)


def _bars(key: str, values: np.ndarray, title: str, colours: list[str]) -> None:
    trace = {"type": "bar", "y": charts.numbers(values), "marker": {"color": colours}}
    x, y = charts.named_axis("Digit", DIGITS), charts.axis(title)
    charts.chart(key, f"{title} by digit", x, y, trace | {"hoverinfo": "y"})


def _loss_chart(p: float, loss: float, label: int) -> None:
    losses = np.append(np.linspace(0, 5, 60), max(5, 1.1 * loss))
    charts.chart(
        "cross_entropy",
        "Cross-entropy by the true digit's probability",
        charts.axis(f"Probability of the {label}", range=[-0.04, 1.04]),
        charts.axis("Loss L = −ln p"),
        charts.line(np.exp(-losses), losses, NEUTRAL),
        charts.dots([p], [loss], POSITIVE, 12),
    )


def _verdict(result: dict[str, np.ndarray]) -> None:
    """Whether the formula as written survived float32."""
    powers = result["powers"].astype(float)
    lost = int((powers == 0).sum())
    if powers.sum() > np.finfo(np.float32).max:
        st.error("Overflows: past e⁸⁸ a float32 is infinite, and nothing can be divided by that.")
    elif lost == len(powers):
        st.error("Underflows: every power rounds to 0, and 0 / 0 is not a number.")
    elif lost:
        error = np.abs(result["naive"] - result["stable"]).max()
        harm = f"the answer is off by up to {error:.2g}" if error > 1e-6 else "here it does no harm"
        st.warning(f"Underflows: {lost} of the {len(powers)} powers round to 0, and {harm}.")
    else:
        st.success(f"Works: the largest power is {powers.max():.3g}. Now try a large shift.")
