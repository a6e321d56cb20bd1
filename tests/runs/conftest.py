import sqlite3
from contextlib import ExitStack, closing

import pytest

from core.runs.config import Config
from core.runs.lab import Lab
from tests.runs.fakes import FakeWorker, load_without_tensorflow


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs.sqlite"


@pytest.fixture
def open_lab(tmp_path, monkeypatch):
    """Opens labs on the store at `path`, with a fake worker. Each run has its own slices."""
    monkeypatch.setenv("MLP_PLAYGROUND_SHARED_MB", "0")
    monkeypatch.setattr("core.runs.lab.probe_worker", FakeWorker)
    with ExitStack() as labs:
        yield lambda worker=None, **settings: labs.enter_context(
            closing(Lab(Config(home=tmp_path, **settings), [worker or FakeWorker()]))
        )


@pytest.fixture
def without_tensorflow(monkeypatch):
    """Worker processes start quickly, and only count steps."""
    monkeypatch.setattr("core.runs.remote.load", load_without_tensorflow)


@pytest.fixture
def sql(path):
    """Runs a statement on the store at `path`, behind the lab's back."""

    def execute(statement, *values):
        with closing(sqlite3.connect(path)) as db, db:
            return db.execute(statement, values).fetchall()

    return execute
