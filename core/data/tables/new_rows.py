"""Rows to predict for, read the way the training table was."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from .categories import read_categories
from .cells import first, matches, spread
from .columns import Column
from .dates import read_dates
from .limits import TableError
from .numbers import POINT, read_numbers
from .sheet import Sheet, name_key
from .styles import Readings, agreed_style, disputed, file_styles, in_style, proven_style


def read_like(sheet: Sheet, columns: Sequence[Column]) -> pd.DataFrame:
    """One row for each row of the sheet, with the names, order and types of `columns`."""
    return pd.DataFrame(dict(columns_like(sheet, columns)), index=sheet.cells.index, copy=False)


def columns_like(sheet: Sheet, columns: Sequence[Column]) -> Iterator[tuple[str, ArrayLike]]:
    """The same one column at a time, each with its name."""
    alike = {name_key(name): name for name in reversed(sheet.cells.columns)}
    if absent := [f"“{c.name}”" for c in columns if name_key(c.name) not in alike]:
        noun = "column" if len(absent) == 1 else "columns"
        raise TableError(f"The file lacks the {noun} {', '.join(absent)}, used in training.")
    in_file = _number_styles(map(sheet.text, sheet.cells))

    for column in columns:
        name = column.name
        cells = sheet.text(name if name in sheet.cells else alike[name_key(name)])
        if column.kind == "number":
            yield name, _numbers_like(cells, column, in_file)
        elif column.kind == "date":
            dates = read_dates(cells)
            yield name, in_style(dates, proven_style(dates) or column.style)
        elif column.kind == "category":
            yield name, read_categories(cells, column.categories)
        else:
            yield name, cells.to_pandas()


def writes_decimal_points(sheet: Sheet) -> bool:
    return POINT in _number_styles(map(sheet.text, sheet.cells))


def _number_styles(columns: Iterable[pa.Array]) -> set[str]:
    """Every way of writing numbers that some column proves."""
    return file_styles(read_numbers(spread(cells)).readings for cells in columns)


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
