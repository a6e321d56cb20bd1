"""Runs, sweeps, tables and corrected copies in SQLite. Every query names their visitor."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from core.digits.tuning import Copy
from core.errors import Refusal
from core.records import History
from core.runs import copy_format, formats, schema, state
from core.runs.run import Run
from core.runs.sweeps import Sweep

log = logging.getLogger(__name__)

LOCK_SECONDS = 10  # how long to wait for a server that is shutting down
KEEP_DAYS = 30  # after a visitor's last visit
KEEP_PINNED_DAYS = 365
DAY = 86_400
COPY = "corrected network"
DAMAGE = (sqlite3.Error, OSError)
# Text is fetched as bytes, so that a damaged row fails alone, when it is decoded.
SUMMARY = "id, visitor, sweep, pinned, CAST(summary AS BLOB), ifnull(step, 0)"
ARRAYS = """ifnull(checkpoints.arrays, (
    SELECT shared.arrays FROM shared JOIN sharers ON shared.id = sharers.checkpoint
    WHERE sharers.run = runs.id))"""
RUNS = "runs LEFT JOIN progress ON progress.run = id"

Statement = tuple[str, tuple[object, ...]]


class StoreError(Refusal):
    """The disk is full or read-only, or the file is damaged."""


class Usage(NamedTuple):
    runs: int
    bytes: int


class Unreadable(NamedTuple):
    """A stored record that can only be deleted."""

    id: str
    what: str  # "run", "sweep" or "corrected network"
    cause: str


class Store:
    def __init__(self, path: Path | None) -> None:
        """Take the store at `path` for this server alone. With None it is a temporary one."""
        self._lock = threading.RLock()
        self._unreadable: dict[tuple[str, str], Unreadable] = {}  # by visitor and id
        try:
            with ExitStack() as held:
                if path:
                    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                    # The system lets go of this lock when its process dies.
                    lock = filelock.FileLock(path.with_suffix(".lock"), thread_local=False)
                    held.enter_context(lock.acquire(LOCK_SECONDS))
                self._db = sqlite3.connect(path or "", check_same_thread=False)
                held.callback(self._db.close)
                schema.bring_up_to_date(self._db)
                self._held = held.pop_all()
        except filelock.Timeout as error:
            log.error("Another server is using the store at %s", path)
            raise Refusal(
                "Another server is using this server's store of runs. Stop that one, or give this "
                "one its own MLP_PLAYGROUND_HOME."
            ) from error
        except DAMAGE as error:
            log.error("Cannot use the store at %s: %s", path, error)
            raise StoreError("The server's store of runs cannot be opened.") from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                yield self._db
        except DAMAGE as error:
            log.error("The store failed: %r", error)
            name = getattr(error, "sqlite_errorname", "")
            cause = {"SQLITE_FULL": "is full", "SQLITE_READONLY": "is read-only"}.get(name)
            raise StoreError(f"The server's disk {cause or 'could not be used'}.") from error

    def _write(self, visitor: str, *statements: Statement) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO visitors (id, seen) VALUES (?, ?)", (visitor, time.time())
            )
            for statement in statements:
                db.execute(*statement)

    @contextmanager
    def _decoding(self, visitor: str, id: str, what: str = "run") -> Iterator[None]:
        """Set a record aside if it turns out to be unreadable, and carry on."""
        try:
            yield
        except formats.FormatError as error:
            if (visitor, id) not in self._unreadable:
                log.error("Cannot read the %s %s: %r", what, id, error.__cause__ or error)
            self._unreadable[visitor, id] = Unreadable(id, what, str(error))

    def save(self, run: Run) -> None:
        """Write a run whole, so that its summary is never ahead of its checkpoint."""
        run = state.snapshot(run)
        history = formats.write_history(run.history)
        arrays, fallback = (
            it and formats.write_checkpoint(it) for it in (run.checkpoint, run.fallback)
        )
        table = run.source.table_id
        size = sum(len(blob) for blob in (history, arrays, fallback) if blob)
        row = (run.id, run.visitor, run.sweep, table, run.pinned, size, formats.write_summary(run))
        sharing: list[Statement] = []
        if run.reused and run.checkpoint:  # else a class would write the same megabytes in turn
            sharing = [
                ("INSERT OR IGNORE INTO shared VALUES (?, ?)", (run.checkpoint.id, arrays)),
                ("REPLACE INTO sharers VALUES (?, ?)", (run.id, run.checkpoint.id)),
            ]
        self._write(
            run.visitor,
            ("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, history)),
            (
                "REPLACE INTO checkpoints VALUES (?, ?, ?)",
                (run.id, None if sharing else arrays, fallback),
            ),
            *sharing,
        )
        self._unreadable.pop((run.visitor, run.id), None)

    def save_label(self, run: Run) -> None:
        """Write a run's name and pin, and leave the rest as it was last saved."""
        with self._transaction() as db:
            query = "SELECT summary FROM runs WHERE id = ? AND visitor = ?"
            for (summary,) in db.execute(query, (run.id, run.visitor)).fetchall():
                values = formats.rename(summary, run.name), run.pinned, run.id
                db.execute("UPDATE runs SET summary = ?, pinned = ? WHERE id = ?", values)

    def save_progress(self, runs: list[Run]) -> None:
        """Note how far runs have come since they were saved, to tell what a crash has lost."""
        with self._transaction() as db:
            replace = "REPLACE INTO progress SELECT id, ? FROM runs WHERE id = ?"
            db.executemany(replace, [(run.step, run.id) for run in runs])

    def runs(self, visitor: str, sweep: str = "") -> list[Run]:
        """A visitor's runs, or the cells of a sweep, without their histories and checkpoints."""
        with self._transaction() as db:
            query = f"SELECT {SUMMARY} FROM {RUNS} WHERE visitor = ? AND sweep = ?"
            runs = []
            for row in db.execute(query, (visitor, sweep)):
                with self._decoding(visitor, row[0]):
                    runs.append(_summary(row))
            return [run for run in runs if (visitor, run.id) not in self._unreadable]

    def history(self, visitor: str, id: str) -> History:
        with self._transaction() as db, self._decoding(visitor, id):
            query = "SELECT history FROM runs WHERE id = ? AND visitor = ?"
            if row := db.execute(query, (id, visitor)).fetchone():
                return formats.read_history(row[0])
        return History()

    def load(self, visitor: str, id: str) -> Run | None:
        with self._transaction() as db, self._decoding(visitor, id):
            query = (
                f"SELECT {SUMMARY}, history, {ARRAYS}, fallback FROM {RUNS} "
                "LEFT JOIN checkpoints ON checkpoints.run = id WHERE id = ? AND visitor = ?"
            )
            if row := db.execute(query, (id, visitor)).fetchone():
                *summary, history, arrays, fallback = row
                run = _summary(summary)
                run.history = formats.read_history(history)
                if arrays or (run.step and not run.sweep):
                    run.checkpoint = formats.read_checkpoint(arrays)
                run.fallback = formats.read_checkpoint(fallback) if fallback else None
                return run
        return None

    def save_sweep(self, visitor: str, id: str, sweep: Sweep) -> None:
        values = (id, visitor, formats.write_sweep(sweep))
        self._write(visitor, ("INSERT INTO sweeps VALUES (?, ?, ?)", values))

    def sweeps(self, visitor: str) -> dict[str, Sweep]:
        """By id, the newest first."""
        with self._transaction() as db:
            query = "SELECT id, CAST(description AS BLOB) FROM sweeps WHERE visitor = ?"
            sweeps = {}
            for id, description in db.execute(f"{query} ORDER BY rowid DESC", (visitor,)):
                with self._decoding(visitor, id, "sweep"):
                    sweeps[id] = formats.read_sweep(description)
            return sweeps

    def save_copy(self, visitor: str, copy: Copy, weights: list[np.ndarray]) -> None:
        blobs = copy_format.write_copy(copy), copy_format.write_weights(weights)
        values = (copy.id, visitor, sum(map(len, blobs)), *blobs)
        self._write(visitor, ("REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", values))
        self._unreadable.pop((visitor, copy.id), None)

    def copies(self, visitor: str) -> dict[str, Copy]:
        with self._transaction() as db:
            query = "SELECT id, description FROM copies WHERE visitor = ? ORDER BY id"
            copies = {}
            for id, description in db.execute(query, (visitor,)):
                with self._decoding(visitor, id, COPY):
                    copies[id] = copy_format.read_copy(description)
            return {id: it for id, it in copies.items() if (visitor, id) not in self._unreadable}

    def copy_weights(self, visitor: str, id: str) -> tuple[Copy, list[np.ndarray]] | None:
        query = "SELECT description, weights FROM copies WHERE id = ? AND visitor = ?"
        with self._decoding(visitor, id, COPY):
            if row := self._row(query, id, visitor):
                return copy_format.read_copy(row[0]), copy_format.read_weights(row[1])
        return None

    def unreadable(self, visitor: str) -> list[Unreadable]:
        """What lists leave out. Damaged curves and weights are found when they are first read."""
        self.runs(visitor)
        self.sweeps(visitor)
        self.copies(visitor)
        with self._transaction() as db:
            query = (
                "SELECT id FROM runs WHERE visitor = ?1 "
                "UNION SELECT id FROM sweeps WHERE visitor = ?1 "
                "UNION SELECT id FROM copies WHERE visitor = ?1"
            )
            found = (self._unreadable.get((visitor, id)) for (id,) in db.execute(query, (visitor,)))
            return list(filter(None, found))

    def save_table(self, visitor: str, id: str, description: str, rows: bytes) -> None:
        values = (id, visitor, len(rows), description, rows)
        self._write(visitor, ("INSERT OR IGNORE INTO tables VALUES (?, ?, ?, ?, ?)", values))

    def mark(self, visitor: str, name: str, value: str) -> None:
        self._write(visitor, ("REPLACE INTO marks VALUES (?, ?, ?)", (visitor, name, value)))

    def marks(self, visitor: str) -> dict[str, str]:
        with self._transaction() as db:
            return dict(db.execute("SELECT name, value FROM marks WHERE visitor = ?", (visitor,)))

    def _row(self, query: str, *values: str) -> Any:
        with self._transaction() as db:
            return db.execute(query, values).fetchone()

    def has_table(self, visitor: str, id: str) -> bool:
        return bool(self._row("SELECT 1 FROM tables WHERE id = ? AND visitor = ?", id, visitor))

    def table(self, visitor: str, id: str) -> tuple[str, bytes] | None:
        query = "SELECT description, rows FROM tables WHERE id = ? AND visitor = ?"
        return self._row(query, id, visitor)

    def delete(self, visitor: str, ids: list[str]) -> None:
        """Delete runs, sweeps or copies, and the tables that only they used."""
        with self._transaction() as db:
            for id in ids:
                db.execute("DELETE FROM runs WHERE visitor = ? AND ? IN (id, sweep)", (visitor, id))
                db.execute("DELETE FROM sweeps WHERE visitor = ? AND id = ?", (visitor, id))
                db.execute("DELETE FROM copies WHERE visitor = ? AND id = ?", (visitor, id))
            db.execute(
                "DELETE FROM tables WHERE visitor = ?1 "
                "AND id NOT IN (SELECT table_id FROM runs WHERE visitor = ?1)",
                (visitor,),
            )

    def forget(self, visitor: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM visitors WHERE id = ?", (visitor,))
        with self._transaction() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log holds copies too

    def usage(self, visitor: str) -> Usage:
        query = (
            "SELECT count(*) FILTER (WHERE sweep = ''), total(bytes) + "
            "(SELECT total(bytes) FROM copies WHERE visitor = ?1) + "
            "(SELECT total(bytes) FROM tables WHERE visitor = ?1) FROM runs WHERE visitor = ?1"
        )
        return Usage(*map(int, self._row(query, visitor)))

    def size(self) -> int:
        return self._row("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[
            0
        ]

    def visit(self, visitor: str) -> int:
        """Note a visit. Returns how many of the visitor's runs have expired since the last."""
        with self._transaction() as db:
            row = db.execute("SELECT expired FROM visitors WHERE id = ?", (visitor,)).fetchone()
            if row:
                update = "UPDATE visitors SET seen = ?, expired = 0 WHERE id = ?"
                db.execute(update, (time.time(), visitor))
            return row[0] if row else 0

    def expire(self, now: float) -> None:
        """Delete what has been left too long, and keep a count to tell its owner."""
        with self._transaction() as db:
            db.execute(
                "DELETE FROM marks WHERE visitor IN (SELECT id FROM visitors WHERE seen < ?)",
                (now - KEEP_PINNED_DAYS * DAY,),
            )
            old = db.execute(
                "SELECT visitor, iif(sweep = '', runs.id, sweep) AS item FROM runs JOIN visitors "
                "ON visitors.id = visitor WHERE seen < iif(pinned, ?, ?) GROUP BY item",
                (now - KEEP_PINNED_DAYS * DAY, now - KEEP_DAYS * DAY),
            ).fetchall()
            old += db.execute(
                "SELECT visitor, copies.id FROM copies JOIN visitors ON visitors.id = visitor "
                "WHERE seen < ?",
                (now - KEEP_DAYS * DAY,),
            ).fetchall()
        for visitor, item in old:
            self._write(
                visitor, ("UPDATE visitors SET expired = expired + 1 WHERE id = ?", (visitor,))
            )
            self.delete(visitor, [item])

    def close(self) -> None:
        with self._lock:
            self._held.close()


def _summary(row: Sequence[Any]) -> Run:
    id, visitor, sweep, pinned, text, reached = row
    run = formats.read_summary(text, id=id, visitor=visitor, sweep=sweep, pinned=bool(pinned))
    state.recover(run, reached)
    return run
