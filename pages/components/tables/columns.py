"""How each column was understood, with the controls and questions that correct it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.data import tables
from core.data.tables.table import SHORT_YEARS, UNREADABLE
from core.runs.own_table import Uploaded
from pages.components.shell.frame import refusals_shown
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.shell.widgets import bound, select

MOST_NOTES = 3


def columns_view(upload: Uploaded) -> None:
    columns, key = upload.columns, f"columns.{upload.id}.{upload.edits}"

    @refusals_shown(as_toast=True)
    def apply_edits() -> None:
        for row, edit in st.session_state[key]["edited_rows"].items():
            name = columns[row].name
            if "Use" in edit:
                upload.ticks[name] = edit["Use"]
                if edit["Use"] and columns[row].kind == "identifier":
                    upload.correct(visitor(), name, reading="Category")
            if edit.get("Read as") in tables.READINGS:
                upload.correct(visitor(), name, reading=edit["Read as"])

    st.data_editor(
        [
            {
                "Use": upload.uses(column),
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
        height="auto" if len(columns) <= 6 else 220,
        row_height=28,
        key=key,
        on_change=apply_edits,
    )
    lossy = [it for it in columns if UNREADABLE in it.note and upload.uses(it)]
    for column in lossy[:MOST_NOTES]:  # the table's last column is cut off on most screens
        st.caption(plain(f"In “{column.name}”, {column.note}"))
    if lossy[MOST_NOTES:]:
        st.caption(plain(f"The same goes for {listed([it.name for it in lossy[MOST_NOTES:]], 8)}."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _one_column(upload)


def _one_column(upload: Uploaded) -> None:
    by_name = {column.name: column for column in upload.columns}
    column = by_name.get(st.session_state.get("column", ""), upload.columns[0])
    name, scale = column.name, (upload.id, column.name)

    def change(field: str, kind: type) -> Callable[[Any], None]:
        return refusals_shown(as_toast=True)(
            lambda value: upload.correct(visitor(), name, **{field: kind(value)})
        )

    select(
        "Correct a column",
        f"column.{upload.id}",
        by_name,
        name,
        lambda name: st.session_state.update(column=name),
        help="The controls beside this one are for that column. Untick it above to leave it out.",
        width=160,
    )
    st.selectbox(
        "Read as",
        tables.READINGS,
        list(tables.READINGS).index(column.reading),
        help="Date also reads the numbers by which spreadsheets count days, such as 45322.",
        width=160,
        **bound("column.reading", column.reading, change("reading", str), scale),
    )
    st.multiselect(
        "Counts as missing",
        column.markers,
        column.markers,
        accept_new_options=True,
        placeholder="Only empty cells",
        help="Remove a marker that is a real value, or type one of your own, such as 0 or -999.",
        width=240,
        **bound(
            "column.markers", [*column.markers], change("markers", tuple), (scale, column.markers)
        ),
    )
    if column.kind == "category":
        st.toggle(
            "Merge spellings",
            column.merged,
            help="Take Yes, yes and YES for one value, and 2.5 and 2.50 too.",
            **bound("column.merged", column.merged, change("merged", bool), scale),
        )
    if SHORT_YEARS in column.note and column.kind == "date":
        st.number_input(
            "Latest year",
            1900,
            2200,
            column.last_year,
            help="A two-digit year is read as this year or one of the 99 before it.",
            width=140,
            **bound("column.last_year", column.last_year, change("last_year", int), scale),
        )


def questions_view(upload: Uploaded) -> None:
    used = [column for column in upload.columns if upload.uses(column)]
    for column in (column for column in used if column.question):
        options = [
            label
            for label, (kind, style) in tables.READINGS.items()
            if style and kind == column.kind
        ]
        question = plain(f"In “{column.name}”: {column.question}")
        key = f"question.{upload.id}.{upload.edits}.{column.name}"
        if answer := st.radio(question, options, index=None, horizontal=True, key=key):
            upload.correct(visitor(), column.name, reading=answer)
            st.rerun()
    for column in (it for it in used if it.may_be_dates and not upload.said(it.name).reading):
        question = f"Are the numbers in “{column.name}” dates, as a spreadsheet counts days?"
        answers = {"Yes, they are dates": "Date", "No, they are numbers": column.reading}
        key = f"serial.{upload.id}.{upload.edits}.{column.name}"
        if answer := st.radio(plain(question), answers, index=None, horizontal=True, key=key):
            upload.correct(visitor(), column.name, reading=answers[answer])
            st.rerun()
    for code in sorted({column.suspect for column in used} - {""}):
        names = listed([column.name for column in used if column.suspect == code], 4)
        st.warning(
            plain(f"{code} is repeated far outside the other values of {names}. ")
            + " Until you answer, it is read as a number.",
            icon=":material/help:",
        )
        options = ["Yes, it means missing", "No, it is a real value"]
        key = f"suspect.{upload.id}.{upload.edits}.{code}"
        question = plain(f"Is {code} a missing value?")
        if answer := st.radio(question, options, index=None, horizontal=True, key=key):
            upload.answer_suspicion(visitor(), code, answer == options[0])
            st.rerun()


def listed(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"“{name}”" for name in names[:most]) + more
