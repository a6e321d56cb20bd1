"""Workbooks and Parquet files as columns of text.

A tiny one can ask for any amount of memory, as by one far-off cell, so a side process reads them.
"""

import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineError

from core.data.workbook import sheet_names, sheet_text
from core.side_process import SideProcess

from .archive import DAMAGED
from .layout import Grid
from .limits import MAX_UNPACKED_BYTES, MAX_XLSX_CELLS, TableError, check_size, check_unpacked

LOADING_BYTES = 130 * MAX_XLSX_CELLS
LOADING_SECONDS = 120
TOO_LARGE = (
    f"The table is too large: the limit is {MAX_UNPACKED_BYTES >> 20} MB of text, and for a sheet "
    f"{MAX_XLSX_CELLS:,} cells, counting empty ones. Is there a stray value far from the table?"
)


def read_workbook(content: bytes, grid: Grid) -> None:
    grid.settle(format="workbook", encoding=None, separator=None)
    how = grid.layout.sheet, MAX_XLSX_CELLS, MAX_UNPACKED_BYTES
    try:
        grid.sheets, sheet, texts = _apart(LOADING_SECONDS, sheet_text, content, *how)
    except TableError as error:
        with suppress(TableError):  # another sheet may be small enough
            grid.sheets = _apart(10, sheet_names, content) if str(error) == TOO_LARGE else ()
        raise
    grid.settle(sheet=sheet)
    check_size(0, len(texts), slack=2)
    for text in texts:
        grid.columns.append(pc.split_pattern(pa.array([text], pa.large_string()), "\0").values[:-1])


def read_parquet(content: bytes, grid: Grid) -> None:
    grid.settle(
        format="Parquet", encoding=None, separator=None, header=1, stacked=0, every_row=True
    )
    grid.columns = _apart(LOADING_SECONDS, _parquet_text, content)


def _apart(seconds: float, read: Callable[..., Any], content: bytes, *args: Any) -> Any:
    """The file goes by way of the disk, which saves several copies of it."""
    process = SideProcess(read.__module__, LOADING_BYTES)
    with tempfile.TemporaryDirectory() as folder, closing(process):
        (path := Path(folder, "table")).write_bytes(content)
        try:
            return process.call(seconds, read, str(path), *args)
        except TableError:
            raise
        except (BrokenExecutor, MemoryError, TimeoutError) as error:
            raise TableError(TOO_LARGE) from error
        except (CalamineError, pa.ArrowException, OSError, RuntimeError, ValueError) as error:
            raise TableError(TOO_LARGE if "limit exceeded" in str(error) else DAMAGED) from error


def _parquet_text(path: str) -> list[pa.Array]:
    file, columns, nbytes = ParquetFile(path, pre_buffer=False), [], 0
    check_size(file.metadata.num_rows, len(file.schema_arrow))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_unpacked(sum(group.total_byte_size for group in groups), MAX_UNPACKED_BYTES)
    for field in file.schema_arrow:
        if pa.types.is_nested(field.type):
            raise TableError(f"The cells of “{field.name}” hold lists or records, not values.")
        text = file.read([field.name], use_threads=False)[0].cast(pa.large_string()).fill_null("")
        if pa.types.is_floating(field.type) or pa.types.is_decimal(field.type):
            text = pc.replace_substring_regex(text, r"\.\d\d\d$", r"\00")  # as in `cell_text`
        check_unpacked(nbytes := nbytes + text.nbytes, MAX_UNPACKED_BYTES)
        columns.append(pa.concat_arrays([pa.array([field.name], text.type), *text.chunks]))
    return columns
