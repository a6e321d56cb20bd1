"""Answers for new rows of a visitor's table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.inputs import prepare
from core.data.tables import Column, Sheet, read_like
from core.data.tabular import Prepared

BLOCK_ROWS = 20_000


class Predicted(NamedTuple):
    rows: pd.DataFrame  # the file's own cells, then the answers
    notes: list[str]


def predict_rows(
    sheet: Sheet,
    features: list[Column],
    target: str,
    prepared: Prepared,
    predict: Callable[[np.ndarray], np.ndarray],
) -> Predicted:
    table, data = read_like(sheet, features), prepared.data
    blocks = (table.iloc[at : at + BLOCK_ROWS] for at in range(0, len(table), BLOCK_ROWS))
    answers = np.concatenate([predict(prepare(block, prepared.inputs)) for block in blocks])
    if data.classes:
        added = {
            f"predicted {target}": np.array(data.classes)[answers.argmax(axis=1)],
            "probability": answers.max(axis=1).astype(float).round(4),
        }
    else:  # seven digits are all that float32 has
        decimals = 6 - int(np.floor(np.log10(data.target_scale)))
        added = {f"predicted {target}": data.in_units(answers).round(decimals)}

    rows = sheet.cells.copy()
    for name, values in added.items():
        while name in rows:
            name += " (new)"
        rows[name] = values

    notes = list(sheet.notes)
    for column in features:
        cells = table[column.name]
        if empty := int(cells.isna().sum()):
            notes.append(f"“{column.name}” is empty or unreadable in {empty:,} of the rows.")
        known = [spec.get("category") for spec in prepared.inputs if spec["column"] == column.name]
        if column.kind == "category" and (new := int((cells.notna() & ~cells.isin(known)).sum())):
            notes.append(f"“{column.name}” has an unfamiliar category in {new:,} of the rows.")
    return Predicted(rows, notes)
