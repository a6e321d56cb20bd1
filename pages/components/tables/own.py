"""A visitor's own table: upload it, check how it was read, and choose what to predict."""

import uuid
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from core.data import tables
from core.data.predictions import predict_rows
from core.data.sources import Source
from core.data.tabular import Problem
from core.data.targets import is_yes_or_no, likely_target, possible_targets
from core.errors import Refusal
from core.runs.calls import probes
from pages.components.shell import navigation, uploads
from pages.components.shell.frame import lab, session
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.shell.widgets import select
from pages.components.trainer.answers import Trained

TYPES = ["csv", "tsv", "txt", "xlsx"]
MEGABYTES = tables.MAX_BYTES >> 20
LIMITS = (
    f"CSV, TSV or xlsx, up to {MEGABYTES} MB, {tables.MAX_ROWS:,} rows and {tables.MAX_COLUMNS} "
    "columns. Nobody else can see it."
)
PREVIEW_ROWS = 200


@dataclass
class Uploaded:
    name: str
    sheet: tables.Sheet
    table: tables.Table
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    corrections: dict[str, str] = field(default_factory=dict)
    ticks: dict[str, bool] = field(default_factory=dict)  # columns put in or left out by hand
    target: str = ""
    edits: int = 0

    def uses(self, column: tables.Column) -> bool:
        return column.kind != "identifier" and self.ticks.get(column.name, True)

    def correct(self, name: str, reading: str) -> None:
        self.corrections[name] = reading
        self.table = tables.understand(self.sheet, self.corrections)
        self.edits += 1


def _take_table(content: bytes, name: str) -> None:
    sheet = tables.read_sheet(content, name)
    table = tables.understand(sheet)
    uploads.held.put(
        visitor(), "table", Uploaded(name, sheet, table), 4 * len(content) + 8 * sheet.cells.size
    )
    st.session_state.had_table = True


def own_table() -> Source | None:
    """The upload and its choices. Returns what to train on, if there is an upload."""
    uploads.take_file("Upload a table", "table", TYPES, MEGABYTES, _take_table)
    upload: Uploaded | None = uploads.held.get(visitor(), "table")
    if upload is None:
        st.caption(LIMITS)
        if st.session_state.get("had_table"):
            st.info(
                "Your upload has expired. Its runs are safe; upload it again to change columns."
            )
        return None

    columns = upload.table.columns
    usable = possible_targets(columns)
    title = f"{plain(upload.name)}: {len(upload.table.frame):,} rows and {len(columns)} columns"
    with st.expander(title, expanded=True, icon=":material/table:"):
        if not usable:
            _column_editor(upload)
            raise Refusal("No column holds numbers or categories to predict. Correct one above.")
        if upload.target not in usable:
            upload.target = likely_target(columns)
        if upload.target not in upload.corrections and is_yes_or_no(
            upload.table.frame[upload.target]
        ):
            upload.correct(upload.target, "Category")
        select(
            "Target",
            f"target.{upload.id}",
            usable,
            upload.target,
            lambda name: setattr(upload, "target", name),
            width=400,
            help="What to predict. Numbers make a regression; categories, or only 0 and 1, make a "
            "classification. To treat other numbers as classes, read their column as Category.",
        )
        _column_editor(upload)
        for note in upload.table.notes:
            st.caption(plain(note))
        source = _offer(upload)
        problem = session().problem(source)
        task = (
            f"Classification into {len(problem.classes)} classes"
            if problem.classes
            else "Regression"
        )
        left_out = bool(problem.left_out) * (
            f" {problem.left_out:,} rows were left out: their target is empty, unreadable or NA."
        )
        st.markdown(
            f"**{task}** from {len(problem.features)} features, with {problem.train_rows:,} rows "
            f"to train on and {len(problem.test):,} to test.{left_out}"
        )
    return source


