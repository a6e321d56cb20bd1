"""The visitor's runs: a table, their curves, what differs, and what can be done with each."""

from contextlib import suppress
from datetime import UTC, datetime

import streamlit as st

from core.errors import Refusal
from core.recipe import Recipe
from core.runs import repository, store
from core.runs.run import Run
from core.runs.uploads import held
from pages.components.charts.palette import SERIES, run_colour
from pages.components.compare.overlay import Entry, overlay
from pages.components.shell import frame, navigation, pages, text
from pages.components.shell.address import address
from pages.components.shell.forms import Form, choice_form
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import live
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.trainer import controls

MOST_COMPARED = 8
AXES = {"epoch": "Epoch", "time": "Time"}


def runs_view() -> None:
    form = choice_form("by", "Curves by", "By time, a cheap recipe gets its due.", AXES)
    if address().given is not None:
        st.session_state.pop("ticked", None)
    frame.forms_opened()

    def draw() -> None:
        runs = sorted(session().runs(), key=lambda run: not run.pinned)
        with refusals_shown():
            if runs:
                _compare(runs, form)
            else:
                st.info("You have no runs yet. Train something, and it will be kept here.")
                frame.page_link(pages.MNIST, "Go to the MNIST trainer")
        _storage(runs)

    live(lambda: session().active(), 2, draw)


def _compare(runs: list[Run], form: Form) -> None:
    chosen = _table(runs)
    if not chosen:
        st.info("Tick runs in the table to compare them.")
        return
    if len(chosen) > MOST_COMPARED:
        st.info(f"The first {MOST_COMPARED} of the {len(chosen)} ticked runs are compared.")
        _delete_unpinned("Delete the ticked runs", chosen)
    entries = _entries(chosen[:MOST_COMPARED])
    form.widget("by", buttons=True)
    for group in dict.fromkeys(entry.run.chart_group for entry in entries):
        st.subheader(plain(group[1]), anchor=False)
        alike = [entry for entry in entries if entry.run.chart_group == group]
        overlay(f"overlay.{alike[0].run.id}", alike, "test", form.value.by == "time")
    if len(entries) > 1:
        _differences(entries)
    with st.grid(3, min_column_width=300):
        for entry in entries:
            _actions(entry.run)


def _table(runs: list[Run]) -> list[Run]:
    def result(run: Run, classify: bool) -> float | None:
        if run.score is None or run.classify != classify or run.exploded:
            return None
        return float(f"{run.score.test_metric * text.metric_axis(run)[1]:.4g}")

    rows = [
        {
            "Name": run.name,
            "Test accuracy": result(run, True),
            "Test RMSE": result(run, False),
            "Data": run.source.title,
            "Status": str(run.status) + ", reused" * run.reused,
            "Pinned": run.pinned or None,
            "Layers": run.recipe.spelled()["hidden"],
            "Learning rate": run.recipe.learning_rate,
            "Epochs": round(run.epoch, 1),
            "Epoch kept": run.score.epoch if run.score and run.recipe.early_stopping else None,
            "Seconds": None if run.reused else round(run.seconds, 1),
            "Started": datetime.fromtimestamp(run.created, UTC),
        }
        for run in runs
    ]
    used = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    newest = max(runs, key=lambda run: run.created)
    alike = [run.id for run in runs if run.chart_group == newest.chart_group][:3]
    ticked = st.session_state.get("ticked", alike)
    if ticked and not any(run.id in ticked for run in runs):  # they have all been deleted
        ticked = alike
    columns = st.column_config
    selection = st.dataframe(
        rows,
        key=f"runs.{hash(tuple(run.id for run in runs))}",  # a tick is a row's place in this list
        column_order=used,
        on_select="rerun",
        selection_default={
            "selection": {"rows": [i for i, run in enumerate(runs) if run.id in ticked]}
        },
        column_config={
            "Test accuracy": columns.NumberColumn(format="%.1f%%"),
            "Test RMSE": columns.NumberColumn(format="localized"),
            "Learning rate": columns.NumberColumn(format="plain"),
            "Started": columns.DatetimeColumn(format="distance"),
        },
        placeholder=text.DASH,
        height="auto" if len(runs) <= 7 else 290,
    ).selection
    chosen = [runs[row] for row in sorted(selection.rows)]
    st.session_state.ticked = [run.id for run in chosen]
    return chosen


def _entries(runs: list[Run]) -> list[Entry]:
    """Each run keeps its own name and colour, unless another of these has taken it."""
    entries: list[Entry] = []
    for run in runs:
        free = [
            c for c in [run_colour(run), *SERIES] if all(c != entry.colour for entry in entries)
        ]
        repeated = sum(other.name == run.name for other in runs) > 1
        entries.append(Entry(f"{run.name} #{run.number}" if repeated else run.name, run, free[0]))
    return entries


