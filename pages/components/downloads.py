"""Files to take home. Each is built only when its button is clicked."""

from collections.abc import Callable
from urllib.parse import urlencode

import streamlit as st

from core import export
from core.runs.run import Run
from pages.components.answers import data_of, network_or_notice
from pages.components.browser import component
from pages.components.frame import lab
from pages.components.navigation import trainer_link


def downloads_view(run: Run | None) -> None:
    network = network_or_notice(run)
    if run is None or lab().job(run):
        return
    shared = lab()  # the files are built outside the page's own run
    files: list[tuple[str, str, Callable[[], str | bytes]]] = []
    if network:
        files = [
            ("Model", "model.keras", lambda: export.keras_file(shared, run, network)),
            ("Input preparation", "prepare_inputs.py", lambda: export.input_module(shared, run)),
            ("Weights", "weights.npz", lambda: export.weights_file(shared, network)),
        ]
    files += [
        ("History", "history.csv", lambda: export.history_csv(run.history)),
        ("Script with its data", "train.zip", lambda: export.training_kit(shared, run)),
    ]
    with st.container(horizontal=True):
        for label, name, build in files:
            suffix = name.partition(".")[2]
            st.download_button(
                f"{label} (.{suffix})", build, name, on_click="ignore", icon=":material/download:"
            )
    st.caption("The model opens with Keras alone, and the input preparation shows how to feed it.")
    _, query = trainer_link(run.source, run.recipe)
    _to_copy("link", f"{st.context.url}?{urlencode(query)}".rstrip("?"), None)
    if run.source.kind == "table":
        st.caption("The link holds the settings, and nothing of your table.")
    _to_copy("script", export.training_script(run, data_of(run)), "python")


def _to_copy(noun: str, text: str, language: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"This recipe as a {noun}", anchor=False, width="content")
        component("copy")(key=f"copy.{noun}", data={"label": f"Copy the {noun}", "text": text})
    st.code(text, language=language, wrap_lines=language is None)
