"""Several runs' curves in one chart."""

from dataclasses import dataclass

import streamlit as st

from core.runs.run import Run
from pages.components import text
from pages.components.frame import lab
from pages.components.live_chart import Line, live_chart


@dataclass(frozen=True)
class Entry:
    name: str
    run: Run
    colour: str


def overlay(key: str, entries: list[Entry], part: str, by_time: bool = False) -> None:
    """The loss and the metric on the `part` rows: test or validation. All runs share a metric."""
    title, factor = text.metric_axis(entries[0].run)
    scores = [lab().library.history(entry.run).scores for entry in entries]
    if not any(scores):
        st.info("No epoch has been finished here, so there is no curve to compare.")
        return
    titles = {
        "loss": f"{part.title()} loss",
        "metric": f"{part.title()} {title.replace('Accuracy', 'accuracy')}",
    }
    for column, (measure, y_title) in zip(st.columns(2), titles.items(), strict=True):
        scale = factor if measure == "metric" else 1
        lines = [
            Line(
                entry.name,
                [
                    (s.seconds if by_time else s.epoch, scale * getattr(s, f"{part}_{measure}"))
                    for s in history
                ],
                entry.colour,
            )
            for entry, history in zip(entries, scores, strict=True)
        ]
        x_title = "Seconds of training" if by_time else "Epoch"
        log = False if measure == "metric" and entries[0].run.classify else None
        with column:
            live_chart(
                f"{key}.{measure}", lines, y_title, x_title, log, revision=x_title, height=320
            )
