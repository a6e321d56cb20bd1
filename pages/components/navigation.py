"""Which run each page shows, and how to get from one page to a run on another."""

from typing import NoReturn

import streamlit as st

from core import presets
from core.data.toys import Toy
from core.recipe import Recipe
from core.runs.run import Run, Source
from core.runs.shelf import toy_of
from pages.components import frame
from pages.components.forms import remember
from pages.components.frame import lab, visitor


def trainer_link(source: Source, recipe: Recipe) -> tuple[str, dict[str, str]]:
    """The page that trains on `source`, and the query that sets it to `recipe`."""
    if source.kind == "mnist":
        return frame.MNIST, recipe.link(presets.DIGITS["Default"])
    if source.kind == "housing":
        return frame.HOUSING, {"data": "housing"} | recipe.link(presets.HOUSING["Default"])
    if source.kind == "table":  # its default depends on the table, so all settings are given
        texts = {name: text for name, text in recipe.spelled().items() if name != "augmentation"}
        return frame.HOUSING, {"data": "table"} | texts
    toy = toy_of(source).link(Toy())
    return frame.EXPLORER, {"view": "fit"} | toy | recipe.link(presets.TOYS["Default"])


def show(run: Run) -> None:
    """Make `run` the one that its trainer shows in this tab."""
    st.session_state[f"run.{run.source.kind}"] = run.id


def shown_run(kind: str) -> Run | None:
    """The run chosen in this tab or, as after a reload, the visitor's latest of this kind."""
    id = st.session_state.get(f"run.{kind}")
    if id and (run := lab().library.get(visitor(), id)):
        return run
    latest = next((run for run in lab().library.runs(visitor()) if run.source.kind == kind), None)
    if latest:
        show(latest)
    return latest and lab().library.get(visitor(), latest.id)


def open_in_trainer(run: Run) -> NoReturn:
    show(run)
    remember(run.source.kind, vars(run.recipe))
    page, query = trainer_link(run.source, run.recipe)
    st.switch_page(page, query_params=query)
