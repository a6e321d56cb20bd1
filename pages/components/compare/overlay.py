"""Several runs' curves in one chart."""

from dataclasses import dataclass

import streamlit as st

from core.runs.run import Run
from pages.components.charts.lines import Line, line_chart
from pages.components.shell import text
from pages.components.shell.frame import session


@dataclass(frozen=True)
class Entry:
    name: str
    run: Run
    colour: str


def overlay(key: str, entries: list[Entry], part: str, by_time: bool = False) -> None:
    """The metric, and a chart for each kind of loss: on training rows and on the `part` rows."""
    histories = {entry.name: session().history(entry.run) for entry in entries}
    if not any(history.scores for history in histories.values()):
        st.info("No epoch has been finished here, so there is no curve to compare.")
        return
    by, x_title = ("seconds", "Seconds of training") if by_time else ("epoch", "Epoch")

    def lines(alike: list[Entry], measure: str, factor: float = 1) -> list[Line]:
        return [
            Line(
                entry.name + " (exploded)" * (entry.run.exploded),
                histories[entry.name].series(f"{rows}_{measure}", by, factor),
                entry.colour,
                beside=rows == "train",
            )
            for rows in (part, "train")
            for entry in alike
        ]

    if by_time and (reused := [entry.name for entry in entries if entry.run.reused]):
        names = text.plain(", ".join(reused))
        st.caption(f"{names} reused an identical run's work. These times are that run's.")
    example = entries[0].run
    title, factor = text.metric_axis(example)
    with st.grid(2, min_column_width=320):
        with st.container(gap=None):
            log = False if example.classify else None
            metrics = lines(entries, "metric", factor)
            line_chart(f"{key}.metric", metrics, title, x_title, log, x_title, 320)
            st.caption(f"Solid lines are {part} rows, and dotted ones training rows.")
        for loss in dict.fromkeys(text.loss_name(entry.run) for entry in entries):
            alike = [entry for entry in entries if text.loss_name(entry.run) == loss]
            with st.container(gap=None):
                line_chart(
                    f"{key}.{loss}", lines(alike, "loss"), "Loss", x_title, None, x_title, 320
                )
                st.caption(f"This loss is {loss}.")
