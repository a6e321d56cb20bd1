"""One step of backpropagation in a network small enough to follow by hand."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.recipe.settings import Choice, Number, Settings
from core.runs.calls import explorer
from pages.components.charts.palette import NEGATIVE, POSITIVE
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

Numbers = dict[str, np.ndarray]


@dataclass(frozen=True)
class Backprop(Settings):
    stage: str = Choice("Stage", "The parts of one training step.", STAGES).default("forward")
    x1: float = Number("Input x₁", "The first input.", -2.0, 2.0, step=0.1).default(1.0)
    x2: float = Number("Input x₂", "The second input.", -2.0, 2.0, step=0.1).default(0.5)
    target: float = Number("Target y", "The right answer.", -1.0, 1.0, step=0.1).default(0.1)
    activation: str = like_recipe("activation", "sigmoid")
    learning_rate: float = like_recipe("learning_rate", 1.0)


def backprop_view() -> None:
    form, controls, picture = open_view("backprop", Backprop())
    chosen = form.value
    with controls:
        form.widgets("x1", "x2", "target", "activation", "learning_rate")
    x = np.array([chosen.x1, chosen.x2])
    n = after = _step(chosen, x, START)
    if chosen.stage == "update":  # new weights give new activations
        after = _step(chosen, x, n["updated"])
    with picture:
        form.widget("stage", buttons=True, label_visibility="collapsed")
        left, right = st.columns([5, 5], gap="medium")
        with left:
            _diagram(chosen, x, n, after)
        with right:
            _explanation(chosen, n)


def _step(chosen: Backprop, x: np.ndarray, flat: np.ndarray) -> Numbers:
    w1, b1, w2, b2 = np.split(flat, [4, 6, 8])
    parameters = [w1.reshape(2, 2), b1, w2.reshape(1, 2), b2]
    return compute(
        explorer.backpropagate,
        x,
        chosen.target,
        parameters,
        chosen.activation,
        chosen.learning_rate,
    )


def _matrix(values: np.ndarray) -> str:
    rows = values if values.ndim == 2 else values[:, None]
    cells = r" \\ ".join(" & ".join(f"{value:z.3g}" for value in row) for row in rows)
    return cells if values.size == 1 else rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


def _explanation(chosen: Backprop, n: Numbers) -> None:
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
                rf"= {_matrix(W2[0] * n['delta2'])} \odot {m['slope1']} = {m['delta1']}",
            ],
        ),
        "gradients": (
            "A weight's gradient is the blame at its end times the value at its start. The tape "
            "finds the same numbers without being told how.",
            [
                r"\frac{\partial L}{\partial W} = \delta \, h^\top",
                r"\frac{\partial L}{\partial b} = \delta",
            ],
        ),
        "update": (
            f"Each parameter steps against its gradient. The loss goes from **{n['loss']:.4g}** "
            f"to **{n['new_loss']:.4g}**.",
            [r"\theta \leftarrow \theta - \text{lr} \cdot \frac{\partial L}{\partial \theta}"],
        ),
    }[chosen.stage]
    st.markdown(words)
    for equation in equations:
        st.latex(equation)
    table = {
        "gradients": {"By hand": n["by_hand"], "By the tape": n["by_tape"]},
        "update": {"Before": START, "Gradient": n["by_hand"], "After": n["updated"]},
    }.get(chosen.stage)
    if table:
        columns = {title: [f"{value:z.5f}" for value in values] for title, values in table.items()}
        st.table({"Parameter": NAMES} | columns, hide_index=True)


def _diagram(chosen: Backprop, x: np.ndarray, n: Numbers, now: Numbers) -> None:
    """`n` is the step, and `now` the forward pass of the weights that are drawn."""
    values = {"gradients": n["by_hand"], "update": n["updated"]}.get(chosen.stage, START)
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
        lines = [f"a {before[i]:z.3f}", f"{'hhŷ'[i]} {after[i]:z.3f}"]
        if chosen.stage in ("errors", "gradients"):
            lines.append(f"δ {blame[i]:z.3f}")
        elif chosen.stage in ("loss", "update") and at == OUTPUT:
            lines.append(f"L {now['loss']:.3f}")
        units.append({"at": at, "lines": lines, "below": f"bias {mark}{bias:z.3g}"})
    figure("tiny_network.html", "tiny", edges=edges, units=units)
    shown = "gradients" if mark else "new weights" if chosen.stage == "update" else "weights"
    st.caption(f"The lines carry the {shown}: blue is positive, orange negative.")