def earlier_table() -> Source | None:
    """With no upload, the table of the run on screen, or else of the latest."""
    run = navigation.named_run("table") or next(iter(navigation.own_runs("table")), None)
    if run:
        st.caption(plain(f"Until you upload another, Train predicts {run.source.title}."))
    return run.source if run else None


def _column_editor(upload: Uploaded) -> None:
    columns, key = upload.table.columns, f"columns.{upload.id}.{upload.edits}"

    def apply_edits() -> None:
        for row, edit in st.session_state[key]["edited_rows"].items():
            name = columns[row].name
            if "Use" in edit:
                upload.ticks[name] = edit["Use"]
                if edit["Use"] and columns[row].kind == "identifier":
                    upload.correct(name, "Category")
            if edit.get("Read as") in tables.READINGS:
                upload.correct(name, edit["Read as"])

    st.data_editor(
        [
            {
                "Use": upload.uses(column) or column.name == upload.target,
                "Column": column.name,
                "Read as": column.reading,
                "In the file": " | ".join(upload.sheet.cells[column.name].head(3))[:60],
                "Understood as": " | ".join(map(str, upload.table.frame[column.name].head(3)))[:60],
                "Missing": column.missing,
                "Note": column.note,
            }
            for column in columns
        ],
        column_config={
            "Read as": st.column_config.SelectboxColumn(options=tables.READINGS, required=True)
        },
        disabled=["Column", "In the file", "Understood as", "Missing", "Note"],
        height="auto" if len(columns) <= 6 else 250,
        key=key,
        on_change=apply_edits,
    )
    st.caption("Untick a column to leave it out. Double-click under “Read as” to correct one.")
    for column in columns:
        if column.question and (upload.uses(column) or column.name == upload.target):
            options = [label for label, (kind, _) in tables.READINGS.items() if kind == column.kind]
            question = plain(f"In “{column.name}”: {column.question}")
            if answer := st.radio(question, options, index=None, horizontal=True):
                upload.correct(column.name, answer)
                st.rerun()


def _offer(upload: Uploaded) -> Source:
    used = [c for c in upload.table.columns if upload.uses(c) or c.name == upload.target]
    if unclear := [column.name for column in used if column.question]:
        raise Refusal(f"“{unclear[0]}” can be read in two ways. Choose one above to go on.")
    features = [column.name for column in used if column.name != upload.target]
    return session().offer_table(
        f"{upload.target} in {upload.name}"[:80],
        repr([upload.id, upload.target, [(column.name, column.reading) for column in used]]),
        lambda: replace(Problem.of(upload.table.frame, upload.target, features), columns=(*used,)),
    )


def predict_view(trained: Trained) -> None:
    run, network = trained.run, trained.network
    table = session().problem(run.source)
    features = [column for column in table.columns if column.name != table.target]

    def answer(content: bytes, name: str) -> None:
        predicted = predict_rows(
            tables.read_sheet(content, name),
            features,
            table.target,
            session().prepared(run.source, run.recipe),
            lambda x: lab().call_slow(probes.predict, network, x),
        )
        uploads.held.put(visitor(), "predicted", (network.key, predicted), 4 * len(content))

    uploads.take_file("Upload new rows", "new_rows", TYPES, MEGABYTES, answer)
    st.caption(
        plain("They need these columns, in any order: " + ", ".join(c.name for c in features))
    )
    key, predicted = uploads.held.get(visitor(), "predicted") or (None, None)
    if predicted and key != network.key:
        st.info("The network has changed since your last file. Upload it again for new answers.")
    elif predicted and not st.session_state.get("refused.new_rows"):
        if predicted.notes:
            st.warning("  \n".join(map(plain, predicted.notes)))
        st.download_button(
            f"Download {len(predicted.rows):,} rows with predictions",
            predicted.csv,
            "predictions.csv",
            on_click="ignore",
            type="primary",
        )
        answers_first = predicted.rows.columns[
            np.roll(range(predicted.rows.shape[1]), 1 + run.classify)
        ]
        st.dataframe(predicted.rows.head(PREVIEW_ROWS)[answers_first], hide_index=True)
