"""Runs, sweeps and uploaded tables in SQLite. Every query names the visitor whose data it is."""

import logging
import sqlite3
import threading
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from core.errors import Refusal
from core.runs import formats
from core.runs.records import History
from core.runs.run import Run

log = logging.getLogger(__name__)

VERSION = 1
KEEP_DAYS = 30  # after a visitor's last visit
KEEP_PINNED_DAYS = 365
DAY = 86_400
OWNER = "visitor TEXT NOT NULL REFERENCES visitors ON DELETE CASCADE"
SCHEMA = f"""
    BEGIN;
    CREATE TABLE visitors (id TEXT PRIMARY KEY, seen REAL NOT NULL, expired INTEGER DEFAULT 0);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, {OWNER}, sweep TEXT NOT NULL, table_id TEXT NOT NULL,
        pinned INTEGER NOT NULL, bytes INTEGER NOT NULL, summary TEXT NOT NULL,
        history BLOB NOT NULL
    );
    CREATE INDEX runs_by_visitor ON runs (visitor, sweep);
    CREATE TABLE checkpoints (run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, arrays BLOB);
    CREATE TABLE sweeps (id TEXT PRIMARY KEY, {OWNER}, description TEXT NOT NULL);
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, {OWNER}, bytes INTEGER NOT NULL, description TEXT NOT NULL, rows BLOB
    );
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
DAMAGE = (sqlite3.Error, OSError, zlib.error, zipfile.BadZipFile, KeyError, ValueError)


class StoreError(Refusal):
    """The disk is full or read-only, or the file is damaged."""


class Usage(NamedTuple):
    runs: int
    bytes: int


class Store:
    def __init__(self, path: Path | None) -> None:
        """Open or create the store at `path`. With None it is a temporary one."""
        self._lock = threading.RLock()
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = sqlite3.connect(path or "", check_same_thread=False)
            # Only read until the file is known to be ours and sound.
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            (tables,) = self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()
            if tables and version != VERSION:
                raise sqlite3.DatabaseError(
                    f"it has format {version}, and this app reads {VERSION}"
                )
            if (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"it is damaged: {verdict}")
            self._db.executescript(
                "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA journal_size_limit = 30000000; PRAGMA foreign_keys = ON;"
                + ("" if tables else SCHEMA)
            )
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

    def _write(self, visitor: str, *statements: tuple[str, tuple[object, ...]]) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO visitors (id, seen) VALUES (?, ?)", (visitor, time.time())
            )
            for statement in statements:
                db.execute(*statement)

    def save(self, run: Run) -> None:
        """Write a whole run."""
        history = formats.write_history(run.history)
        arrays = formats.write_checkpoint(run.checkpoint) if run.checkpoint else None
        table = run.source.detail if run.source.kind == "table" else ""
        size = len(history) + len(arrays or b"")
        row = (run.id, run.visitor, run.sweep, table, run.pinned, size, formats.write_summary(run))
        self._write(
            run.visitor,
            ("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, history)),
            ("REPLACE INTO checkpoints VALUES (?, ?)", (run.id, arrays)),
        )

    def save_summary(self, run: Run) -> None:
        """Write a change of name, pin or status."""
        values = (formats.write_summary(run), run.pinned, run.id, run.visitor)
        update = "UPDATE runs SET summary = ?, pinned = ? WHERE id = ? AND visitor = ?"
        self._write(run.visitor, (update, values))

    def runs(self, visitor: str, sweep: str = "") -> list[Run]:
        """A visitor's runs, or the cells of a sweep, without their histories and checkpoints."""
        with self._transaction() as db:
            query = "SELECT id, pinned, summary FROM runs WHERE visitor = ? AND sweep = ?"
            return [
                formats.read_summary(summary, id=id, visitor=visitor, sweep=sweep, pinned=bool(pin))
                for id, pin, summary in db.execute(query, (visitor, sweep))
            ]

    def history(self, visitor: str, id: str) -> History:
        with self._transaction() as db:
            query = "SELECT history FROM runs WHERE id = ? AND visitor = ?"
            row = db.execute(query, (id, visitor)).fetchone()
            return formats.read_history(row[0]) if row else History()

    def load(self, visitor: str, id: str) -> Run | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT summary, sweep, pinned, history, arrays FROM runs JOIN checkpoints "
                "ON run = id WHERE id = ? AND visitor = ?",
                (id, visitor),
            ).fetchone()
            if row is None:
                return None
            summary, sweep, pin, history, arrays = row
            run = formats.read_summary(
                summary, id=id, visitor=visitor, sweep=sweep, pinned=bool(pin)
            )
            run.history = formats.read_history(history)
            run.checkpoint = formats.read_checkpoint(arrays) if arrays else None
            return run

    def save_sweep(self, visitor: str, id: str, description: str) -> None:
        self._write(visitor, ("INSERT INTO sweeps VALUES (?, ?, ?)", (id, visitor, description)))

    def sweeps(self, visitor: str) -> dict[str, str]:
        """Descriptions by id, the newest first."""
        with self._transaction() as db:
            query = "SELECT id, description FROM sweeps WHERE visitor = ? ORDER BY rowid DESC"
            return dict(db.execute(query, (visitor,)))

    def save_table(self, visitor: str, id: str, description: str, rows: bytes) -> None:
        values = (id, visitor, len(rows), description, rows)
        self._write(visitor, ("INSERT OR IGNORE INTO tables VALUES (?, ?, ?, ?, ?)", values))

    def has_table(self, visitor: str, id: str) -> bool:
        with self._transaction() as db:
            query = "SELECT 1 FROM tables WHERE id = ? AND visitor = ?"
            return bool(db.execute(query, (id, visitor)).fetchone())

    def table(self, visitor: str, id: str) -> tuple[str, bytes] | None:
        with self._transaction() as db:
            query = "SELECT description, rows FROM tables WHERE id = ? AND visitor = ?"
            return db.execute(query, (id, visitor)).fetchone()

    def delete(self, visitor: str, ids: list[str]) -> None:
        """Delete runs or sweeps, and the tables that only they used."""
        with self._transaction() as db:
            for id in ids:
                db.execute("DELETE FROM runs WHERE visitor = ? AND ? IN (id, sweep)", (visitor, id))
                db.execute("DELETE FROM sweeps WHERE visitor = ? AND id = ?", (visitor, id))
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
        with self._transaction() as db:
            query = (
                "SELECT count(*) FILTER (WHERE sweep = ''), total(bytes) + "
                "(SELECT total(bytes) FROM tables WHERE visitor = ?1) FROM runs WHERE visitor = ?1"
            )
            return Usage(*map(int, db.execute(query, (visitor,)).fetchone()))

    def size(self) -> int:
        with self._transaction() as db:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return int(db.execute(query).fetchone()[0])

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
            old = db.execute(
                "SELECT visitor, iif(sweep = '', runs.id, sweep) AS item FROM runs JOIN visitors "
                "ON visitors.id = visitor WHERE seen < iif(pinned, ?, ?) GROUP BY item",
                (now - KEEP_PINNED_DAYS * DAY, now - KEEP_DAYS * DAY),
            ).fetchall()
        for visitor, item in old:
            self._write(
                visitor, ("UPDATE visitors SET expired = expired + 1 WHERE id = ?", (visitor,))
            )
            self.delete(visitor, [item])

    def close(self) -> None:
        with self._lock:
            self._db.close()
