"""The store's tables, as the steps from each format to the next. A released step never changes."""

import json
import sqlite3
from contextlib import suppress

OWNER = "visitor TEXT NOT NULL REFERENCES visitors ON DELETE CASCADE"
RUN = "run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE"


def _format_1(db: sqlite3.Connection) -> None:
    for definition in (
        "TABLE visitors (id TEXT PRIMARY KEY, seen REAL NOT NULL, expired INTEGER DEFAULT 0)",
        f"""TABLE runs (
            id TEXT PRIMARY KEY, {OWNER}, sweep TEXT NOT NULL, table_id TEXT NOT NULL,
            pinned INTEGER NOT NULL, bytes INTEGER NOT NULL, summary TEXT NOT NULL,
            history BLOB NOT NULL)""",
        "INDEX runs_by_visitor ON runs (visitor, sweep)",
        f"TABLE checkpoints ({RUN}, arrays BLOB)",
        f"TABLE sweeps (id TEXT PRIMARY KEY, {OWNER}, description TEXT NOT NULL)",
        f"""TABLE tables (
            id TEXT PRIMARY KEY, {OWNER}, bytes INTEGER NOT NULL, description TEXT NOT NULL,
            rows BLOB)""",
    ):
        db.execute(f"CREATE {definition}")


def _format_2(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE checkpoints ADD COLUMN fallback BLOB")
    db.execute(f"CREATE TABLE progress ({RUN}, step INTEGER NOT NULL)")  # since the run's last save
    # A classifier of format 1 has no weights for a shortcut, whatever its recipe says.
    rows = db.execute("SELECT id, sweep, CAST(summary AS BLOB) FROM runs").fetchall()
    for id, sweep, text in rows:
        with suppress(ValueError, LookupError, TypeError):  # its owner is told it is unreadable
            summary = json.loads(text)
            if summary["classify"] and summary["recipe"]["shortcut"] == "on":
                summary["recipe"]["shortcut"] = "off"
                db.execute("UPDATE runs SET summary = ? WHERE id = ?", (json.dumps(summary), id))
                db.execute(
                    "UPDATE sweeps SET description = json_set(description, '$[1].shortcut', 'off') "
                    "WHERE id = ? AND json_valid(description)",
                    (sweep,),
                )


def _format_3(db: sqlite3.Connection) -> None:
    db.execute(
        f"""CREATE TABLE copies (
            id TEXT NOT NULL, {OWNER}, bytes INTEGER NOT NULL, description BLOB NOT NULL,
            weights BLOB NOT NULL, PRIMARY KEY (visitor, id))"""
    )
    db.execute(
        f"""CREATE TABLE marks (
            {OWNER}, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (visitor, name))"""
    )


def _format_4(db: sqlite3.Connection) -> None:
    """Runs that followed the same work keep one checkpoint, which goes with the last of them."""
    db.execute("CREATE TABLE shared (id TEXT PRIMARY KEY, arrays BLOB NOT NULL)")
    db.execute(f"CREATE TABLE sharers ({RUN}, checkpoint TEXT NOT NULL)")
    db.execute("CREATE INDEX sharers_by_checkpoint ON sharers (checkpoint)")
    db.execute(
        """CREATE TRIGGER unshared AFTER DELETE ON sharers
            WHEN NOT EXISTS (SELECT 1 FROM sharers WHERE checkpoint = old.checkpoint)
            BEGIN DELETE FROM shared WHERE id = old.checkpoint; END"""
    )


MIGRATIONS = (_format_1, _format_2, _format_3, _format_4)
VERSION = len(MIGRATIONS)


def bring_up_to_date(db: sqlite3.Connection) -> None:
    """Create or migrate a store, wholly or not at all. A damaged or newer one is only read."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if version not in (range(1, VERSION + 1) if tables else [0]):
        raise sqlite3.DatabaseError(f"it has format {version}, and this app reads 1 to {VERSION}")
    if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(f"it is damaged: {verdict}")
    db.executescript(
        "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "PRAGMA journal_size_limit = 30000000; PRAGMA foreign_keys = ON;"
    )
    with db:
        db.execute("BEGIN")
        for number, migration in enumerate(MIGRATIONS[version:], version + 1):
            migration(db)
            db.execute(f"PRAGMA user_version = {number}")
