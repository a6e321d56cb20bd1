"""A run's statistics over time."""

import streamlit as st

from core.recipe.catalog import ACTIVATIONS
from core.records import History
from core.runs.run import Run
from pages.components.charts.lines import Line, line_chart
from pages.components.charts.palette import NEUTRAL, TEST, TRAIN, VALIDATION, ramp_colour
from pages.components.shell import text
from pages.components.shell.frame import session

PARTS = {"train": TRAIN, "test": TEST, "validation": VALIDATION}
LAYER_STATISTICS = {
    "gradient": "Gradient size",
    "activation": "Activation size",
    "weight": "Weight size",
    "moved": "Change in the weights",
    "update": "Update ÷ weight",
    "variety": "Difference between units",
}


def curves_view(run: Run | None) -> None:
    earlier, its_loss = _earlier(run) if run else (History(), "")
    left, right = st.columns(2)
    with left:
        loss_chart("loss", run, earlier if run and its_loss == text.loss_name(run) else History())
        name = f" Here it is {text.loss_name(run)}." if run else ""
        st.caption(f"The loss is what training makes smaller.{name} With a mouse, drag to zoom.")
    with right:
        title, factor = text.metric_axis(run) if run else ("Result", 1)
        lines = _score_lines(run, earlier, "metric", factor)
        log = False if run is None or run.classify else None
        line_chart("metric", lines, title, log=log, zoom=run.id if run else "", kept=_kept(run))
        if run and run.exploded and not run.history.series("train_metric"):
            st.caption("This run exploded before its first epoch was scored.")
        else:
            st.caption("Test rows are never learnt from: a growing gap to Train means memorising.")


def loss_chart(key: str, run: Run | None, earlier: History) -> None:
    lines = []
    if run and run.history.snapshots:
        start = (0.0, run.history.snapshots[0].loss)
        lines = [Line("Steps", [start, *run.history.points], NEUTRAL)]
    lines += _score_lines(run, earlier, "loss", 1)
    line_chart(key, lines, "Loss", zoom=run.id if run else "", kept=_kept(run))


def _kept(run: Run | None) -> float | None:
    return run.score.epoch if run and run.score and run.recipe.early_stopping else None


def _score_lines(run: Run | None, earlier: History, measure: str, factor: float) -> list[Line]:
    if run is None:
        return []
    lines = [
        Line(part.title(), run.history.series(f"{part}_{measure}", factor=factor), colour)
        for part, colour in PARTS.items()
    ]
    # A long earlier run is cut short, or it would squeeze this one into a corner.
    reach = run.epoch if run.exploded else run.recipe.total_epochs
    before = earlier.until(2 * reach).series(f"test_{measure}", factor=factor)
    lines.append(Line("Previous run", before, TEST, faint=True))
    return [line for line in lines if line.points]


def _earlier(run: Run) -> tuple[History, str]:
    """The history of the run before this one, and the name of its loss."""
    if st.session_state.get("earlier", ("",))[0] != run.id:
        others = session().runs()
        earlier = next(
            (o for o in others if o.chart_group == run.chart_group and o.created < run.created),
            None,
        )
        found = (session().history(earlier), text.loss_name(earlier)) if earlier else None
        st.session_state.earlier = run.id, found or (History(), "")
    return st.session_state.earlier[1]


def layer_names(run: Run) -> list[str]:
    return [*(f"Layer {n + 1}" for n in range(len(run.recipe.hidden))), "Output"]


def layer_chart(key: str, run: Run, statistic: str) -> None:
    """One field of the run's snapshots, with a line for each layer."""
    names, snapshots = layer_names(run), run.history.snapshots
    shares = statistic == "stuck"
    figures = [(s.epoch, values) for s in snapshots if (values := getattr(s, statistic))]
    lines = [
        Line(
            names[layer],
            [(epoch, values[layer] * (100 if shares else 1)) for epoch, values in figures],
            ramp_colour(layer, len(names)),
        )
        for layer in range(len(figures[0][1]) if figures else 0)
    ]
    stuck = "Saturated outputs" if ACTIVATIONS[run.recipe.activation].saturates else "Dead units"
    title = f"{stuck} (%)" if shares else LAYER_STATISTICS[statistic]
    line_chart(key, lines, title, log=False if shares else None, zoom=run.id)


def evidence_chart(run: Run, statistic: str) -> None:
    if statistic == "loss":
        loss_chart("evidence_chart", run, History())
    else:
        layer_chart("evidence_chart", run, statistic)
