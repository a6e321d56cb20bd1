"""Where the table sits in a grid of cells: its header, and the rows around it that are not data."""

import re

import numpy as np
import pyarrow as pa

from .cells import MISSING, NO_NUMBER, is_among, matches, without_markers
from .numbers import read_numbers
from .styles import in_style, proven_style

EDGE_ROWS = 100  # how far from the top and bottom titles and notes are looked for
VALUE = r"^([A-Z]{3} |[A-Z]{1,2}\$)?[^\pL\pN#_]{0,3}\pN\PL*([eET][-+\d:.Z]+|\pL[\pL/.]{0,7}\pN?)?$"
SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|median|count)\b[^\d]{0,20}",
    re.IGNORECASE,
)


def find_header(columns: list[pa.Array]) -> tuple[int | None, int]:
    """The row of column names, if there is one, and the first row of data."""
    grid = _grid(columns, 0, EDGE_ROWS)
    filled = (grid != "").sum(axis=1)
    if not filled.any():
        return None, 0
    values, words = _values_and_words(grid)
    usual = np.quantile(filled[filled > 0], 0.75, method="higher")
    top = int(np.argmax(filled > usual / 2))
    if top and filled[top - 1] == 1 and usual == 2 and grid[top - 1, 0] == "":
        top -= 1  # one name, beside an unnamed column of row labels

    def numeric_below(row: int) -> np.ndarray:
        return values[row + 1 :].sum(axis=0) > words[row + 1 :].sum(axis=0)

    # Export details and group names can be nearly as wide as the header that follows them.
    for row in range(top + 1, min(top + 20, len(grid) - 1)):
        numeric = numeric_below(row)
        names = numeric.any() and words[row, numeric].all() and not values[row].any()
        fuller = len(set(grid[row]) - {""}) > len(set(grid[top]) - {""})
        set_apart = not filled[row - 1] and filled[row] >= filled[top]
        if names and (fuller or set_apart) and (grid[row] != grid[top]).any():
            top = row
        elif values[row].sum() > 1:
            break

    numeric = numeric_below(top)
    like_data = values[top, numeric].any() and not words[top, numeric].any()
    if like_data and not _are_numbered_names(grid[top:, values[top]]):
        return None, top
    below = top + 1
    numeric = numeric_below(below)
    units = numeric.any() and not values[below].any() and (grid[below, numeric] != "").mean() >= 0.5
    units = units and (words[below, numeric].any() or not words[below].any())
    return top, below + int(units and not _is_record(grid[below:], 0, words[below], numeric))


def find_end(columns: list[pa.Array], start: int) -> int:
    """The row after the last row of data, where totals and footnotes begin."""
    offset = max(start, len(columns[0]) - EDGE_ROWS)
    grid = _grid(columns, offset, EDGE_ROWS)
    filled = (grid != "").sum(axis=1)
    values, words = _values_and_words(grid)
    numeric = values.sum(axis=0) > words.sum(axis=0)
    end = len(grid)
    for row in range(len(grid) - 1, 0, -1):
        if filled[row]:
            column = int(np.argmax(grid[row] != ""))
            label = grid[row, column]
            is_new = words[row, column] and label not in grid[:row, column]
            sparse = filled[row] <= min(2, filled.max() / 2)
            prose = numeric[column] or not filled[row - 1] or re.search(r"[:*`]|( .*){3}", label)
            is_total = SUMMARY.fullmatch(label) and values[row].any()
            is_note = sparse and prose and not _is_record(grid, row, words[row], numeric)
            if not (is_new and (is_total or is_note)):
                break
        end = row
    return offset + end


def ends_in_sums(columns: list[pa.Array]) -> bool:
    """Whether each number in the last row is the sum of those above it, as AutoSum leaves."""
    summed = False
    for column in columns:
        if matches(column[-1:], VALUE)[0]:
            readings = read_numbers(without_markers(column)).readings
            numbers = np.nan_to_num(in_style(readings, proven_style(readings)))
            if not np.isclose(numbers[-1], numbers[:-1].sum(), rtol=1e-4, atol=0):
                return False
            summed |= bool(np.count_nonzero(numbers) > 5)
    return summed


def _is_record(grid: np.ndarray, row: int, words: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether a row without numbers is still data: it says "unknown", or shares a category."""
    shared = (grid == grid[row]).sum(axis=0) > 1
    instead_of_numbers = {cell.lower() for cell in grid[row, words & numeric]}
    if instead_of_numbers:
        return instead_of_numbers <= set(NO_NUMBER)
    return bool((shared & words).any())


def _grid(columns: list[pa.Array], start: int, size: int) -> np.ndarray:
    return np.array([column.slice(start, size).to_pylist() for column in columns], object).T


def _values_and_words(grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which cells look like a number or date, and which hold other text."""
    cells = pa.array(grid.ravel(), pa.large_string())
    values = matches(cells, VALUE)
    words = ~values & ~is_among(cells, MISSING)
    return values.reshape(grid.shape), words.reshape(grid.shape)


def _are_numbered_names(grid: np.ndarray) -> bool:
    """Whether the first row's numbers are names: 0, 1, 2 or 2010, 2020 or 30d, 60d."""
    cells = grid[0]
    lettered = [[bool(re.search("[a-df-z]", cell, re.I)) for cell in row] for row in grid[:2]]
    if len(grid) > 1 and all(lettered[0]) and not any(lettered[1]):
        return True
    if len(cells) < 2 or not all(re.fullmatch(r"\d{1,4}", cell) for cell in cells):
        return False
    numbers = cells.astype(int)
    steps = np.diff(numbers)
    years = numbers[0] >= 1900 and numbers[-1] <= 2100
    even = (steps == steps[0]).all() and len(numbers) >= (3 if numbers[0] == 0 else 5)
    return bool((steps > 0).all() and (years or even))
