"""An uploaded file as a rectangle of named columns of text."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import PADDING, counted, is_among, without_markers
from .delimited import read_delimited
from .layout import ends_in_sums, find_end, find_header
from .limits import MAX_BYTES, TableError, check_size
from .workbook import read_workbook


@dataclass(frozen=True)
class Sheet:
    """Stripped text under unique names, and what was left out. An empty cell is ""."""

    cells: pd.DataFrame
    notes: tuple[str, ...] = ()
    separator: str = ""  # empty for a workbook

    def text(self, name: str) -> pa.Array:
        """One column, with null for every cell that marks a missing value."""
        column = pa.chunked_array(self.cells[name]).cast(pa.large_string())
        return without_markers(column.combine_chunks())


def read_sheet(content: bytes, filename: str) -> Sheet:
    """Read a CSV, TSV or xlsx file. Its content decides which, as file names often mislead."""
    if len(content) > MAX_BYTES:
        raise TableError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    if not content.strip():
        raise TableError("The file is empty.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        kind = "protected by a password" if filename.lower().endswith("x") else "in the old format"
        raise TableError(f"The workbook is {kind}. Save it as plain xlsx or as CSV.")
    if content.startswith(b"PK\x03\x04"):
        (columns, notes), separator = read_workbook(content), ""
    else:
        columns, separator, notes = read_delimited(content)
    _replace_each(columns, lambda column: pc.utf8_trim(column, PADDING))
    if not any(_filled(column).any() for column in columns):
        raise TableError("The file is empty.")

    header, start = find_header(columns)
    names = ["" if header is None else column[header].as_py() for column in columns]
    keep, row_notes = _data_rows(columns, header, start)
    if not keep.any():
        raise TableError("The file has column names but no rows of data.")
    _replace_each(columns, lambda column: column.filter(keep))
    if ends_in_sums(columns):
        columns = [column[:-1] for column in columns]
        row_notes.append("Left out the last row, which adds up the others.")
    used = [i for i, column in enumerate(columns) if names[i] or _filled(column).any()]
    check_size(len(columns[0]), len(used))

    notes += row_notes
    if len(used) < len(columns):
        notes.append(f"Left out {counted(len(columns) - len(used), 'empty column')}.")
    if header is None:
        notes.append("The file has no row of column names, so its columns are numbered.")
    table = pa.table([columns[i] for i in used], _unique([names[i] for i in used]))
    return Sheet(table.to_pandas(), tuple(notes), separator)


def name_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _replace_each(columns: list[pa.Array], change: Callable[[pa.Array], pa.Array]) -> None:
    """In place, so that only one column exists twice."""
    for position, column in enumerate(columns):
        columns[position] = change(column)


def _filled(column: pa.Array) -> np.ndarray:
    return np.asarray(pc.binary_length(column)) > 0


def _data_rows(
    columns: list[pa.Array], header: int | None, start: int
) -> tuple[np.ndarray, list[str]]:
    """Which rows are data, and a note for each kind of row that is not."""
    row = np.arange(len(columns[0]))
    filled = sum(map(_filled, columns), np.zeros_like(row))
    repeats = np.full(len(row), header is not None and len(columns) > 1)
    for column in columns:
        if repeats.any():
            repeats &= np.asarray(pc.equal(column, column[header]))
    comments = np.asarray(pc.starts_with(columns[0], "# ")) & (filled < len(columns))
    reasons = {
        "with no values": filled == 0,
        "above the table": row < (start if header is None else header),
        "of units below the column names": row < start,
        "of totals or notes below the table": row >= find_end(columns, start),
        "repeating the column names": repeats,
        "of comments or subtotals": comments | is_among(columns[0], ["subtotal", "sub-total"]),
    }
    keep, notes = row != header, []
    for reason, rows in reasons.items():
        if number := int((keep & rows).sum()):
            notes.append(f"Left out {counted(number, 'row')} {reason}.")
        keep &= ~rows
    return keep, notes


def _unique(names: list[str]) -> list[str]:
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
