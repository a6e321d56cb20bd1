import os
import sys
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import settings

from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.run import new_id
from tests.runs.fakes import FakeWorker
from tests.runs.test_released import restore

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """`AppTest` leaves its script as `__main__`, which processes spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with closing(
        Lab(Config(home=tmp_path_factory.mktemp("store"), workers=2, shared_mb=0))
    ) as shared:
        yield shared


@pytest.fixture
def visitor():
    return new_id()


@pytest.fixture
def session(lab, visitor):
    return lab.session(visitor)


@pytest.fixture
def train(session):
    """Trains a recipe as the pages do, and returns the run when it has ended."""
    return lambda source, recipe: session.wait(session.start(source, recipe, pace=False), 300)


@pytest.fixture(scope="module")
def released_lab(tmp_path_factory, lab):
    """A lab on the released store, which borrows the shared lab's warm workers."""
    home = tmp_path_factory.mktemp("released")
    restore(home / "runs.sqlite")
    worker = FakeWorker()
    worker.call = lab.call_slow
    with patch("core.runs.lab.probe_worker", lambda: worker):
        opened = Lab(Config(home=home), [worker])
    with closing(opened):
        yield opened
