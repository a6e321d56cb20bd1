"""What is kept of a visitor's files: a table with their choices, and answers for new rows."""

import uuid
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data import tables
from core.data.predictions import predict_rows
from core.data.sources import Source
from core.data.tabular import Problem, narrowed
from core.data.targets import is_yes_or_no
from core.errors import Refusal
from core.records import Network
from core.runs import questions, turns
from core.runs.lab import Lab
from core.runs.packed import Packed
from core.runs.run import Run
from core.runs.session import Session
from core.runs.uploads import held

PREVIEW_ROWS = 200
CELL_BYTES = 20  # of a cell's text and value, while a table is understood
STRING_BYTES = 60  # of a Python string, beyond its characters


class Uploaded:
    """Its cells are needed only when a choice changes, so they are held packed."""

    def __init__(self, name: str, sheet: tables.Sheet) -> None:
        self.name, self.id, self.rows = name, uuid.uuid4().hex, len(sheet.cells)
        self.notes, self._separator, self._text = sheet.notes, sheet.separator, Packed(sheet.cells)
        self.corrections: dict[str, str] = {}
        self.ticks: dict[str, bool] = {}  # columns put in or left out by hand
        self.target, self.edits = "", 0
        self._understand(sheet, {})

    @classmethod
    def read(cls, content: bytes, name: str) -> "Uploaded":
        return cls(name, tables.read_sheet(content, name))

    @property
    def nbytes(self) -> int:
        labels = sum(STRING_BYTES + len(it) for column in self.columns for it in column.categories)
        return self._text.nbytes + self.values.nbytes + labels

    def hold(self, visitor: str) -> None:
        held.put(visitor, "table", self, self.nbytes)

    def uses(self, column: tables.Column) -> bool:
        return column.kind != "identifier" and self.ticks.get(column.name, True)

    def correct(self, visitor: str, name: str, reading: str) -> None:
        with turns.shared.turn(visitor, CELL_BYTES * self.rows * len(self.columns)):
            self._understand(
                tables.Sheet(self._text.unpack(), self.notes, self._separator),
                self.corrections | {name: reading},
            )
        self.edits += 1
        if held.get(visitor, "table") is self:
            self.hold(visitor)  # at its new size

    def offer(self, session: Session) -> Source:
        """Make the chosen columns available for training."""
        used = [c for c in self.columns if self.uses(c) or c.name == self.target]
        if unclear := [column.name for column in used if column.question]:
            raise Refusal(f"“{unclear[0]}” can be read in two ways. Choose one above to go on.")
        target, features = self.target, [c.name for c in used if c.name != self.target]

        def problem() -> Problem:
            with turns.preparing.turn(session.visitor, 8 * self.rows * len(used)):
                columns = {name: narrowed(self.values.column(name)) for name in features}
                frame = pd.DataFrame(columns | {target: self.values.column(target)}, copy=False)
                return replace(Problem.of(frame, target, features), columns=(*used,))

        return session.offer_table(
            f"{target} in {self.name}"[:80],
            repr([self.id, target, [(column.name, column.reading) for column in used]]),
            problem,
        )

    def _understand(self, sheet: tables.Sheet, corrections: dict[str, str]) -> None:
        table = tables.understand(sheet, corrections)
        self.corrections, self.columns = corrections, table.columns
        self.values = Packed(table.frame)
        self.yes_or_no = {name for name, values in table.frame.items() if is_yes_or_no(values)}
        self.examples = {  # the first cells: as in the file, and as understood
            name: [" | ".join(map(str, it[name].head(3)))[:60] for it in (sheet.cells, table.frame)]
            for name in sheet.cells
        }


class Answered(NamedTuple):
    id: str
    network: str  # the key of the one that answered
    rows: int
    notes: list[str]
    preview: pd.DataFrame  # the first rows, answers first
    csv: bytes

    @property
    def nbytes(self) -> int:
        return len(self.csv) + int(self.preview.memory_usage(deep=True).sum())


def answer_rows(lab: Lab, run: Run, network: Network, content: bytes, name: str) -> Answered:
    session = lab.session(run.visitor)
    table = session.problem(run.source)
    predicted = predict_rows(
        tables.read_sheet(content, name),
        [column for column in table.columns if column.name != table.target],
        table.target,
        session.prepared(run.source, run.recipe),
        questions.predictor(lab, network),
    )
    rows, columns = predicted.rows.shape
    # `take` copies, where a slice would keep all the other rows alive.
    first = predicted.rows.take(np.arange(min(rows, PREVIEW_ROWS)))
    preview = first.iloc[:, np.roll(range(columns), 1 + run.classify)]
    return Answered(uuid.uuid4().hex, network.key, rows, predicted.notes, preview, predicted.csv())


def predictions_csv(visitor: str, id: str) -> bytes:
    """Looked up on a click, since a download button would keep the file beyond its budget."""
    if (answered := held.get(visitor, "predicted")) and answered.id == id:
        return answered.csv
    raise Refusal("These predictions have expired, or were replaced in another tab.")
