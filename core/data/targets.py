"""Guessing which column of a table a visitor wants to predict."""

import re
from collections.abc import Sequence

import pandas as pd

from core.data.tables import Column

OUTCOME = re.compile(r"(?i)(\b|_)(target|label|class|outcome|price|value|y)$")


def possible_targets(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns if column.kind in ("number", "category")]


def likely_target(columns: Sequence[Column]) -> str:
    """The last column named like an outcome, or else the last one. There must be a possible one.

    Where several columns hold categories, they are taken for features and numbers are preferred.
    """
    possible = possible_targets(columns)
    numbers = [column.name for column in columns if column.kind == "number"]
    named = [name for name in possible if OUTCOME.search(name)]
    return (named or (possible if len(numbers) >= len(possible) - 1 else numbers) or possible)[-1]


def is_yes_or_no(values: pd.Series) -> bool:
    """Whether a column of numbers holds only 0 and 1, and so is better taken for two classes."""
    return values.dtype == float and bool(values.dropna().isin([0, 1]).all())
