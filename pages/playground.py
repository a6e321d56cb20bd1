"""Build a small network, and watch it learn a shape."""

import streamlit as st

from core.data.sources import toy_source
from core.data.toys import Toy
from pages.components.playground import settings
from pages.components.playground.stage import stage
from pages.components.shell import frame, pages
from pages.components.shell.forms import Form
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.layout import open_trainer

frame.open_page(pages.PLAYGROUND)
frame.style("playground/page")
toy, form = Form("pattern", Toy()).open(), recipe_form("toy")
settings.drop_misfit_weights(toy, form)
trainer = open_trainer(toy_source(toy.value), form, toy)

screen, below = st.container(key="playground"), st.container()
with screen:
    with st.container(horizontal=True, key="data"):
        settings.data_widgets(toy, form)
    with st.container(horizontal=True, key="training"):
        settings.training_widgets(toy, form)
    with st.container(gap=None), frame.refusals_shown():
        stage(trainer, toy, below)
