"""A sheet of text as a table of numbers, dates and categories."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from .categories import read_categories
from .cells import counted, first, matches
from .columns import READINGS, Column
from .dates import DAY_FIRST, MONTH_FIRST, read_dates
from .kinds import guess_kind
from .limits import TableError
from .numbers import COMMA, POINT, read_numbers
from .sheet import Sheet
from .styles import Readings, agreed_style, disputed, file_styles, in_style, proven_style

UNREADABLE = "could not be read"


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    notes: tuple[str, ...]


def understand(sheet: Sheet, corrections: Mapping[str, str] = {}) -> Table:
    """Type every column. `corrections` maps a column's name to a label of READINGS."""
    columns: dict[str, Column] = {}
    readings: dict[str, Readings] = {}
    for position, name in enumerate(sheet.cells):
        cells = sheet.text(name)
        if name not in corrections:
            kind, reason = guess_kind(name, cells, position)
            column = Column(name, kind, note=reason)
        elif corrections[name] in READINGS:
            column = Column(name, *READINGS[corrections[name]])
        else:
            raise TableError(f"“{corrections[name]}” is not a way to read a column.")
        if column.kind == "number":
            numbers = read_numbers(cells)
            readings[name] = numbers.readings
            column = replace(column, unit=numbers.unit, note=numbers.note)
        elif column.kind == "date":
            readings[name] = read_dates(cells)
        columns[name] = column

    in_file = file_styles(readings.values())
    frame: dict[str, ArrayLike] = {}
    for name in sheet.cells:
        column, cells = columns[name], sheet.text(name)
        if name in readings:
            if not column.style:
                style, question = _choose_style(cells, readings[name], in_file, sheet.separator)
                column = replace(column, style=style, question=question)
            frame[name] = parsed = in_style(readings.pop(name), column.style)
            column = _describe_values(column, cells, parsed)
        elif column.kind == "category":
            frame[name] = values = read_categories(cells)
            categories = tuple(values.categories.tolist())
            note = f"{counted(len(categories), 'different value')}. {column.note}".strip()
            column = replace(column, categories=categories, note=note)
        else:
            frame[name] = cells.to_pandas()
            column = replace(column, note=column.note or "Left out, as you chose.")
        columns[name] = replace(column, missing=int(np.sum(pd.isna(frame[name]))))
    return Table(pd.DataFrame(frame, copy=False), tuple(columns.values()), sheet.notes)


def _choose_style(
    cells: pa.Array, readings: Readings, in_file: set[str], separator: str
) -> tuple[str, str]:
    """The likeliest style, and a question if nothing in the file settles it."""
    if style := proven_style(readings):
        return style, ""
    style, unclear = agreed_style(readings, in_file), disputed(readings)
    if not unclear.any():
        return style or next(iter(readings)), ""
    example = first(cells, unclear)
    if DAY_FIRST in readings:
        if style or "." in example:  # dates with dots put the day first
            return style or DAY_FIRST, ""
        likely = DAY_FIRST if COMMA in in_file or separator == ";" else MONTH_FIRST
        return likely, f"Is “{example}” written day first or month first?"

    point, comma = (readings[name][unclear.argmax()] for name in (POINT, COMMA))
    question = (
        f"Does “{example}” mean {point:.10g} (as in {POINT}) or {comma:.10g} (as in {COMMA})?"
    )
    grouped = POINT if abs(point) > abs(comma) else COMMA
    beside_hundreds = matches(cells, r"^\D*\d\d\d\D*$").any()  # 950 beside 1.050
    if not style and separator == "," and (grouped == POINT or not beside_hundreds):
        return POINT, ""
    if style:
        return style, question if style != grouped and beside_hundreds else ""
    if beside_hundreds:
        return grouped, question
    return COMMA if separator == ";" and grouped == POINT else POINT, question


def _describe_values(column: Column, cells: pa.Array, values: np.ndarray) -> Column:
    """Say how numbers or dates were read, and which cells could not be."""
    notes = [f"Numbers written like {column.style}." if column.kind == "number" else "Dates."]
    unreadable = pd.isna(values) & np.asarray(cells.is_valid())
    notes.append(column.note)
    if unreadable.any():
        number, example = counted(int(unreadable.sum()), "cell"), first(cells, unreadable)
        notes.append(f"{number} {UNREADABLE}, such as “{example}”: counted as missing.")
    if column.kind == "number" and len(sizes := np.abs(values[~np.isnan(values)])):
        column = replace(column, smallest=float(sizes.min()), largest=float(sizes.max()))
    return replace(column, note=" ".join(filter(None, notes)))
