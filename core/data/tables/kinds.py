"""Telling numbers, dates, categories and identifiers apart."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import NO_NUMBER, is_among, spread
from .dates import read_dates
from .numbers import read_numbers
from .styles import in_style

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|serial|phone)($|[\W_]))|[a-z](Id|ID)$"
    r"|(?i:^(#|no\.?|nr\.?|idx|index|row|row.?(names?|num|number|no)|unnamed: 0|__index.*)$)"
    r"|(?i:^(s|sl|sr|order|invoice|account|customer|record|case|ticket)\W* ?_?(no\.?|number)$)"
)
DATE_NAME = re.compile(r"(?i:(^|[\W_])(birth|start|end|sale|order)?dat(e|um))|[a-z]Date")
TIME_NAME = re.compile(r"(?i)year|month|week|day|hour|time|age|step|epoch|^[tx]$")


def guess_kind(name: str, cells: pa.Array, position: int) -> tuple[str, str]:
    """The kind of a column, and the reason if that is not plain to see."""
    sample = spread(cells)
    if not len(sample):
        return "identifier", "Left out: it has no values."
    telling = sample.filter(~is_among(sample, NO_NUMBER))
    numbers = in_style(read_numbers(telling).readings)
    is_number = pd.notna(numbers)
    could_be_dates = is_number.sum() < 0.8 * len(is_number) or DATE_NAME.search(name)
    if could_be_dates and pd.notna(in_style(read_dates(spread(sample, 100)))).mean() >= 0.8:
        return "date", ""
    if _mostly_numbers(telling, numbers):
        reason = _numbering(name, cells, numbers[is_number], position)
        return "identifier" if reason else "number", reason

    mixed = ""
    if is_number.any() and is_number.mean() >= 0.1:
        mixed = " It mixes numbers with text or with other units; choose Number to keep only those."
    filled, distinct = len(cells) - cells.null_count, pc.count_distinct(cells).as_py()
    if distinct > max(20, filled / 2) or distinct == filled >= 10:
        return "identifier", f"Left out: {distinct:,} of its {filled:,} values differ.{mixed}"
    return "category", mixed.strip()


def _mostly_numbers(cells: pa.Array, numbers: np.ndarray) -> bool:
    """Whether any text is a stray among numbers, rather than a level as in 1, 2, 3, "more"."""
    is_number = pd.notna(numbers)
    if not is_number.any():
        return False
    strays = cells.filter(~is_number)
    levels, words = len(np.unique(numbers[is_number])), Counter(strays.to_pylist())
    if levels <= 10:
        slips = is_number.mean() >= 0.9 and max(words.values(), default=0) < 3
        return bool(slips or (len(strays) == 1 and levels > 1))
    return bool(is_number.mean() >= 0.8 or len(words) <= 3)


def _numbering(name: str, cells: pa.Array, sample: np.ndarray, position: int) -> str:
    """Why a column of numbers only labels its rows. Empty if it measures something."""
    if (sample % 1).any() or len(np.unique(sample)) <= max(2, len(sample) / 2):
        return ""
    if ID_NAME.search(name):
        return "Left out: its name and its values mark it as an identifier."
    if position == 0 and len(cells) >= 20 and not TIME_NAME.search(name):
        numbers = in_style(read_numbers(cells).readings)
        if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            return "Left out: it numbers the rows."
    return ""
