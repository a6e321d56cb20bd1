"""Compare the runs that were kept, sweep a setting, or mark homework."""

import streamlit as st

from pages.components.compare.runs import runs_view
from pages.components.compare.sweep_form import sweep_form
from pages.components.compare.sweep_results import sweep_results
from pages.components.homework.marking import marking_view
from pages.components.shell import frame, pages
from pages.components.shell.forms import switch

frame.open_page(pages.COMPARE)
views = {"runs": "Runs", "sweeps": "Sweeps", "homework": "Homework"}
view = switch("view", "View", "Runs made one by one, many at once, or by your students.", views)
if view == "runs":
    runs_view()
elif view == "homework":
    marking_view()
else:
    left, right = st.columns([1, 3], gap="medium")
    with left:
        sweep_form()
    with right, frame.refusals_shown():
        sweep_results()
