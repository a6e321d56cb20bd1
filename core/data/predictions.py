"""Answers for new rows of a visitor's table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.inputs import prepare
from core.data.tables import Column, Sheet, columns_like, to_csv, writes_decimal_points
from core.data.tabular import Input, Prepared, narrowed

BLOCK_CELLS = 4_000_000  # inputs or answers at once


class Predicted(NamedTuple):
    rows: pd.DataFrame  # the file's own cells, then the answers
    notes: list[str]
    sheet: Sheet

    def csv(self) -> bytes:
        """With semicolons and decimal commas if the file had them, to open where it was made."""
        if self.sheet.separator != ";":
            return to_csv(self.rows)
        return to_csv(self.rows, ";", "." if writes_decimal_points(self.sheet) else ",")


def predict_rows(
    sheet: Sheet,
    features: list[Column],
    target: str,
    prepared: Prepared,
    predict: Callable[[np.ndarray], np.ndarray],
) -> Predicted:
    columns = {name: narrowed(pd.Series(cells)) for name, cells in columns_like(sheet, features)}
    table, data = pd.DataFrame(columns, copy=False), prepared.data
    size = max(1, BLOCK_CELLS // max(len(prepared.inputs), len(data.classes)))
    best, answers = np.empty(len(table), int), np.empty(len(table), np.float32)
    for at in range(0, len(table), size):
        block = slice(at, at + size)
        found = predict(prepare(table.iloc[block], prepared.inputs))
        found = found.reshape(len(found), -1)
        best[block], answers[block] = found.argmax(axis=1), found.max(axis=1)
    if data.classes:
        added = {
            f"predicted {target}": pd.Categorical.from_codes(best, pd.Index(data.classes)),
            "probability": answers.astype(float).round(4),
        }
    else:
        added = {f"predicted {target}": _rounded(data.in_units(answers), data.target_scale)}

    rows = sheet.cells.copy(deep=False)
    for name, values in added.items():
        while name in rows:
            name += " (new)"
        rows[name] = values

    doubts = [note for c in features for note in _doubts(c, table[c.name], prepared.inputs)]
    return Predicted(rows, [*sheet.notes, *doubts], sheet)


def _rounded(values: np.ndarray, scale: float) -> np.ndarray:
    """To the seven digits that float32 has: those of the target's scale, or of a smaller value."""
    sizes = np.fmin(np.abs(np.where(values == 0, scale, values)), scale)
    decimals = 6 - np.floor(np.log10(sizes)).astype(int)
    return np.array(list(map(round, values.tolist(), decimals.tolist())))


def _doubts(column: Column, cells: pd.Series, inputs: list[Input]) -> list[str]:
    """What in a column of new rows makes their answers less sure."""
    found = {"is empty or unreadable": cells.isna()}
    if column.kind == "category":
        known = [spec.get("category") for spec in inputs if spec["column"] == column.name]
        found["has an unfamiliar category"] = cells.notna() & ~cells.isin(known)
    elif column.kind == "number":
        span = column.largest - column.smallest
        near = cells.astype(float).abs().between(column.smallest - span, column.largest + span)
        found["is far from any value seen in training"] = cells.notna() & ~near
    return [
        f"“{column.name}” {doubt} in {rows.sum():,} of the rows."
        for doubt, rows in found.items()
        if rows.any()
    ]
