"""A sheet of text as a table of numbers, dates and categories."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from .categories import case_matters, read_categories, true_markers
from .cells import counted, first, markers_in, matches, spread, without
from .columns import READINGS, Column, Correction
from .dates import DAY_FIRST, MONTH_FIRST, guess_last_year, read_dates
from .kinds import guess_kind
from .limits import TableError
from .numbers import COMMA, POINT, read_numbers, suspect_code, without_codes
from .sheet import Sheet
from .styles import Readings, agreed_style, disputed, file_styles, in_style, proven_style

UNREADABLE, SHORT_YEARS = "could not be read", "Two-digit years"


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    notes: tuple[str, ...]


def understand(sheet: Sheet, corrections: Mapping[str, Correction | str] = {}) -> Table:
    """Type every column. A label of READINGS will do for a correction."""
    said = dict.fromkeys(sheet.cells, Correction())
    said |= {k: Correction(it) if isinstance(it, str) else it for k, it in corrections.items()}
    columns = [_guess(sheet, name, said[name], i) for i, name in enumerate(sheet.cells)]
    in_file = file_styles(readings for _, readings in columns if readings)
    frame: dict[str, ArrayLike] = {}
    described = []
    while columns:  # each column's readings go as soon as one is chosen
        column, readings = columns.pop(0)
        name, cells = column.name, without(sheet.text(column.name), column.markers)
        if readings:
            if not column.style:
                style, question = choose_style(cells, readings, in_file, sheet.layout.separator)
                column = replace(column, style=style, question=question)
            column, frame[name] = _values(column, cells, in_style(readings, column.style))
            if said[name].markers is not None:
                column = replace(column, suspect="")
        elif column.kind == "category":
            column, frame[name] = _categories(column, cells, said[name])
        else:
            frame[name] = cells.to_pandas()
            column = replace(column, note=column.note or "Left out, as you chose.")
        described.append(replace(column, missing=int(np.sum(pd.isna(frame[name])))))
    return Table(pd.DataFrame(frame, copy=False), tuple(described), sheet.notes)


def _guess(sheet: Sheet, name: str, said: Correction, position: int) -> tuple[Column, Readings]:
    """A column's kind and, for numbers and dates, its values in both styles."""
    found = markers_in(text := sheet.text(name))
    cells, note, style = without(text, [*found, *(said.markers or ())]), "", ""
    if said.reading and said.reading not in READINGS:
        raise TableError(f"“{said.reading}” is not a way to read a column.")
    if said.reading or name in sheet.grid.nominal:
        kind, style = READINGS[said.reading or "Category"]
    else:
        kind, note = guess_kind(name, cells, position)
    if kind == "category":
        found = true_markers(found, pc.unique(cells.drop_null()))
    markers = found if said.markers is None else said.markers
    column = Column(name, kind, style, note, markers=markers)
    if kind == "number":
        numbers = read_numbers(cells)
        return replace(column, unit=numbers.unit, note=numbers.note), numbers.readings
    if kind == "date":
        year = said.last_year or guess_last_year(spread(cells))
        if matches(spread(cells), r"^\d\d?\W+\w+\W+\d\d\b").any():
            note = f"{SHORT_YEARS} are read as {year - 99} to {year}."
        return replace(column, last_year=year, note=note), read_dates(cells, year)
    return column, {}


def choose_style(
    cells: pa.Array, readings: Readings, in_file: set[str], separator: str | None
) -> tuple[str, str]:
    """The likeliest style, and a question if nothing in the file settles it."""
    if style := proven_style(readings):
        return style, ""
    style, unclear = agreed_style(readings, in_file), disputed(readings)
    if not unclear.any():
        return style or POINT * (POINT in readings), ""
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


def _values(column: Column, cells: pa.Array, values: np.ndarray) -> tuple[Column, np.ndarray]:
    """Say which cells could not be read, and what the numbers are like."""
    notes = [column.note]
    if (unreadable := pd.isna(values) & np.asarray(cells.is_valid())).any():
        number, example = counted(int(unreadable.sum()), "cell"), first(cells, unreadable)
        notes.insert(0, f"{number} {UNREADABLE}, such as “{example}”: counted as missing.")
    if column.kind == "number":
        values = without_codes(values, column.markers)
        if len(sizes := np.abs(known := values[~np.isnan(values)])):
            column = replace(column, smallest=float(sizes.min()), largest=float(sizes.max()))
            column = replace(column, suspect=suspect_code(known))
    return replace(column, note=" ".join(filter(None, notes))), values


def _categories(column: Column, cells: pa.Array, said: Correction) -> tuple[Column, ArrayLike]:
    spellings = pc.unique(cells.drop_null())
    merged = not case_matters(spellings) if said.merged is None else said.merged
    values = read_categories(cells, merged)
    categories = tuple(values.categories.tolist())
    note = f"{counted(len(categories), 'different value')}. {column.note}".strip()
    if fewer := len(spellings) - len(categories):
        note += f" Merged {counted(fewer, 'other spelling')} into them."
    return replace(column, categories=categories, merged=merged, note=note), values
