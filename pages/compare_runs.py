"""Compare the runs that were kept, or sweep a setting."""

from dataclasses import dataclass

import streamlit as st

from core.settings import Choice, Settings, setting
from pages.components import frame
from pages.components.compare.runs import runs_view
from pages.components.compare.sweep_form import sweep_form
from pages.components.compare.sweep_results import sweep_results
from pages.components.forms import Form


@dataclass(frozen=True)
class Open(Settings):
    view: str = setting(
        "runs",
        Choice(
            "View", "Runs made one by one, or many at once.", {"runs": "Runs", "sweeps": "Sweeps"}
        ),
    )


frame.open_page(frame.COMPARE, "Compare runs", "See what you changed, and what it did.")
choice = Form("compare", Open()).open()
choice.widget("view", buttons=True, label_visibility="collapsed")

if choice.value.view == "runs":
    runs_view()
else:
    left, right = st.columns([1, 3], gap="medium")
    with left:
        sweep_form()
    with right, frame.refusals_shown():
        sweep_results()
