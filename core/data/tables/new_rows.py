"""Rows to predict for, read the way the training table was."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from .categories import read_categories
from .cells import first, matches, spread
from .columns import Column
from .dates import read_dates
from .limits import TableError
from .numbers import read_numbers
from .sheet import Sheet, name_key
from .styles import Readings, agreed_style, disputed, file_styles, in_style, proven_style


def read_like(sheet: Sheet, columns: Sequence[Column]) -> pd.DataFrame:
    """One row for each row of the sheet, with the names, order and types of `columns`."""
    text = {name: sheet.text(name) for name in sheet.cells}
    alike = {name_key(name): cells for name, cells in reversed(text.items())}
    if absent := [f"“{c.name}”" for c in columns if name_key(c.name) not in alike]:
        noun = "column" if len(absent) == 1 else "columns"
        raise TableError(f"The file lacks the {noun} {', '.join(absent)}, used in training.")
    in_file = number_styles(sheet)

    frame = {}
    for column in columns:
        cells = text.get(column.name, alike[name_key(column.name)])
        if column.kind == "number":
            frame[column.name] = _numbers_like(cells, column, in_file)
        elif column.kind == "date":
            dates = read_dates(cells)
            frame[column.name] = in_style(dates, proven_style(dates) or column.style)
        elif column.kind == "category":
            frame[column.name] = read_categories(cells, column.categories)
        else:
            frame[column.name] = cells.to_pandas()
    return pd.DataFrame(frame, index=sheet.cells.index, copy=False)


def number_styles(sheet: Sheet) -> set[str]:
    """Every way of writing numbers that some column of the sheet proves."""
    return file_styles(read_numbers(spread(sheet.text(name))).readings for name in sheet.cells)


def _numbers_like(cells: pa.Array, column: Column, in_file: set[str]) -> np.ndarray:
    readings = read_numbers(cells, column.unit).readings
    values = in_style(readings, proven_style(readings) or _likely_style(readings, column, in_file))
    return _percentages_like(cells, values, column)


def _percentages_like(cells: pa.Array, values: np.ndarray, column: Column) -> np.ndarray:
    """Excel stores 12% as 0.12 and writes it into a CSV file as 12%, so the two may meet."""
    signed, sizes = matches(cells, "%"), np.nan_to_num(np.abs(values))
    if column.unit == "%" and not signed.any() and sizes.max() <= 1:
        unclear, advice = (sizes > 0) & (sizes < 1), "Write the values with a % sign, in a CSV file"
    elif not column.unit and (top := sizes[signed].max(initial=0)):
        if top > 10 * column.largest:
            return np.where(signed, values / 100, values)
        unclear = signed & (column.largest <= 1 or top > 2 * column.largest)
        advice = "Write the values without it, on the scale used in training"
    else:
        return values
    if unclear.any():
        was = "was in percent" if column.unit else "had no percent sign"
        raise TableError(
            f"“{column.name}” {was}, so “{first(cells, unclear)}” is unclear. {advice}."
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
