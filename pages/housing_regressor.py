"""Predict house prices in California, or a column of the visitor's own table."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.districts import District
from core.presets import HOUSING, table_recipe
from core.runs import run as runs
from core.settings import Choice, Settings, setting
from pages.components import frame, navigation
from pages.components.controls import recipe_form
from pages.components.downloads import downloads_view
from pages.components.forms import Form
from pages.components.inspector import layers_view, weights_view
from pages.components.monitor import View
from pages.components.tables.california import map_view
from pages.components.tables.own import earlier_table, own_table, predict_view
from pages.components.tables.results import error_metrics, overview, results_view
from pages.components.tables.scaling import scaling_view
from pages.components.trainer import trainer


@dataclass(frozen=True)
class Data(Settings):
    data: str = setting(
        "housing",
        Choice(
            "Data",
            "20,640 districts of the 1990 census, or a file of yours.",
            {"housing": "California housing", "table": "Your own table"},
        ),
    )


frame.open_page(
    frame.HOUSING,
    "Housing regressor",
    "Predict a district's median house price from eight numbers, or bring a table of your own.",
)
choice = Form("data", Data()).open()
choice.widget("data", buttons=True, label_visibility="collapsed")

source: runs.Source | None = None
special: dict[str, View]
if choice.value.data == "housing":
    source, presets = runs.HOUSING, HOUSING
    district = Form("district", District()).open()
    special = {"Map and what if": lambda run: map_view(run, district)}
else:
    rows = 0
    navigation.subject_form("table").open()
    with st.container(), frame.refusals_shown():
        source = own_table() or earlier_table()
        rows = len(frame.lab().shelf.problem(frame.visitor(), source).rows) if source else 0
    presets = {"Default": table_recipe(rows or 1000)}
    special = {"Predict new rows": predict_view}

form = recipe_form(choice.value.data, presets["Default"])
if source is None:
    frame.forms_opened()
    st.stop()

views: dict[str, View] = {
    "Curves": overview,
    "Scaling": partial(scaling_view, source, form.value),
    "Inside": layers_view,
    "Weights": weights_view,
    "Results": results_view,
    **special,
    "Download": downloads_view,
}
trainer(source, form, presets, views, error_metrics, in_view=("scaling",))
