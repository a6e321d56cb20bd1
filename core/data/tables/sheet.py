"""An uploaded file as a rectangle of named columns of text."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .archive import unpack
from .binary import read_parquet, read_workbook
from .cells import PADDING, counted, is_among
from .delimited import read_text
from .layout import (
    PREVIEW_ROWS,
    Grid,
    Layout,
    count_stacked,
    count_titles,
    ends_in_sums,
    find_end,
    find_header,
)
from .limits import MAX_BYTES, TableError, check_size

BINARY = {b"PK\x03\x04": read_workbook, b"\xd0\xcf\x11\xe0": read_workbook, b"PAR1": read_parquet}


@dataclass(frozen=True)
class Sheet:
    """Stripped text under unique names, and what was left out. An empty cell is ""."""

    cells: pd.DataFrame
    notes: tuple[str, ...]
    layout: Layout  # with every guess filled in
    grid: Grid  # without its columns

    def text(self, name: str) -> pa.Array:
        return pa.chunked_array(self.cells[name]).cast(pa.large_string()).combine_chunks()


def read_sheet(content: bytes, filename: str = "", chosen: Layout | None = None) -> Sheet:
    """Read a file as `chosen`. Its content decides the format, as file names often mislead."""
    if len(content) > MAX_BYTES:
        raise TableError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    grid = Grid(chosen or Layout())
    try:
        content = unpack(unpack(content, grid), grid)  # a workbook inside has its own limit
        BINARY.get(content[:4], read_text)(content, grid)
        cells = _cells(grid)
    except TableError as error:
        error.grid = grid if grid.preview or len(grid.members) + len(grid.sheets) > 1 else None
        raise
    finally:
        grid.columns.clear()
    return Sheet(cells, tuple(grid.notes), grid.layout, grid)


def _cells(grid: Grid) -> pd.DataFrame:
    columns, notes = grid.columns, grid.notes
    starts = (pc.utf8_slice_codeunits(it[:PREVIEW_ROWS], 0, 60).to_pylist() for it in columns[:30])
    grid.preview = grid.preview or list(zip(*starts, strict=True))
    for position, column in enumerate(columns):  # in place, so that only one exists twice
        columns[position] = pc.utf8_trim(column, PADDING)
    if not any(_filled(column).any() for column in columns):
        raise TableError("The file is empty.")

    keep, layout = _data_rows(grid), grid.layout
    if not keep.any():
        raise TableError("The file has column names but no rows of data.")
    names = [column[layout.header - 1].as_py() if layout.header else "" for column in columns]
    for position, column in enumerate(columns):
        columns[position] = column.filter(keep)
    if not layout.every_row and ends_in_sums(columns):
        columns = [column[:-1] for column in columns]
        notes.append("Left out the last row, which adds up the others.")
    used = [i for i, column in enumerate(columns) if names[i] or _filled(column).any()]
    check_size(len(columns[0]), len(used))
    if len(used) < len(columns):
        notes.append(f"Left out {counted(len(columns) - len(used), 'empty column')}.")
    if layout.separator == " " and (short := int((~_filled(columns[-1])).sum())):
        notes.append(f"Cells are absent from {counted(short, 'row')}: the last count as missing.")
    if not layout.header:
        notes.append("The file has no row of column names, so its columns are numbered.")
    names = unique_names(names)
    return pa.table([columns[i] for i in used], [names[i] for i in used]).to_pandas()


def _filled(column: pa.Array) -> np.ndarray:
    return np.asarray(pc.binary_length(column)) > 0


def _data_rows(grid: Grid) -> np.ndarray:
    """Which rows are data. It settles the header, and notes each kind of row that is not."""
    columns, layout, row = grid.columns, grid.layout, np.arange(len(grid.columns[0]))
    filled, too_long = sum(map(_filled, columns), np.zeros_like(row)), np.isin(row, grid.too_long)
    comments = np.asarray(pc.starts_with(columns[0], "# ")) & (filled < len(columns))
    telling = np.where(comments | too_long, 0, filled)
    top, named = find_header(columns, telling if telling.any() else filled)
    header = (top + 1) * named if layout.header is None else layout.header
    grid.settle(header=header)
    if header >= len(row):
        raise TableError(f"The file has no rows of data below the names in row {header:,}.")
    stacked = layout.stacked
    if stacked is None and header:
        stacked = count_stacked(columns, header)
    elif stacked is None:
        maybe_data = layout.every_row and filled[:top].max(initial=0) > 1
        stacked = 0 if maybe_data else count_titles(columns, top)
    grid.settle(stacked=stacked)
    repeats = np.full(len(row), header and len(columns) > 1, bool)
    for column in columns:
        if repeats.any():
            repeats &= np.asarray(pc.equal(column, column[header - 1]))
    reasons = {
        "above the table": (row < (header or stacked)) & (filled > 0),
        "with more cells than the table has columns": too_long,
        "with no values": filled == 0,
        "of units or further names below the column names": row < header + stacked,
        "repeating the column names": repeats,
    }
    if not layout.every_row:
        reasons["of totals or notes below the table"] = row >= find_end(columns, header + stacked)
        subtotals = is_among(columns[0], ["subtotal", "sub-total"])
        reasons["of comments or subtotals"] = comments | subtotals
    keep = row != header - 1
    for reason, rows in reasons.items():
        if number := int((keep & rows).sum()):
            grid.notes.append(f"Left out {counted(number, 'row')} {reason}.")
        keep &= ~rows
    return keep


def unique_names(names: list[str]) -> list[str]:
    """Name the unnamed columns, and number the later of two with one name."""
    unique: list[str] = []
    copies: Counter[str] = Counter()
    for position, name in enumerate(names, 1):
        name = base = " ".join(unicodedata.normalize("NFC", name).split()) or f"Column {position}"
        while name in unique:
            copies[base] += 1
            name = f"{base} ({copies[base] + 1})"
        unique.append(name)
    return unique
