"""A visitor's own table: upload it, check how it was read, and choose what to predict."""

from functools import partial

import streamlit as st

from core.data import tables
from core.data.sources import Source
from core.data.tables.archive import SUFFIXES
from core.data.tables.cells import counted
from core.data.tabular import Problem
from core.runs.own_table import (
    Refused,
    Uploaded,
    answer_rows,
    forget_refused,
    predictions_csv,
    take_table,
)
from core.runs.uploads import held
from pages.components.shell import navigation, uploads
from pages.components.shell.frame import lab, refusals_shown, session
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.shell.widgets import bound, select
from pages.components.tables.columns import columns_view, listed, questions_view
from pages.components.tables.file import file_view
from pages.components.trainer.answers import Trained

TYPES = [*SUFFIXES, "zip", "gz"]
MEGABYTES = tables.MAX_BYTES >> 20
LIMITS = (
    f"Text, a workbook, ARFF or Parquet, zipped or not, up to {MEGABYTES} MB, "
    f"{tables.MAX_ROWS:,} rows and {tables.MAX_COLUMNS:,} columns. Nobody else can see it."
)
MOST_WARNINGS = 12


def own_table() -> Source | None:
    """The upload and its choices. Returns what to train on, if there is a usable upload."""
    uploads.take_file("Upload a table", "table", TYPES, MEGABYTES, partial(take_table, visitor()))
    refused: Refused | None = held.get(visitor(), "refused")
    if refused:
        with st.container(border=True):
            st.error(plain(f"{refused.name}: {refused.message}"), icon=":material/block:")
            st.caption("If one of these guesses is wrong, change it and the file is read again.")
            file_view(refused, refused.grid)
            st.button("Discard this file", on_click=forget_refused, args=(visitor(),))
    upload: Uploaded | None = held.get(visitor(), "table")
    if upload is None:
        st.caption(LIMITS)
        if st.session_state.get("had_table"):
            st.info(
                "Your upload has expired. Its runs are safe; upload it again to change columns."
            )
        return None

    st.session_state.had_table = True
    width = counted(len(upload.columns), "column")
    title = f"{plain(upload.name)}: {counted(upload.rows, 'row')} and {width}"
    with st.expander(title, expanded=not refused, icon=":material/table:"):
        file_view(upload, upload.sheet.grid)
        columns_view(upload)
        questions_view(upload)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if upload.target:
            _task_controls(upload)
    with refusals_shown():
        source = upload.offer(session())
        st.markdown(_task_summary(upload, session().problem(source)))
        return source
    return None


def _task_controls(upload: Uploaded) -> None:
    target = upload.target
    select(
        "Target",
        f"target.{upload.id}.{upload.edits}",
        upload.targets,
        target,
        partial(setattr, upload, "wanted_target"),
        width=300,
        help="What to predict. Numbers make a regression, and categories a classification.",
    )
    if (classes := upload.numbered_classes) is not None:
        st.segmented_control(
            "Predict it as",
            [True, False],
            default=classes,
            required=True,
            format_func={True: "Classes", False: "A number"}.__getitem__,
            help="It holds a few whole numbers. As classes they are mere names, and an answer is "
            "right or wrong. As a number, an answer can lie between them, and 2 is nearer to 3 "
            "than 1 is.",
            **bound("classes", classes, partial(upload.as_classes.__setitem__, target), target),
        )
    if upload.clocks:
        select(
            "Test on",
            f"clock.{upload.id}.{upload.edits}",
            ["", *upload.clocks],
            upload.clock,
            partial(setattr, upload, "wanted_clock"),
            format_func=lambda name: f"The latest fifth by {name}" if name else "A random fifth",
            width=300,
            help="To predict the future, test on the latest rows. For rows that have nothing to do "
            "with each other, a random fifth is fair.",
        )


def _task_summary(upload: Uploaded, problem: Problem) -> str:
    classes, features = len(problem.classes), len(problem.features)
    task = f"Classification into {classes} classes" if classes else "Regression"
    words = (
        f"**{task}** from {counted(features, 'feature')}, with {problem.train_rows:,} "
        f"rows for training and validation, and {len(problem.test):,} to test."
    )
    if problem.left_out:
        words += f" Left out {counted(problem.left_out, 'row')} whose target is missing."
    if upload.clocks.get(upload.clock):
        words += (
            " The rows run in time order, so the test rows are the latest. Shuffled, each would "
            "sit between training rows much like it, and the score would flatter the network."
        )
    elif not upload.clock and any(upload.clocks.values()):
        words += " The rows run in time order, so a random test may flatter the network."
    return words


def earlier_table() -> Source | None:
    """With no usable upload, the table of the run on screen, or else of the latest."""
    run = navigation.named_run("table") or next(iter(navigation.own_runs("table")), None)
    if run:
        st.caption(plain(f"Until another table is ready, Train predicts {run.source.title}."))
    return run.source if run else None


def predict_view(trained: Trained) -> None:
    run, network, owner = trained.run, trained.network, visitor()
    table = session().problem(run.source)
    features = [column.name for column in table.columns if column.name != table.target]

    def answer(content: bytes, _: str) -> None:
        answered = answer_rows(lab(), run, network, content)
        held.put(owner, "predicted", answered, answered.nbytes)

    slot = f"new_rows.{run.source.table_id}"  # so that a file's error goes with its table
    uploads.take_file("Upload new rows", slot, TYPES, MEGABYTES, answer)
    if table.layout.header == 0:
        st.caption(
            "They need the training file's columns in their order, with or without the target."
        )
    else:
        st.caption(plain(f"They need these columns, in any order: {listed(features, 40)}"))
    predicted = held.get(owner, "predicted")
    if not predicted or predicted.table != run.source.table_id:
        return
    if predicted.network != network.key:
        st.info("The network has changed since your last file. Upload it again for new answers.")
    elif not st.session_state.get(f"refused.{slot}"):
        if notes := predicted.notes:
            more = [f"And {len(notes) - MOST_WARNINGS:,} more."] * (len(notes) > MOST_WARNINGS)
            st.warning("  \n".join(map(plain, notes[:MOST_WARNINGS] + more)))
        st.download_button(
            f"Download {counted(predicted.rows, 'row')} with predictions",
            partial(predictions_csv, owner, predicted.id),
            "predictions.csv",
            on_click="ignore",
            type="primary",
        )
        digits = st.column_config.NumberColumn(format="%.7g")
        numbers = dict.fromkeys(predicted.preview.select_dtypes("number"), digits)
        st.dataframe(predicted.preview, hide_index=True, column_config=numbers)
