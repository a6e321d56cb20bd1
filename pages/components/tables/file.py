"""How a file was read: each guess with its control, beside the raw lines."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from core.data.tables.layout import Grid
from core.runs.own_table import Refused, Uploaded
from pages.components.shell.frame import refusals_shown
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.shell.widgets import bound, select

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "cp874": "Thai (874)",
    "gb18030": "Chinese (GB18030)",
    "big5hkscs": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (949)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS (850)",
}
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Pipe",
    ":": "Colon",
    " ": "Spaces",
    "fixed": "Fixed widths",
}
QUOTES = {
    "double": 'Double (")',
    "multiline": "Double, many lines",
    "single": "Single (')",
    "none": "None",
}


def file_view(upload: Uploaded | Refused, grid: Grid) -> None:
    now, kind = asdict(grid.layout), type(upload).__name__
    cut = bool(grid.preview) and now["format"] in ("text", "workbook")
    text = bool(grid.preview) and now["format"] in ("text", "ARFF")

    def change(field: str) -> Callable[[Any], None]:
        return refusals_shown(as_toast=True)(lambda it: upload.read_again(visitor(), **{field: it}))

    def choice(label: str, field: str, options: Mapping[Any, str], help: str) -> None:
        value = "Not chosen" if now[field] is None else now[field]  # the refusal came first
        options = {**options, value: options.get(value, str(value))}
        how: dict[str, Any] = {"format_func": options.get, "help": help, "width": 160}
        select(label, f"{kind}.{field}", options, value, change(field), **how)

    left, right = st.columns([2, 3])
    with left, st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        if len(grid.members) > 1:
            members = {it: it for it in grid.members}
            choice("File in the zip", "member", members, "Which table to read.")
        if grid.sheets:
            choice("Sheet", "sheet", {it: it for it in grid.sheets}, "At first, the largest.")
        if text:
            choice("Encoding", "encoding", ENCODINGS, "Change it if letters look garbled.")
        if text and cut:
            choice("Separator", "separator", SEPARATORS, "What stands between two cells.")
            if now["separator"] not in (" ", "fixed"):
                help = "What encloses a cell that holds a separator or a line break."
                choice("Quotes", "quotes", QUOTES, help)
        if cut:
            rows = range(1, max(len(grid.preview), now["header"] or 0) + 1)
            headers = {0: "None"} | {row: f"Row {row}" for row in rows}
            choice("Header row", "header", headers, "The row that holds the columns' names.")
            choice(
                "Rows to skip",
                "stacked",
                {count: str(count) for count in (0, *rows)},
                "Rows before the data that are not data, such as units under the names.",
            )
            st.toggle(
                "Keep totals and notes",
                now["every_row"],
                help="Take rows for data even if they look like totals, comments or footnotes.",
                **bound(f"{kind}.every_row", now["every_row"], change("every_row")),
            )
        elif grid.preview:
            st.caption(f"{now['format']} files name their own columns.")
    with right:
        if text:
            lines = (f"{n:>2}  {row[0]}" for n, row in enumerate(grid.preview, 1))
            st.code("\n".join(lines).replace("\t", " → "), language=None, height=175)
        elif grid.preview:
            cells = pd.DataFrame(grid.preview).rename(lambda row: row + 1)
            st.dataframe(cells.rename(columns=lambda n: str(n + 1)), height=175, row_height=24)
    if now["encoding"] and "utf" not in now["encoding"] and not upload.chosen.encoding:
        st.info(
            "This file is not in UTF-8, so its encoding is a guess. If letters or signs such as "
            "£ look wrong, change Encoding.",
            icon=":material/translate:",
        )
    if grid.notes:
        st.caption(plain(" ".join(grid.notes)))
