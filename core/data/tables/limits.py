"""How large a table may be, and the error that says why one cannot be read."""

from typing import Any

from core.errors import Refusal

MAX_BYTES = 55 * 2**20  # of a file, and of one that comes out of a zip or gzip
MAX_ROWS = 500_000
MAX_COLUMNS = 1000
MAX_CELLS = 30_000_000
MAX_XLSX_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 500 * 2**20  # of a workbook or a Parquet file


class TableError(Refusal):
    """A table that cannot be read."""

    grid: Any = None  # the `Grid` so far, if another guess might help


def check_size(rows: int, columns: int, slack: int = 1) -> None:
    """Refuse a table past the limits. `slack` leaves room for titles and blanks not yet removed."""
    if rows > MAX_ROWS * slack:
        raise TableError(f"The table has {rows:,} rows. The limit is {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS * slack:
        raise TableError(f"The table has {columns:,} columns. The limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise TableError(f"The table has {rows * columns:,} cells. The limit is {MAX_CELLS:,}.")


def check_unpacked(nbytes: int, limit: int) -> None:
    if nbytes > limit:
        raise TableError(f"The file unpacks to more than the limit of {limit >> 20} MB.")
