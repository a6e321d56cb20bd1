"""Which run a trainer shows, and how to get from one page to a run on another."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from core import presets
from core.data.toys import Toy
from core.recipe import Recipe
from core.runs.run import Run, Source
from core.runs.shelf import toy_of
from core.settings import Settings, Text, setting
from pages.components import frame
from pages.components.address import Query, address
from pages.components.browser import component
from pages.components.forms import Form
from pages.components.frame import lab
from pages.components.visitor import visitor


@dataclass(frozen=True)
class Subject(Settings):
    """What a trainer's address names besides the recipe. A run is shown only to its owner."""

    run: str = setting("", Text("Run", "The run on screen.", 8))
    experiment: str = setting("", Text("Experiment", "The question that is being asked.", 20))


def subject_form(kind: str) -> Form[Subject]:
    return Form(f"{kind}.subject", Subject())


def short_id(run: Run) -> str:
    return run.id[:8]


def trainer_link(source: Source, recipe: Recipe) -> tuple[str, Query]:
    """The page that trains on `source`, and the query that sets it to `recipe`."""
    if source.kind == "mnist":
        return frame.MNIST, recipe.link(presets.DIGITS["Default"])
    if source.kind == "housing":
        return frame.HOUSING, recipe.link(presets.HOUSING["Default"])
    if source.kind == "table":  # its default depends on the table, so all settings are given
        texts = {name: text for name, text in recipe.spelled().items() if name != "augmentation"}
        return frame.HOUSING, {"data": "table"} | texts
    toy = toy_of(source).link(Toy())
    return frame.EXPLORER, {"view": "fit"} | toy | recipe.link(presets.TOYS["Default"])


def own_runs(kind: str) -> list[Run]:
    return [run for run in lab().library.runs(visitor()) if run.source.kind == kind]


def named_run(kind: str) -> Run | None:
    """The run that the address names, if it is this visitor's."""
    if not (start := subject_form(kind).value.run):
        return None
    if (run := shown_run(kind)) and short_id(run) == start:
        return run
    return next((run for run in own_runs(kind) if short_id(run) == start), None)


def choose_run(source: Source, recipe: Recipe) -> None:
    """Show the run that the address names, or else the latest with the link's very settings."""
    run, edited = named_run(source.kind), address().edited
    if run is None and edited:  # the settings have moved on, so from now on it has to be named
        run = shown_run(source.kind)
    elif run is None:
        alike = (r for r in own_runs(source.kind) if (r.source, r.recipe) == (source, recipe))
        run = next(alike, None)
    st.session_state[f"run.{source.kind}"] = run.id if run else ""
    if edited:
        subject_form(source.kind).change(run=short_id(run) if run else "")


def show(run: Run) -> None:
    st.session_state[f"run.{run.source.kind}"] = run.id
    subject_form(run.source.kind).change(run=short_id(run))


def shown_run(kind: str) -> Run | None:
    id = st.session_state.get(f"run.{kind}")
    return lab().library.get(visitor(), id) if id else None


def go_to(page: str, query: Query) -> None:
    url = f"./{Path(page).stem}?{urlencode(query)}".rstrip("?")
    component("redirect")(key="redirect", data={"url": url, "id": secrets.token_hex(4)}, width=1)


def open_in_trainer(run: Run) -> None:
    page, query = trainer_link(run.source, run.recipe)
    go_to(page, query | {"run": short_id(run)})
