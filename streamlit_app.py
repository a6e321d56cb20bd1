"""The home page: what this is, where to go, and experiments to try."""

import streamlit as st

from core.experiments import EXPERIMENTS
from pages.components import frame
from pages.components.navigation import trainer_link
from pages.components.text import plain

PLACES = {
    frame.MNIST: ("MNIST trainer", "Start here. Train a digit reader to 98% in a few seconds."),
    frame.DRAW: ("Draw a digit", "Have your handwriting read while the pen moves, and see why."),
    frame.EXPLORER: ("Activation explorer", "From one curve to backpropagation and whole shapes."),
    frame.HOUSING: (
        "Housing regressor",
        "Predict California's house prices, or a table of your own.",
    ),
    frame.COMPARE: ("Compare runs", "Lay your runs side by side, or sweep a setting."),
}

frame.open_page(
    frame.HOME,
    "MLP Playground",
    "Learn how multilayer perceptrons work by playing with real ones. Train them on real data in "
    "seconds, look inside, break them, and be told what went wrong.",
)

with st.grid(5, min_column_width=190):
    for page, (name, description) in PLACES.items():
        with st.container(border=True, height="stretch", gap="xxsmall"):
            frame.page_link(page, f"**{name}**")
            st.markdown(description)

st.header("Experiments", anchor=False)
st.markdown("Each opens a page with the settings made. Guess the answer first, then press Train.")
with st.grid(4, min_column_width=270):
    for name, experiment in EXPERIMENTS.items():
        page, query = trainer_link(experiment.source, experiment.recipe)
        with st.container(border=True, height="stretch", gap="xxsmall"):
            st.page_link(
                page,
                label=f"**{experiment.question}**",
                icon=":material/science:",
                query_params=query | {"experiment": name},
            )
            st.markdown(plain(experiment.look_for))

st.caption(
    "Data: MNIST by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0); California "
    "housing by R. Kelley Pace and Ronald Barry. Your runs belong to this browser, and nobody else "
    "sees them."
)
