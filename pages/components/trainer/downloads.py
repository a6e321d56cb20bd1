"""Files to take home. Each is built only when its button is clicked."""

from urllib.parse import urlencode

import streamlit as st

from core import export
from core.runs.downloads import downloads
from core.runs.run import Run
from pages.components.shell.browser import component
from pages.components.shell.frame import lab, session
from pages.components.shell.navigation import trainer_link
from pages.components.trainer.answers import Trained, explain_absence

LABELS = {
    "model.keras": "Model",
    "prepare_inputs.py": "Input preparation",
    "weights.npz": "Weights",
    "history.csv": "History",
    "train.zip": "Script with its data",
}


def downloads_view(run: Run | None) -> None:
    if not Trained.of(run):
        explain_absence(run)
    if run is None or session().progress(run):
        return
    with st.container(horizontal=True):
        for name, build in downloads(lab(), run).items():
            label = f"{LABELS[name]} (.{name.partition('.')[2]})"
            st.download_button(label, build, name, on_click="ignore", icon=":material/download:")
    st.caption("The model opens with Keras alone, and the input preparation shows how to feed it.")
    _, query = trainer_link(run.source, run.recipe)
    _to_copy(
        "This recipe as a link", "link", f"{st.context.url}?{urlencode(query)}".rstrip("?"), None
    )
    if run.source.table_id:
        st.caption("The link holds the settings, and nothing of your table.")
    script, loop = export.training_script(
        run.recipe, session().dataset(run.source, run.recipe)
    ).values()
    _to_copy("This recipe as a script", "script", script, "python")
    st.caption("It runs in the folder that you unzip from “Script with its data”.")
    _to_copy("The loop that it runs", "loop", loop, "python")


def _to_copy(title: str, noun: str, text: str, language: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        component("copy")(key=f"copy.{noun}", data={"label": f"Copy the {noun}", "text": text})
    st.code(text, language=language, wrap_lines=language is None)
