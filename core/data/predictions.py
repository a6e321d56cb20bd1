"""Answers for new rows of a visitor's table."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.inputs import prepare
from core.data.tables import Sheet, TableError, sheet_like, to_csv
from core.data.tables.new_rows import columns_like, writes_decimal_points
from core.data.tabular import Input, Prepared, Problem, familiar_range, narrowed

BLOCK_CELLS = 4_000_000  # inputs or answers at once


class Predicted(NamedTuple):
    rows: pd.DataFrame  # the file's own cells, then the answers
    notes: list[str]
    sheet: Sheet

    def csv(self) -> bytes:
        """With semicolons and decimal commas if the file had them, to open where it was made."""
        if self.sheet.layout.separator != ";":
            return to_csv(self.rows)
        return to_csv(self.rows, ";", "." if writes_decimal_points(self.sheet) else ",")


def predict_rows(
    content: bytes,
    problem: Problem,
    prepared: Prepared,
    predict: Callable[[np.ndarray], np.ndarray],
) -> Predicted:
    features = [column for column in problem.columns if column.name != problem.target]
    sheet = _renumbered(sheet_like(content, problem.layout, features), problem)
    columns, doubts, data = {}, [], prepared.data
    for name, cells, guess in columns_like(sheet, features):
        columns[name] = narrowed(pd.Series(cells, name=name))
        doubts += [f"In “{name}”: {guess}"] if guess else []
        doubts += _doubts(columns[name], problem.train[name], prepared.inputs)
    table = pd.DataFrame(columns, copy=False)

    size = max(1, BLOCK_CELLS // max(len(prepared.inputs), len(data.classes)))
    best, answers = np.empty(len(table), int), np.empty(len(table), np.float32)
    for at in range(0, len(table), size):
        block = slice(at, at + size)
        found = predict(prepare(table.iloc[block], prepared.inputs))
        found = found.reshape(len(found), -1)
        best[block], answers[block] = found.argmax(axis=1), found.max(axis=1)
    answer = f"predicted {problem.target}"
    if data.classes:
        added = {
            answer: pd.Categorical.from_codes(best, pd.Index(data.classes)),
            "probability": answers.astype(float).round(4),
        }
    else:
        added = {answer: _rounded(data.in_units(answers), data.target_scale)}

    rows = sheet.cells.copy(deep=False)
    for name, values in added.items():
        while name in rows:
            name += " (new)"
        rows[name] = values
    return Predicted(rows, [*sheet.notes, *doubts], sheet)


def _renumbered(sheet: Sheet, problem: Problem) -> Sheet:
    """Columns without names are told by their place, which moves if the target is left out."""
    if sheet.layout.header or problem.layout.header != 0:
        return sheet
    names = list(problem.names)
    if sheet.cells.columns[-1] == names[-1]:  # all are in their places, even if one is empty
        return sheet
    if len(sheet.cells.columns) == len(names) - 1:
        names.remove(problem.target)
    if len(sheet.cells.columns) != len(names):
        raise TableError(
            f"The file has no column names, so it needs the {len(names)} columns of the training "
            f"file in their order, or all but the target. It has {len(sheet.cells.columns)}."
        )
    return replace(sheet, cells=sheet.cells.set_axis(names, axis=1))


def _rounded(values: np.ndarray, scale: float) -> np.ndarray:
    """To the seven digits that float32 has: those of the target's scale, or of a smaller value."""
    sizes = np.fmin(np.abs(np.where(values == 0, scale, values)), scale)
    decimals = 6 - np.floor(np.log10(sizes)).astype(int)
    return np.array(list(map(round, values.tolist(), decimals.tolist())))


def _doubts(cells: pd.Series, seen: pd.Series, inputs: list[Input]) -> list[str]:
    """What in a column of new rows makes their answers less sure."""
    found = {"is empty or unreadable": cells.isna()}
    if isinstance(cells.dtype, pd.CategoricalDtype):
        known = [spec.get("category") for spec in inputs if spec["column"] == cells.name]
        found["has an unfamiliar category"] = cells.notna() & ~cells.isin(known)
    elif seen.notna().any():
        spelling = "%Y-%m-%d" if cells.dtype.kind == "M" else ",.7g"
        ends = f"{seen.min():{spelling}} to {seen.max():{spelling}}"
        values = cells if cells.dtype.kind == "M" else cells.astype(float)
        outside = cells.notna() & ~values.between(*familiar_range(seen))
        found[f"is outside the range seen in training ({ends})"] = outside
    return [
        f"“{cells.name}” {doubt} in {rows.sum():,} of the rows."
        for doubt, rows in found.items()
        if rows.any()
    ]
