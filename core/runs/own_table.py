"""What is kept of a visitor's files: a table with their choices, and answers for new rows."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.data import tables, targets
from core.data.predictions import predict_rows
from core.data.sources import Source
from core.data.tables import Correction, Layout
from core.data.tables.layout import Grid
from core.data.tabular import Problem, narrowed
from core.errors import Refusal
from core.records import Network
from core.runs import questions, turns
from core.runs.lab import Lab
from core.runs.packed import Packed, PackedFile
from core.runs.run import Run
from core.runs.session import Session
from core.runs.uploads import held, working_bytes

PREVIEW_ROWS = 200
CELL_BYTES = 20  # of a cell's text and value, while a table is understood
STRING_BYTES = 60  # of a Python string, beyond its characters


def take_table(visitor: str, content: bytes, name: str, chosen: Layout | None = None) -> None:
    """Hold a file as the visitor's table, or else beside it if another guess might read it."""
    forget_refused(visitor)
    try:
        Uploaded(content, name, chosen).hold(visitor)
    except tables.TableError as error:
        if not error.grid:
            raise
        file, work = PackedFile(content), working_bytes(content)
        refused = Refused(name, str(error), error.grid, chosen or Layout(), file, work)
        held.put(visitor, "refused", refused, refused.file.nbytes + _preview_bytes(error.grid))


def forget_refused(visitor: str) -> None:
    held.drop(lambda owner, key, _: (owner, key) == (visitor, "refused"))


def _changed(chosen: Layout, changes: dict[str, Any]) -> Layout:
    """What depends on a change is guessed afresh."""
    changed = replace(chosen, **changes)
    if changes.keys() & {"member", "sheet"}:
        return Layout(member=changed.member, sheet=changes.get("sheet"))
    return replace(changed, stacked=None) if "header" in changes else changed


def _preview_bytes(grid: Grid) -> int:
    texts = [*grid.members, *(cell for row in grid.preview for cell in row)]
    return sum(STRING_BYTES + len(text) for text in texts)


class Refused(NamedTuple):
    """A file that cannot be read in one layout."""

    name: str
    message: str
    grid: Grid
    chosen: Layout
    file: PackedFile
    working_bytes: int

    def read_again(self, visitor: str, **changes: Any) -> None:
        with turns.shared.turn(visitor, self.working_bytes):
            take_table(visitor, self.file.unpack(), self.name, _changed(self.chosen, changes))