def _data(run: Run) -> str:
    """A run's data, in enough detail to tell it from another's."""
    if run.source.table_id:
        with suppress(Refusal):
            features = session().problem(run.source).features
            return f"{run.source.title}, from {', '.join(features)}"
        return run.source.title
    return controls.data_summary(run.source) or run.source.title


def _in_use(run: Run, name: str) -> str:
    if name in controls.unused(run.recipe, run.classify) - {"weights"}:
        return text.DASH
    return Recipe.specs()[name].show(getattr(run.recipe, name))


def _differences(entries: list[Entry]) -> None:
    rows = {"Data": [_data(entry.run) for entry in entries]} | {
        spec.label: [_in_use(entry.run, name) for entry in entries]
        for name, spec in Recipe.specs().items()
    }
    names = [entry.name for entry in entries]
    differing = [
        {" ": label} | dict(zip(names, values, strict=True))
        for label, values in rows.items()
        if len(set(values) - {text.DASH}) > 1
    ]
    st.subheader("What differs", anchor=False)
    if differing:
        st.dataframe(differing, key="differences")
    else:
        st.markdown("Nothing: these runs have the same settings.")


def _actions(run: Run) -> None:
    id = run.id
    with st.container(border=True, gap="xsmall", key=f"card-{run.number}"):
        st.text_input(
            f"Name of run {run.number}",
            run.name,
            max_chars=repository.MAX_NAME,
            key=f"name.{id}",
            on_change=lambda: session().label(id, name=st.session_state[f"name.{id}"]),
        )
        with st.container(horizontal=True, gap="xxsmall"):
            if st.button("Open in trainer", key=f"once.open.{id}", size="small"):
                navigation.open_in_trainer(run)
            drawable = "digits" in run.source.spec.traits and not run.exploded
            if drawable and st.button("Draw", key=f"once.draw.{id}", size="small"):
                navigation.go_to(
                    pages.DRAW, {"network": navigation.short_id(run), "beside": "shipped"}
                )
            st.button(
                "Unpin" if run.pinned else "Pin",
                key=f"pin.{id}",
                size="small",
                on_click=lambda: session().label(id, pinned=not run.pinned),
            )
            with st.popover("Delete", size="small", key=f"ask.{id}"):
                st.button("Delete for good", key=f"delete.{id}", on_click=_delete, args=([id],))


def _delete(ids: list[str] | None) -> None:
    with refusals_shown(as_toast=True):
        session().delete(ids)
        if ids is None:
            held.forget(visitor())
            for private in ("corrections", "picture", "had_table", "earlier"):
                st.session_state.pop(private, None)


def _delete_unpinned(label: str, runs: list[Run]) -> None:
    ids = [run.id for run in runs if not run.pinned]

    def delete() -> None:  # another tab may have pinned one since
        _delete([run.id for run in session().runs() if run.id in ids and not run.pinned])

    # Its key closes it once they are gone, so that a second click cannot fall on other runs.
    with st.popover(label, disabled=not ids, key=f"{label}.{hash(tuple(ids))}"):
        if pinned := len(runs) - len(ids):
            st.markdown(f"Pinned runs stay: {pinned} of these {len(runs)}.")
        noun = "run" if len(ids) == 1 else "runs"
        st.button(f"Yes, delete {len(ids)} {noun}", key=label, on_click=delete)


def _storage(runs: list[Run]) -> None:
    for id, what, cause in session().unreadable():
        st.warning(f"One of your {what}s cannot be opened. {plain(cause)}")
        st.button(f"Delete that {what}", key=f"unreadable.{id}", on_click=_delete, args=([id],))
    megabytes = session().usage().bytes / 2**20
    st.divider()
    st.caption(
        f"You keep {len(runs)} of {repository.QUOTA_RUNS} runs, in {megabytes:.0f} of "
        f"{repository.QUOTA_MB} MB. They expire {store.KEEP_DAYS} days after your last visit, or "
        f"{store.KEEP_PINNED_DAYS} days if pinned. They belong to this browser: clearing its site "
        "data loses them."
    )
    with st.container(horizontal=True):
        _delete_unpinned("Delete unpinned runs", runs)
        with st.popover("Delete all my data"):
            st.markdown(
                "Your runs, sweeps, tables, handwriting corrections and progress in the lessons "
                "will be gone for good."
            )
            st.button("Yes, delete everything", on_click=_delete, args=(None,))
