"""Rows to predict for, read the way the training table was."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from .categories import read_categories
from .cells import first, markers_in, matches, spread, without
from .columns import Column
from .dates import read_dates
from .layout import Layout
from .limits import TableError
from .numbers import POINT, read_numbers, without_codes
from .sheet import Sheet, read_sheet
from .styles import Readings, agreed_style, disputed, file_styles, in_style, proven_style
from .table import choose_style

RETRY_BYTES = 5 * 2**20


def sheet_like(content: bytes, trained: Layout, columns: Sequence[Column]) -> Sheet:
    """Every row of the file. Where a guess does not find the `columns`, others are tried."""
    stacked = None if trained.stacked or not trained.header else 0
    guess = Layout(stacked=stacked, every_row=True, quotes=trained.quotes)
    if trained.header == 0:
        with suppress(TableError):
            named = read_sheet(content, "", guess)
            if named.layout.header and not _absent(named, columns):
                return named
        return read_sheet(content, "", replace(guess, header=0, sheet=trained.sheet))
    sheet = read_sheet(content, "", guess)
    code_pages = {it for it in (sheet.layout.encoding, trained.encoding) if it and "utf" not in it}
    if len(code_pages) == 2:  # a few rows are a poorer guide than the training file
        sheet = read_sheet(content, "", guess := replace(guess, encoding=trained.encoding))
    others = [replace(guess, header=1), replace(trained, every_row=True)]
    others += [replace(guess, header=1, separator=trained.separator)]
    others += [replace(guess, sheet=name) for name in sheet.grid.sheets[:5]]
    others += [replace(guess, member=name) for name in sheet.grid.members[1:5]]
    for layout in others if _absent(sheet, columns) and len(content) < RETRY_BYTES else []:
        with suppress(TableError):
            if not _absent(other := read_sheet(content, "", layout), columns):
                return other
    return sheet


def read_like(sheet: Sheet, columns: Sequence[Column]) -> pd.DataFrame:
    """One row for each row of the sheet, with the names, order and types of `columns`."""
    read = {name: values for name, values, _ in columns_like(sheet, columns)}
    return pd.DataFrame(read, index=sheet.cells.index, copy=False)


def columns_like(sheet: Sheet, columns: Sequence[Column]) -> Iterator[tuple[str, ArrayLike, str]]:
    """The same one column at a time, each with its name and a warning if a guess was needed."""
    if absent := _absent(sheet, columns):
        noun = "column" if len(absent) == 1 else "columns"
        raise TableError(f"The file lacks the {noun} {', '.join(absent[:20])}, used in training.")
    alike = {_name_key(name): name for name in reversed(sheet.cells.columns)}
    in_file = _number_styles(map(sheet.text, sheet.cells))
    for column in columns:
        name = column.name
        cells = sheet.text(name if name in sheet.cells else alike[_name_key(name)])
        markers = [it for it in markers_in(cells) if it not in column.categories]
        cells = without(cells, [*markers, *column.markers])
        if column.kind == "number":
            yield name, without_codes(_numbers_like(cells, column, in_file), column.markers), ""
        elif column.kind == "date":
            dates = read_dates(cells, column.last_year)
            style, doubt = proven_style(dates) or column.style, ""
            if not style:
                style, doubt = choose_style(cells, dates, in_file, sheet.layout.separator)
            yield name, in_style(dates, style), doubt and f"{doubt} It was read {style}."
        elif column.kind == "category":
            yield name, read_categories(cells, column.merged, column.categories), ""
        else:
            yield name, cells.to_pandas(), ""


def writes_decimal_points(sheet: Sheet) -> bool:
    return POINT in _number_styles(map(sheet.text, sheet.cells))


def _name_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _absent(sheet: Sheet, columns: Sequence[Column]) -> list[str]:
    present = set(map(_name_key, sheet.cells))
    return [f"“{column.name}”" for column in columns if _name_key(column.name) not in present]


def _number_styles(columns: Iterable[pa.Array]) -> set[str]:
    """Every way of writing numbers that some column proves."""
    return file_styles(read_numbers(spread(without(cells))).readings for cells in columns)


def _numbers_like(cells: pa.Array, column: Column, in_file: set[str]) -> np.ndarray:
    numbers = read_numbers(cells, column.unit)
    readings = numbers.readings
    values = in_style(readings, proven_style(readings) or _likely_style(readings, column, in_file))
    # Excel stores 12% as 0.12 and writes it into a CSV file as 12%, so the two may meet.
    if column.unit == "%":
        _refuse_fractions(cells, values, column)
    elif not column.unit and "%" in numbers.unit:
        return _percentages_like(cells, values, column)
    return values


def _refuse_fractions(cells: pa.Array, values: np.ndarray, column: Column) -> None:
    fractions = (np.abs(values) < 1) & (values != 0)
    only_fractions = fractions.any() and not (np.abs(values) > 1).any()
    if only_fractions and not matches(cells, "%").any():
        raise TableError(
            f"“{column.name}” was in percent, so “{first(cells, fractions)}” is unclear. "
            "Write the values with a % sign, in a CSV file."
        )


def _percentages_like(cells: pa.Array, values: np.ndarray, column: Column) -> np.ndarray:
    """Percentages on the scale of a column that was trained without the sign."""
    signed = matches(cells, "%")
    top = np.nan_to_num(np.abs(values[signed])).max(initial=0)
    if top > 10 * column.largest:
        return np.where(signed, values / 100, values)
    if top and (column.largest <= 1 or top > 2 * column.largest):
        raise TableError(
            f"“{column.name}” had no percent sign, so “{first(cells, signed)}” is unclear. "
            "Write the values without it, on the scale used in training."
        )
    return values


def _likely_style(readings: Readings, column: Column, in_file: set[str]) -> str:
    """The new file's style or else training's, unless only the other gives familiar sizes."""
    style = agreed_style(readings, in_file)
    unclear = disputed(readings)
    if style == column.style or not unclear.any():
        return column.style
    familiar = [
        name
        for name, values in readings.items()
        if column.smallest / 10 <= np.median(np.abs(values[unclear])) <= column.largest * 10
    ]
    return familiar[0] if len(familiar) == 1 else style or column.style
