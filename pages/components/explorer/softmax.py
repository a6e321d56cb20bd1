"""Softmax: ten scores become ten probabilities."""

import numpy as np
import streamlit as st

from core.recipe.settings import Number, log_stops, settings_of
from core.runs.calls import explorer
from pages.components import charts
from pages.components.explorer.shared import compute, open_view

FIRST_SCORES = (0.8, 0.5, -0.1, 2.4, 1.8, 1.3, -1.4, 1.5, -1.8, -0.4)
SHIFTS = (-1000, -200, -100, -50, -10, -1, 0, 1, 10, 50, 80, 100, 200, 1000)
TEMPERATURE = "Scores are divided by this. Cold picks the winner; hot makes all alike."
SCORES = [f"score{digit}" for digit in range(10)]
DEFAULT = settings_of(
    **{
        name: (Number(f"Score {name[-1]}", "The raw output for this digit.", -5.0, 5.0, 0.1), score)
        for name, score in zip(SCORES, FIRST_SCORES, strict=True)
    },
    temperature=(Number("Temperature", TEMPERATURE, 0.01, 100.0, stops=log_stops(0.01, 100)), 1.0),
    shift=(Number("Shift", "Added to every score. Try 100.", -1000, 1000, stops=SHIFTS), 0),
)


def softmax_view() -> None:
    form, controls, picture = open_view("softmax", DEFAULT)
    chosen = form.value

    def randomise() -> None:
        scores = np.random.default_rng().normal(0, 1.5, 10).clip(-5, 5).round(1).tolist()
        form.change(**dict(zip(SCORES, scores, strict=True)))

    with controls:
        form.widgets("temperature", "shift")
        st.button(
            "Randomise the scores", on_click=randomise, icon=":material/casino:", width="stretch"
        )
        with st.grid(2, min_column_width=100, gap=("xxsmall", "medium")):
            form.widgets(*SCORES)

    scores = np.array([getattr(chosen, name) for name in SCORES])
    result = compute(explorer.softmax, scores + chosen.shift, chosen.temperature)
    unshifted = compute(explorer.softmax, scores, chosen.temperature)["stable"]
    with picture:
        with st.container(horizontal=True):
            st.metric("Sum of the probabilities", f"{result['stable'].sum():.3f}")
            st.metric(
                "Largest change from the shift", f"{np.abs(result['stable'] - unshifted).max():.3f}"
            )
        charts.bars(
            "softmax",
            list("0123456789"),
            result["stable"].round(3),
            "Digit",
            "Probability",
            labelled=True,
        )
        naive, stable = st.columns(2, border=True)
        with naive:
            st.markdown("**The formula as written**")
            st.latex(r"p_i = \frac{e^{z_i}}{\sum_j e^{z_j}}")
            _verdict(result)
        with stable:
            st.markdown("**The stable formula**")
            st.latex(r"p_i = \frac{e^{z_i - \max z}}{\sum_j e^{z_j - \max z}}")
            st.success("Always works: a shift changes nothing, so it shifts the largest to 0.")
        table = {
            "z": [f"{z:z.7g}" for z in ((scores + chosen.shift) / chosen.temperature).round(3)],
            "As written": [f"{p:.3g}" for p in result["naive"]],
            "Stable": [f"{p:.3g}" for p in result["stable"]],
        }
        st.table(
            [
                {"Digit": row} | dict(zip("0123456789", cells, strict=True))
                for row, cells in table.items()
            ],
            hide_index=True,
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
