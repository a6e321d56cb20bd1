"""Uploaded tables: bytes become a `Sheet` of text, and a sheet becomes a typed `Table`."""

from .columns import READINGS, Column, Correction
from .export import to_csv
from .layout import Layout
from .limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_XLSX_CELLS, TableError
from .new_rows import read_like, sheet_like
from .sheet import Sheet, read_sheet
from .table import Table, understand
