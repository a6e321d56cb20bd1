"""Which run a trainer shows, and how to get from one page to a run on another."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from core.data.sources import DATASETS, Source
from core.recipe import Recipe
from core.recipe.settings import Settings, Text
from core.runs.run import Run
from pages.components.shell.address import Query, address
from pages.components.shell.forms import Form
from pages.components.shell.frame import session
from pages.components.shell.pages import PAGES, Page


@dataclass(frozen=True)
class Subject(Settings):
    """What a trainer's address names besides the recipe. A run is shown only to its owner."""

    run: str = Text("Run", "The run on screen.", 8).default("")
    experiment: str = Text("Experiment", "The question that is being asked.", 20).default("")
    homework: str = Text("Homework", "A teacher's challenge.", 20_000).default("")


def subject_form(kind: str) -> Form[Subject]:
    return Form(f"{kind}.subject", Subject())


def short_id(run: Run) -> str:
    return run.id[:8]


def trainer_link(source: Source, recipe: Recipe) -> tuple[Page, Query]:
    """The page that trains on `source`, and the query that sets it to `recipe`."""
    spec = source.spec
    page = next(page for page in PAGES if page.trains in spec.traits)
    data = (
        {}
        if source.kind == next(k for k in DATASETS if page.trains in DATASETS[k].traits)
        else {"data": source.kind}
    )
    # The default for an upload depends on the table, so all of its settings are given.
    texts = recipe.spelled() if source.table_id else recipe.link(spec.presets_for()["Default"])
    texts = {name: text for name, text in texts.items() if name in Recipe.offered(spec.traits)}
    return page, data | source.options.link(spec.options()) | texts


def own_runs(kind: str) -> list[Run]:
    return [run for run in session().runs() if run.source.kind == kind]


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
    return session().run(id) if id else None


def go_to(page: Page, query: Query, replace: bool = False) -> None:
    """With `replace`, the present address leaves the history, so Back does not return to it.

    The page runs again, and its frame repeats the order until the browser has obeyed. In that
    run, a second call returns at once. Start the key of its button with `once.` (`once.js`).
    """
    url = f"./{Path(page.file).stem}?{urlencode(query)}".rstrip("?")
    if address().leaving.get("url") != url:  # or a call without a button would rerun for ever
        address().leaving = {"url": url, "id": secrets.token_hex(4), "replace": replace}
        st.rerun()


def open_in_trainer(run: Run) -> None:
    page, query = trainer_link(run.source, run.recipe)
    go_to(page, query | {"run": short_id(run)})
