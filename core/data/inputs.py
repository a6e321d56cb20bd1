"""Turns a table into the numbers that the network takes, given what was fitted in training."""

from typing import Any

import numpy as np
import pandas as pd


def numbers(cells: pd.Series, part: str) -> np.ndarray:
    """One numeric view of a column, with NaN where a cell is empty."""
    if part == "missing":
        return cells.isna().to_numpy(float)
    if part == "value":
        return cells.to_numpy(float, na_value=np.nan)
    dates = pd.to_datetime(cells)
    if part == "days":
        days = (dates - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
        return days.to_numpy(float, na_value=np.nan)
    unit, wave = part.split()  # a place in a cycle, such as "month sin"
    turns = getattr(dates.dt, unit) / {"month": 12, "day_of_week": 7, "hour": 24}[unit]
    return getattr(np, wave)(2 * np.pi * turns.to_numpy(float, na_value=np.nan))


def prepare(table: pd.DataFrame, inputs: list[dict[str, Any]]) -> np.ndarray:
    """The array [rows, inputs] for `table`, whose columns may come in any order."""
    x = np.empty((len(table), len(inputs)), np.float32)
    for number, spec in enumerate(inputs):
        cells = table[spec["column"]]
        if "category" in spec:  # one-hot; a category never seen is 0 throughout
            x[:, number] = (cells == spec["category"]).to_numpy(bool, na_value=False)
            continue
        values = numbers(cells, spec["part"])
        values = np.where(np.isfinite(values), values, spec["fill"])
        if "knots" in spec:
            x[:, number] = np.interp(values, spec["knots"], spec["levels"])
        else:
            x[:, number] = np.clip((values - spec["centre"]) / spec["spread"], -1e30, 1e30)
    return x
