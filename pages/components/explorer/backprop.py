"""Backpropagation, step after step, in a network small enough to follow by hand."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.recipe.settings import Choice, Number, Settings
from core.runs.calls import backprop
from pages.components import charts
from pages.components.charts.palette import NEGATIVE, POSITIVE, TRAIN
from pages.components.explorer.shared import compute, like_recipe, open_view
from pages.components.shell.browser import figure

W1, B1 = np.array([[0.6, -0.4], [0.3, 0.8]]), np.array([0.4, -0.9])
W2, B2 = np.array([[0.9, -0.5]]), np.array([0.3])
NAMES = ["W₁[1,1]", "W₁[1,2]", "W₁[2,1]", "W₁[2,2]", "b₁[1]", "b₁[2]", "W₂[1]", "W₂[2]", "b₂"]
START = np.concatenate([W1, B1, W2, B2], axis=None)
STAGES = {
    "forward": "1 Forward",
    "loss": "2 Loss",
    "errors": "3 Errors",
    "gradients": "4 Gradients",
    "update": "5 Update",
}
INPUTS, HIDDEN, OUTPUT = [(46, 50), (46, 195)], [(245, 50), (245, 195)], (425, 122)
MOST_STEPS = 100

Numbers = dict[str, np.ndarray]


@dataclass(frozen=True)
class Backprop(Settings):
    stage: str = Choice("Stage", "The parts of one training step.", STAGES).default("forward")
    x1: float = Number("Input x₁", "The first input.", -2.0, 2.0, step=0.1).default(1.0)
    x2: float = Number("Input x₂", "The second input.", -2.0, 2.0, step=0.1).default(0.5)
    target: float = Number("Target y", "The right answer.", -1.0, 1.0, step=0.1).default(0.1)
    activation: str = like_recipe("activation", "sigmoid")
    learning_rate: float = like_recipe("learning_rate", 1.0)
    steps: int = Number("Steps applied", "On this example.", 0, MOST_STEPS, step=1).default(0)


def backprop_view() -> None:
    form, controls, picture = open_view("backprop", Backprop())
    chosen = form.value
    states = _states(chosen)
    at_end = chosen.steps == MOST_STEPS or len(states) < chosen.steps + 2

    def apply(count: int) -> None:
        form.change(steps=min(form.value.steps + count, MOST_STEPS))

    with controls:
        form.widgets("x1", "x2", "target", "activation", "learning_rate")
    with picture:
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
            form.widget("stage", buttons=True, label_visibility="collapsed")
            with st.container(horizontal=True, gap="xsmall", width="content"):
                st.button(
                    "Apply the step", type="primary", disabled=at_end, on_click=apply, args=(1,)
                )
                st.button("Apply 10", disabled=at_end, on_click=apply, args=(10,))
                st.button(
                    "Start again", disabled=not chosen.steps, on_click=lambda: form.change(steps=0)
                )
        backprop_picture(chosen)


def backprop_picture(chosen: Backprop) -> None:
    """One stage of the step that comes after those applied."""
    states = _states(chosen)
    done = min(chosen.steps, len(states) - 1)
    n, after = states[done], states[done + 1] if done + 1 < len(states) else None
    left, right = st.columns([5, 5], gap="medium")
    with left, st.container(gap="xxsmall"):
        _diagram(chosen, after if after and chosen.stage == "update" else n, bool(after))
        _losses([float(state["loss"]) for state in states[: done + 1]])
    with right, st.container(gap="xsmall"):
        if after is None:
            st.error(
                f"Diverged: step {done + 1} overflows float32. Lower the learning rate.",
                icon=":material/trending_up:",
            )
        if after or chosen.stage != "update":
            _explanation(chosen, done + 1, n, after or n)


def _states(chosen: Backprop) -> list[Numbers]:
    """From the start to one step past those applied. They end early at an overflow."""
    x, rate = np.array([chosen.x1, chosen.x2]), chosen.learning_rate
    return compute(
        backprop.descend, x, chosen.target, START, chosen.activation, rate, chosen.steps + 1
    )


def _losses(losses: list[float]) -> None:
    steps = len(losses) - 1
    x = charts.axis("Steps applied", range=[-0.3, max(10, steps) + 0.3])
    y = charts.axis("Loss L", rangemode="tozero", nticks=4)
    curve = charts.line(range(len(losses)), losses, TRAIN, mode="lines+markers")
    charts.chart("losses", "Loss by step", x, y, curve, height=170)


def _short(value: float, places: int = 3) -> str:
    return f"{value:z.{places}f}" if abs(value) < 100 else f"{value:.3g}"


def _latex(value: float) -> str:
    """A formula would show 1e-05 as the number e, less five."""
    digits, _, power = f"{value:z.3g}".partition("e")
    return rf"{digits} {{\times}} 10^{{{int(power)}}}" if power else digits


def _matrix(values: np.ndarray) -> str:
    rows = values if values.ndim == 2 else values[:, None]
    cells = r" \\ ".join(" & ".join(map(_latex, row)) for row in rows)
    return cells if values.size == 1 else rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


def _explanation(chosen: Backprop, step: int, n: Numbers, after: Numbers) -> None:
    m = {name: _matrix(np.atleast_1d(values)) for name, values in n.items()}
    y = f"({chosen.target:g})"
    words, equations = {
        "forward": (
            "Each layer weighs its inputs, adds a bias, and bends the sum with the activation φ.",
            [
                rf"a_1 = W_1 x + b_1 = {m['a1']}",
                rf"h = \varphi(a_1) = {m['h1']}",
                rf"a_2 = W_2 h + b_2 = {m['a2']}",
                rf"\hat y = \varphi(a_2) = {m['h2']}",
            ],
        ),
        "loss": (
            "One number says how far the answer is from the target.",
            [
                r"L = \tfrac12 \lVert \hat y - y \rVert^2",
                rf"= \tfrac12 ({m['h2']} - {y})^2 = {m['loss']}",
            ],
        ),
        "errors": (
            "The blame δ starts at the output. It flows back through the same weights, scaled by "
            "each unit's slope.",
            [
                r"\delta_2 = (\hat y - y) \, \varphi'(a_2)",
                rf"= ({m['h2']} - {y}) \cdot {m['slope2']} = {m['delta2']}",
                r"\delta_1 = (W_2^\top \delta_2) \odot \varphi'(a_1)",
                rf"= {m['passed_back']} \odot {m['slope1']} = {m['delta1']}",
            ],
        ),
        "gradients": (
            "A weight's gradient is the blame at its end times the value at its start. The tape "
            "finds the same numbers without being told how.",
            [r"\partial L / \partial W = \delta \, h^\top \qquad \partial L / \partial b = \delta"],
        ),
        "update": (
            f"Each parameter steps against its gradient. The loss goes from **{n['loss']:.4g}** "
            f"to **{after['loss']:.4g}**.",
            [r"\theta \leftarrow \theta - \text{lr} \cdot \partial L / \partial \theta"],
        ),
    }[chosen.stage]
    st.markdown(f"**Step {step}.** {words}")
    for equation in equations:
        st.latex(equation)
    table = {
        "gradients": {"By hand": n["by_hand"], "By the tape": n["by_tape"]},
        "update": {
            "Before": n["parameters"],
            "Gradient": n["by_hand"],
            "After": after["parameters"],
        },
    }.get(chosen.stage)
    if table:
        columns = {title: [_short(value, 5) for value in values] for title, values in table.items()}
        st.table({"Parameter": NAMES} | columns, hide_index=True)


def _diagram(chosen: Backprop, now: Numbers, can_update: bool) -> None:
    x = chosen.x1, chosen.x2
    values = now["by_hand" if chosen.stage == "gradients" else "parameters"].astype(float)
    mark = "∂ " if chosen.stage == "gradients" else ""
    ends = [(start, end) for end in HIDDEN for start in INPUTS] + [
        (start, OUTPUT) for start in HIDDEN
    ]
    edges = [
        {
            "start": start,
            "end": end,
            "at": np.average(
                [start, end],
                axis=0,
                weights=[1, 1] if start[1] == end[1] or end == OUTPUT else [2, 1],
            )
            + np.array([0, 4]),
            "label": f"{mark}{value:z.3g}",
            "colour": POSITIVE if value >= 0 else NEGATIVE,
            "thickness": 1 + 5 * abs(value) / (np.abs(values).max() or 1),
        }
        for (start, end), value in zip(ends, values[[0, 1, 2, 3, 6, 7]], strict=True)
    ]
    units = [{"at": at, "lines": [f"x{'₁₂'[i]} {x[i]:g}"]} for i, at in enumerate(INPUTS)]
    before, after, blame = (
        np.append(now[f"{name}1"], now[f"{name}2"]) for name in ("a", "h", "delta")
    )
    for i, (at, bias) in enumerate(zip([*HIDDEN, OUTPUT], values[[4, 5, 8]], strict=True)):
        lines = [f"a {_short(before[i])}", f"{'hhŷ'[i]} {_short(after[i])}"]
        if chosen.stage in ("errors", "gradients"):
            lines.append(f"δ {_short(blame[i])}")
        elif chosen.stage in ("loss", "update") and at == OUTPUT:
            lines.append(f"L {_short(float(now['loss']))}")
        units.append({"at": at, "lines": lines, "below": f"bias {mark}{bias:z.3g}"})
    figure("tiny_network.html", "tiny", edges=edges, units=units)
    new = chosen.stage == "update" and can_update
    shown = "gradients" if mark else "new weights" if new else "weights"
    st.caption(f"The lines carry the {shown}: blue is positive, orange negative.")
