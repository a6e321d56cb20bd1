"""Workbooks and Parquet files as columns of text.

A tiny one can ask for any amount of memory, as by one far-off cell, so a side process reads them.
"""

import io
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core.side_process import SideProcess

from .archive import DAMAGED
from .layout import PREVIEW_ROWS, Grid, Layout
from .limits import MAX_UNPACKED_BYTES, MAX_XLSX_CELLS, TableError, check_size, check_unpacked

LOADING_BYTES = 130 * MAX_XLSX_CELLS
LOADING_SECONDS = 120
BLOCK_CELLS = 250_000
TOO_LARGE = (
    f"The table is too large: the limit for a sheet is {MAX_XLSX_CELLS:,} cells, counting empty "
    "ones. Is there a stray value far from the table?"
)


def read_apart(read: Callable[[bytes, Layout], Grid], content: bytes, chosen: Layout) -> Grid:
    try:
        with closing(SideProcess(__name__, LOADING_BYTES)) as process:
            grid = process.call(LOADING_SECONDS, read, content, chosen)
    except TableError:
        raise
    except (BrokenExecutor, MemoryError, TimeoutError) as error:
        raise TableError(TOO_LARGE) from error
    except (CalamineError, pa.ArrowException, OSError, RuntimeError, ValueError) as error:
        raise TableError(TOO_LARGE if "limit exceeded" in str(error) else DAMAGED) from error
    starts = (pc.utf8_slice_codeunits(it[:PREVIEW_ROWS], 0, 60) for it in grid.columns[:30])
    return replace(grid, preview=list(zip(*(it.to_pylist() for it in starts), strict=True)))


def read_workbook(content: bytes, chosen: Layout) -> Grid:
    """The chosen sheet, or else the visible one with the most cells."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    wanted = [name for name in names if name == chosen.sheet] or names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    check_size(sheet.height, sheet.width, MAX_XLSX_CELLS, slack=2)
    parts: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    rows, nbytes = islice(sheet.iter_rows(), sheet.start[0], None) if sheet.start else [], 0
    while block := list(islice(rows, BLOCK_CELLS // max(1, sheet.width))):  # objects are large
        for part, cells in zip(parts, zip(*block, strict=True), strict=True):
            part.append(pa.array(map(cell_text, cells), pa.large_string()))
            check_unpacked(nbytes := nbytes + part[-1].nbytes, MAX_UNPACKED_BYTES)
    columns = [pa.concat_arrays(parts.pop(0)) for _ in range(sheet.width)]
    layout = replace(chosen, format="workbook", sheet=sheet.name, encoding=None, separator=None)
    return Grid(columns, layout, sheets=names)


def cell_text(value: object) -> str:
    """A workbook's typed cell as text that has only one reading."""
    if not isinstance(value, float):
        return str(value)
    text = str(int(value)) if value.is_integer() else repr(value)
    return text + "0" if text[-4:-3] == "." else text  # 1.234 could be taken for 1234


def read_parquet(content: bytes, _: Layout) -> Grid:
    file, columns, nbytes = ParquetFile(pa.BufferReader(content), pre_buffer=False), [], 0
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
    return Grid(columns, Layout("Parquet", header=1, stacked=0, every_row=True))
