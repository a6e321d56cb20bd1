"""Uploaded tables: bytes become a `Sheet` of text, and a sheet becomes a typed `Table`."""

from .columns import READINGS, Column
from .export import to_csv
from .limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_XLSX_CELLS, TableError
from .new_rows import columns_like, read_like, writes_decimal_points
from .sheet import Sheet, read_sheet
from .table import Table, understand

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_XLSX_CELLS",
    "READINGS",
    "Column",
    "Sheet",
    "Table",
    "TableError",
    "columns_like",
    "read_like",
    "read_sheet",
    "to_csv",
    "understand",
    "writes_decimal_points",
]
