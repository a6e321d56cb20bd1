"""Choosing between two readings of a column: 1.234 or 1,234, day first or month first."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

Readings = dict[str, np.ndarray]  # two styles, each with the values it gives


def proven_style(readings: Readings) -> str:
    """The style that the cells themselves show, as 12,5 or 31/01/2024 do. Empty if none."""
    (one, fits_one), (other, fits_other) = ((s, pd.notna(v)) for s, v in readings.items())
    only_one, only_other = (fits_one & ~fits_other).sum(), (fits_other & ~fits_one).sum()
    if only_one > 4 * only_other:
        return one
    return other if only_other > 4 * only_one else ""


def file_styles(columns: Iterable[Readings]) -> set[str]:
    """Every style that some column of the file proves."""
    return {proven_style(readings) for readings in columns} - {""}


def agreed_style(readings: Readings, in_file: set[str]) -> str:
    """The one of this column's two styles that the file uses. Empty if neither or both."""
    styles = in_file & readings.keys()
    return styles.pop() if len(styles) == 1 else ""


def disputed(readings: Readings) -> np.ndarray:
    """Which cells can be read both ways, with different results."""
    one, other = readings.values()
    return pd.notna(one) & pd.notna(other) & (one != other)


def in_style(readings: Readings, style: str = "") -> np.ndarray:
    """The values in `style`. A cell that only the other style can read is read that way."""
    one, other = sorted(readings, key=lambda name: name != style)
    return np.where(pd.notna(readings[one]), readings[one], readings[other])
