"""Uploaded tables: bytes become a `Sheet` of text, and a sheet becomes a typed `Table`."""

from .columns import READINGS, Column
from .export import to_csv
from .limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_XLSX_CELLS, TableError
from .new_rows import number_styles, read_like
from .numbers import POINT
from .sheet import Sheet, read_sheet
from .table import Table, understand

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_XLSX_CELLS",
    "POINT",
    "READINGS",
    "Column",
    "Sheet",
    "Table",
    "TableError",
    "number_styles",
    "read_like",
    "read_sheet",
    "to_csv",
    "understand",
]
