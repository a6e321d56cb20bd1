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
from pages.components.trainer.answers import View, when_trained
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.inspector import INSPECTORS
from pages.components.trainer.layout import trainer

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
    special["Predict new rows"] = when_trained(predict_view)
    with st.container(), frame.refusals_shown():
        if source := own_table() or earlier_table():
            default = session().problem(source).default_recipe
if source == HOUSING:
    district = Form("district", District()).open()
    special["Map and what if"] = when_trained(partial(map_view, district))

form = recipe_form(kind, default)
if source is None:
    if navigation.subject_form(kind).value.homework:
        st.info("This is homework on a table. Upload the file that your teacher gave you.")
    frame.forms_opened()
    st.stop()

views: dict[str, View] = {
    "Curves": overview,
    "Scaling": partial(scaling_view, source, form.value),
    **INSPECTORS,
    "Results": when_trained(results_view),
    **special,
}
trainer(source, form, views, error_metrics, in_view=("scaling",))