class Uploaded:
    """A file read in one layout. Its cells are seldom needed, so they are held packed."""

    def __init__(self, content: bytes, name: str, chosen: Layout | None = None) -> None:
        sheet = tables.read_sheet(content, name, chosen)
        self.name, self.id, self.rows = name, uuid.uuid4().hex, len(sheet.cells)
        self._file, self._working_bytes = PackedFile(content), working_bytes(content)
        self._text, self.chosen = Packed(sheet.cells), chosen or Layout()
        self.sheet = replace(sheet, cells=pd.DataFrame())
        self.ticks: dict[str, bool] = {}  # columns put in or left out by hand
        self.as_classes: dict[str, bool] = {}  # for targets of a few whole numbers
        self.wanted_target, self.edits = "", 0
        self.wanted_clock: str | None = None
        self._understand(sheet, {})

    @property
    def nbytes(self) -> int:
        labels = [label for column in self.columns for label in column.categories]
        packed = self._file.nbytes + self._text.nbytes + self.values.nbytes
        return (
            packed + _preview_bytes(self.sheet.grid) + sum(STRING_BYTES + len(it) for it in labels)
        )

    def hold(self, visitor: str) -> None:
        held.put(visitor, "table", self, self.nbytes)

    def read_again(self, visitor: str, **changes: Any) -> None:
        """Hold the file in another layout instead. Choices are kept, by column name."""
        with turns.shared.turn(visitor, self._working_bytes):
            other = Uploaded(self._file.unpack(), self.name, _changed(self.chosen, changes))
        other.ticks, other.as_classes = self.ticks, self.as_classes
        other.wanted_target, other.wanted_clock = self.wanted_target, self.wanted_clock
        if self.corrections:
            other.correct_all(visitor, self.corrections)
        other.hold(visitor)

    def correct(self, visitor: str, name: str, **changes: Any) -> None:
        """`changes` are fields of `Correction`."""
        self.correct_all(visitor, {name: replace(self.said(name), **changes)})

    def answer_suspicion(self, visitor: str, code: str, missing: bool) -> None:
        """Say whether a number such as -999 is a marker, wherever it is suspected."""
        self.correct_all(
            visitor,
            {
                it.name: replace(self.said(it.name), markers=(*it.markers, *[code] * missing))
                for it in self.columns
                if it.suspect == code
            },
        )

    def correct_all(self, visitor: str, corrections: Mapping[str, Correction]) -> None:
        with turns.shared.turn(visitor, CELL_BYTES * self.rows * len(self.columns)):
            sheet = replace(self.sheet, cells=self._text.unpack())
            self._understand(sheet, {**self.corrections, **corrections})
        self.edits += 1
        if held.get(visitor, "table") is self:
            self.hold(visitor)  # at its new size

    def said(self, name: str) -> Correction:
        return self.corrections.get(name, Correction())

    def uses(self, column: tables.Column) -> bool:
        ticked = column.kind != "identifier" and self.ticks.get(column.name, True)
        return ticked or column.name == self.target

    @property
    def target(self) -> str:
        """The visitor's choice, or else the likeliest. Empty if no column will do."""
        return self.wanted_target if self.wanted_target in self.targets else self._likely_target

    @property
    def numbered_classes(self) -> bool | None:
        """Whether the target's numbers name classes. None unless they are few and whole."""
        if not targets.may_be_classes(values := self.values.column(self.target)):
            return None
        return self.as_classes.get(self.target, targets.likely_classes(self.target, values))

    @property
    def clock(self) -> str:
        """The column whose latest rows are kept for testing. Empty for a random split."""
        if self.wanted_clock is not None and self.wanted_clock in ("", *self.clocks):
            return self.wanted_clock
        ordered = (name for name, in_order in self.clocks.items() if in_order)
        return next((name for name in ordered if name != self.target), "")

    def offer(self, session: Session) -> Source:
        """Make the chosen columns available for training."""
        if not self.target:
            raise Refusal("No column holds numbers or categories to predict. Correct one above.")
        used = [column for column in self.columns if self.uses(column)]
        if unclear := [column.name for column in used if column.question]:
            raise Refusal(f"“{unclear[0]}” can be read in two ways. Choose one above to go on.")
        target, features = self.target, [c.name for c in used if c.name != self.target]
        classes, clock = self.numbered_classes, self.clock

        def problem() -> Problem:
            with turns.preparing.turn(session.visitor, 8 * self.rows * len(used)):
                columns = {name: narrowed(self.values.column(name)) for name in features}
                y = self.values.column(target)
                y = y.map("{:z.0f}".format, "ignore").astype("category") if classes else y
                frame = pd.DataFrame(columns | {target: y}, copy=False)
                times = self.values.column(clock) if clock else None
                return replace(
                    Problem.of(frame, target, features, times),
                    columns=tuple(used),
                    layout=self.sheet.layout,
                    names=tuple(self.examples),
                )

        read = [(c.name, c.reading, c.markers, c.merged, c.last_year) for c in used]
        order = clock and (clock, self.said(clock))
        title = f"{target} in {self.name}"[:80] + ", tested on the latest fifth" * bool(clock)
        return session.offer_table(title, repr([self.id, target, classes, order, read]), problem)

    def _understand(self, sheet: tables.Sheet, corrections: dict[str, Correction]) -> None:
        table = tables.understand(sheet, corrections)
        self.corrections, self.columns = corrections, table.columns
        self.values = Packed(table.frame)
        self.targets = targets.possible_targets(table.columns)
        self._likely_target = targets.likely_target(table.columns, table.frame.__getitem__)
        self.clocks = targets.clocks(table.columns, table.frame.__getitem__)
        self.examples = {  # the first cells: as in the file, and as understood
            name: [_examples(it[name]) for it in (sheet.cells, table.frame)] for name in sheet.cells
        }


def _examples(column: pd.Series) -> str:
    return " | ".join(column.head(3).astype("str").fillna("missing"))[:60]


class Answered(NamedTuple):
    id: str
    table: str  # the id of the training table
    network: str  # the key of the one that answered
    rows: int
    notes: list[str]
    preview: pd.DataFrame  # the first rows, answers first
    csv: PackedFile

    @property
    def nbytes(self) -> int:
        return self.csv.nbytes + int(self.preview.memory_usage(deep=True).sum())


def answer_rows(lab: Lab, run: Run, network: Network, content: bytes) -> Answered:
    session = lab.session(run.visitor)
    predicted = predict_rows(
        content,
        session.problem(run.source),
        session.prepared(run.source, run.recipe),
        questions.predictor(lab, network),
    )
    rows, columns = predicted.rows.shape
    # `take` copies, where a slice would keep all the other rows alive.
    first = predicted.rows.take(np.arange(min(rows, PREVIEW_ROWS)))
    preview = first.iloc[:, np.roll(range(columns), 1 + run.classify)]
    table = run.source.table_id
    return Answered(
        uuid.uuid4().hex,
        table,
        network.key,
        rows,
        predicted.notes,
        preview,
        PackedFile(predicted.csv()),
    )


def predictions_csv(visitor: str, id: str) -> bytes:
    """Looked up on a click, since a download button would keep the file beyond its budget."""
    if (answered := held.get(visitor, "predicted")) and answered.id == id:
        return answered.csv.unpack()
    raise Refusal("These predictions have expired, or were replaced in another tab.")
