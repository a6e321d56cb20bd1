"""A visitor's own table: upload it, check how it was read, and choose what to predict."""

from functools import partial

import streamlit as st

from core.data import tables
from core.data.sources import Source
from core.data.targets import likely_target, possible_targets
from core.errors import Refusal
from core.runs.own_table import Uploaded, answer_rows, predictions_csv
from core.runs.uploads import held
from pages.components.shell import navigation, uploads
from pages.components.shell.frame import lab, refusals_shown, session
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


def _take_table(content: bytes, name: str) -> None:
    Uploaded.read(content, name).hold(visitor())
    st.session_state.had_table = True


def own_table() -> Source | None:
    """The upload and its choices. Returns what to train on, if there is an upload."""
    uploads.take_file("Upload a table", "table", TYPES, MEGABYTES, _take_table)
    upload: Uploaded | None = held.get(visitor(), "table")
    if upload is None:
        st.caption(LIMITS)
        if st.session_state.get("had_table"):
            st.info(
                "Your upload has expired. Its runs are safe; upload it again to change columns."
            )
        return None

    columns = upload.columns
    usable = possible_targets(columns)
    title = f"{plain(upload.name)}: {upload.rows:,} rows and {len(columns)} columns"
    with st.expander(title, expanded=True, icon=":material/table:"):
        if not usable:
            _column_editor(upload)
            raise Refusal("No column holds numbers or categories to predict. Correct one above.")
        if upload.target not in usable:
            upload.target = likely_target(columns)
        if upload.target not in upload.corrections and upload.target in upload.yes_or_no:
            upload.correct(visitor(), upload.target, "Category")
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
        for note in upload.notes:
            st.caption(plain(note))
        source = upload.offer(session())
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
            f"for training and validation, and {len(problem.test):,} to test.{left_out}"
        )
    return source


def earlier_table() -> Source | None:
    """With no upload, the table of the run on screen, or else of the latest."""
    run = navigation.named_run("table") or next(iter(navigation.own_runs("table")), None)
    if run:
        st.caption(plain(f"Until you upload another, Train predicts {run.source.title}."))
    return run.source if run else None


def _column_editor(upload: Uploaded) -> None:
    columns, key = upload.columns, f"columns.{upload.id}.{upload.edits}"

    @refusals_shown(as_toast=True)
    def apply_edits() -> None:
        for row, edit in st.session_state[key]["edited_rows"].items():
            name = columns[row].name
            if "Use" in edit:
                upload.ticks[name] = edit["Use"]
                if edit["Use"] and columns[row].kind == "identifier":
                    upload.correct(visitor(), name, "Category")
            if edit.get("Read as") in tables.READINGS:
                upload.correct(visitor(), name, edit["Read as"])

    st.data_editor(
        [
            {
                "Use": upload.uses(column) or column.name == upload.target,
                "Column": column.name,
                "Read as": column.reading,
                "In the file": upload.examples[column.name][0],
                "Understood as": upload.examples[column.name][1],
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
                upload.correct(visitor(), column.name, answer)
                st.rerun()


def predict_view(trained: Trained) -> None:
    run, network, owner = trained.run, trained.network, visitor()
    table = session().problem(run.source)
    features = [column.name for column in table.columns if column.name != table.target]

    def answer(content: bytes, name: str) -> None:
        answered = answer_rows(lab(), run, network, content, name)
        held.put(owner, "predicted", answered, answered.nbytes)

    uploads.take_file("Upload new rows", "new_rows", TYPES, MEGABYTES, answer)
    st.caption(plain("They need these columns, in any order: " + ", ".join(features)))
    predicted = held.get(owner, "predicted")
    if predicted and predicted.network != network.key:
        st.info("The network has changed since your last file. Upload it again for new answers.")
    elif predicted and not st.session_state.get("refused.new_rows"):
        if predicted.notes:
            st.warning("  \n".join(map(plain, predicted.notes)))
        st.download_button(
            f"Download {predicted.rows:,} rows with predictions",
            partial(predictions_csv, owner, predicted.id),
            "predictions.csv",
            on_click="ignore",
            type="primary",
        )
        st.dataframe(predicted.preview, hide_index=True)
