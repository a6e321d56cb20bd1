"""Where the table sits in a file: its header, and the rows around it that are not data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import MISSING, NO_NUMBER, is_among, matches, without
from .numbers import read_numbers
from .styles import in_style, proven_style

EDGE_ROWS = 100  # how many rows at the top and bottom are looked at
PREVIEW_ROWS = 30
VALUE = r"^([A-Z]{3} |[A-Z]{1,2}\$)?[^\pL\pN#_]{0,3}\pN\PL*([eET][-+\d:.Z]+|\pL[\pL/.]{0,7}\pN?)?$"
SUMMARY = (
    r"(?i)(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|median|count)\b(\D{0,20})"
)
QUOTES = {"double": '"', "multiline": '"', "single": "'", "none": ""}
BLANK, WORD, LETTERED, PLAIN = range(4)  # a cell like NA, red, 5 kg or 5


@dataclass(frozen=True)
class Layout:
    """How a file is read. What is None is guessed, or does not apply."""

    format: str = "text"  # or "workbook", "ARFF", "Parquet": the content decides
    member: str | None = None  # of a zip
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # " " for runs of spaces, "fixed" for fixed widths
    header: int | None = None  # the row of column names, counted from 1; 0 for none
    stacked: int | None = None  # further rows below it that are not data
    every_row: bool = False  # keep what looks like totals and notes
    quotes: str = "double"  # a key of QUOTES


@dataclass
class Grid:
    """All cells of a file. It is filled in step by step, so a refusal keeps the guesses so far."""

    layout: Layout
    columns: list[pa.Array] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    preview: Sequence[Sequence[str]] = ()  # the first lines, or rows of cells
    too_long: Sequence[int] = ()  # rows with more cells than there are columns
    members: Sequence[str] = ()
    sheets: Sequence[str] = ()
    nominal: Sequence[str] = ()  # columns that the file itself declares to be categories

    def settle(self, **guesses: Any) -> None:
        self.layout = replace(self.layout, **guesses)


def find_header(columns: list[pa.Array], filled: np.ndarray) -> tuple[int, bool]:
    """The table's first row, and whether it holds names. `filled` counts each row's cells."""
    usual = np.quantile(filled[filled > 0][:EDGE_ROWS], 0.75, method="higher")
    start = int(np.argmax(filled > usual / 2))
    if start and filled[start - 1] == 1 and usual == 2 and not columns[0][start - 1].as_py():
        start -= 1  # one name, beside an unnamed column of row labels
    (grid, kinds), filled, top = _rows(columns, start), filled[start:], 0
    # Export details and group names can be nearly as wide as the header that follows them.
    for row in range(1, min(20, len(grid) - 1)):
        numeric = _numeric(kinds[row + 1 :])
        names = numeric.any() and (kinds[row, numeric] == WORD).all() and kinds[row].max() == WORD
        fuller = len(set(grid[row]) - {""}) > len(set(grid[top]) - {""})
        set_apart = not filled[row - 1] and filled[row] >= filled[top]
        if names and (fuller or set_apart) and (grid[row] != grid[top]).any():
            top = row
        elif (kinds[row] > WORD).sum() > 1:
            break
    return start + top, _holds_names(grid[top:], kinds[top:])


def _holds_names(grid: np.ndarray, kinds: np.ndarray) -> bool:
    """Whether the first row is unlike the rows below it."""
    first, below, recurs = kinds[0], kinds[1:], _recurs(grid, 0)
    numeric = _numeric(below) & (first != BLANK)
    usual = np.where((below == PLAIN).sum(0) > (below == LETTERED).sum(0), PLAIN, LETTERED)
    if (numeric & (usual == PLAIN) & (first == WORD) & ~recurs).any():
        return True
    if (numeric & (first >= usual)).any():
        return _numbered(grid[0, first > WORD]) and not _numbered(grid[1, first > WORD])
    few = np.array([len(set(cells)) <= len(cells) / 2 for cells in grid.T])  # unlike free text
    return bool(numeric.any() or recurs.sum() <= (recurs | few).sum() / 2)


def count_stacked(columns: list[pa.Array], start: int) -> int:
    """How many rows from `start` on belong to the header: they have words where numbers go."""
    (grid, kinds), count = _rows(columns, start), 0
    for row in range(min(5, len(grid) - 1)):
        words, numeric = kinds[row] == WORD, _numeric(kinds[row + 1 :])
        is_record = (words & ~numeric & _recurs(grid, row)).any() or kinds[row].max() > WORD
        if is_record or (words.any() and not (words & numeric).any()):
            break
        count = row + 1 if any(grid[row]) else count
    return count


def count_titles(columns: list[pa.Array], top: int) -> int:
    """How many rows come before data without names. Numbers with gaps at `top` are data."""
    start = max(0, top - EDGE_ROWS)
    titles = np.flatnonzero((_rows(columns, start)[1][: top - start] == WORD).any(axis=1))
    return start + int(titles.max(initial=-1)) + 1


def find_end(columns: list[pa.Array], start: int) -> int:
    """The row after the last row of data, where totals and footnotes begin."""
    offset = max(start, len(columns[0]) - EDGE_ROWS)
    grid, kinds = _rows(columns, offset)
    filled, numeric, end = (grid != "").sum(axis=1), _numeric(kinds), len(grid)
    for row in range(len(grid) - 1, 0, -1):
        if filled[row]:
            column, words = int(np.argmax(grid[row] != "")), kinds[row] == WORD
            label = grid[row, column]
            is_new = words[column] and pc.index(columns[column], label).as_py() == offset + row
            total = kinds[row].max() > WORD and re.fullmatch(SUMMARY, label)
            is_total = total and (not total[1].strip(" :") or filled[row] < filled.max())
            sparse = filled[row] <= min(2, filled.max() / 2)
            marks = r"[:*`]" if (numeric & (kinds[row] > WORD)).any() else r"[:*`]|( .*){3}"
            prose = numeric[column] or not filled[row - 1] or re.search(marks, label)
            dated = any(re.match(r"\d+([/-])\d+\1\d\d", cell) for cell in grid[row])
            is_record = (words & _recurs(grid, row)).any()  # it shares a category
            if is_record or not (is_new and ((is_total and not dated) or (sparse and prose))):
                break
        end = row
    return offset + end


def ends_in_sums(columns: list[pa.Array]) -> bool:
    """Whether each number in the last row is the sum of those above it, as AutoSum leaves."""
    summed = False
    for column in columns:
        if np.isfinite(in_style(read_numbers(without(column[-1:])).readings)[0]):
            readings = read_numbers(without(column)).readings
            numbers = np.nan_to_num(in_style(readings, proven_style(readings)))
            if not np.isclose(numbers[-1], numbers[:-1].sum(), rtol=1e-4, atol=0):
                return False
            summed |= bool(np.count_nonzero(numbers) > 5)
    return summed


def _rows(columns: list[pa.Array], start: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows from `start` on, and the kind of each of their cells."""
    grid = np.array([column.slice(start, EDGE_ROWS).to_pylist() for column in columns], object).T
    cells = pa.array(grid.ravel(), pa.large_string())
    kinds = np.where(matches(cells, VALUE), PLAIN - matches(cells, r"[^\PLeETZ]"), WORD)
    return grid, np.where(is_among(cells, MISSING + NO_NUMBER), BLANK, kinds).reshape(grid.shape)


def _numeric(kinds: np.ndarray) -> np.ndarray:
    return (kinds > WORD).sum(axis=0) > (kinds == WORD).sum(axis=0)


def _recurs(grid: np.ndarray, row: int) -> np.ndarray:
    """Which of a row's cells come up again in their column, other than in a copy of the row."""
    same = grid == grid[row]
    return same[~same.all(axis=1)].any(axis=0) & (grid[row] != "")


def _numbered(cells: np.ndarray) -> bool:
    """Whether these numbers could be names: 0, 1, 2 or 2010, 2020."""
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", cell) for cell in cells):
        return False
    steps = np.diff(numbers := cells.astype(int))
    years = numbers.min() >= 1800 and numbers.max() <= 2100
    even = (steps == steps[0]).all() and len(numbers) >= (3 if numbers[0] == 0 else 5)
    return bool((steps > 0).all() and (years or even))
