"""Predict house prices in California, or a column of the visitor's own table."""

from functools import partial

import streamlit as st

from core.data.sources import DATASETS, HOUSING, source_of, titles
from pages.components.shell import frame, navigation, pages
from pages.components.shell.forms import Form, switch
from pages.components.shell.frame import session
from pages.components.tables.california import map_view
from pages.components.tables.district import District
from pages.components.tables.own import earlier_table, own_table, predict_view
from pages.components.tables.results import error_metrics, overview, results_view
from pages.components.tables.scaling import scaling_view
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.downloads import downloads_view
from pages.components.trainer.inspector import layers_view, weights_view
from pages.components.trainer.layout import trainer
from pages.components.trainer.monitor import View

frame.open_page(pages.HOUSING)
kind = switch(
    "data", "Data", "A table that comes with the app, or a file of yours.", titles("table")
)
spec, source, default = DATASETS[kind], None, None
special: dict[str, View] = {}
if spec.load:
    source = source_of(kind)
else:
    navigation.subject_form(kind).open()
    special["Predict new rows"] = predict_view
    with st.container(), frame.refusals_shown():
        if source := own_table() or earlier_table():
            problem = session().problem(source)
            default = spec.presets_for(len(problem.rows), bool(problem.classes))["Default"]
if source == HOUSING:
    special["Map and what if"] = partial(map_view, form=Form("district", District()).open())

form = recipe_form(kind, default)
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
trainer(source, form, views, error_metrics, in_view=("scaling",))
