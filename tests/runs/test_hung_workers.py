import math
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock, patch

import pytest

from core.data.sources import MNIST
from core.recipe import Recipe
from core.runs import watchdog
from core.runs.config import Config
from core.runs.run import Status
from core.runs.workers import Worker, probe_worker, training_workers
from tests.helpers import eventually
from tests.runs import faults
from tests.runs.faults import WAIT, signalled, soon

pytestmark = pytest.mark.usefixtures("without_tensorflow")

EXITING = """
import os, signal
from core.runs import remote, watchdog, workers
from tests.runs.fakes import load_without_tensorflow
remote.load, watchdog.LOOK_SECONDS = load_without_tensorflow, 0.02
worker = workers.probe_worker()
os.kill(worker.call(os.getpid), signal.SIGSTOP)
"""


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.02)


@pytest.fixture
def worker():
    with closing(probe_worker()) as worker:
        yield worker


def test_a_run_outlives_a_frozen_worker_and_can_be_stopped_meanwhile(open_lab):
    (worker,) = training_workers(Config(workers=1))
    lab = open_lab(worker)
    session = lab.session("owner")
    lab.wait_until_warm()
    with signalled(lab.call_slow(os.getpid), signal.SIGSTOP) as frozen:
        with patch.object(watchdog, "PATIENCE", math.inf):
            worker.call = Mock(wraps=worker.call)
            run = session.start(MNIST, Recipe(hidden=(2,), epochs=1))
            eventually(lambda: worker.call.called)
            session.stop(run)
        assert not session.progress(session.wait(run, WAIT))
        assert not frozen.is_running()
    session.resume(run)
    assert session.wait(run, WAIT).status is Status.FINISHED
    assert run.checkpoint.weights[0] == run.steps


@pytest.mark.parametrize("fault", [faults.deadlock, faults.freeze_in_mid_answer])
def test_a_call_that_hangs_is_made_again(worker, fault, tmp_path):
    with signalled(worker.call(os.getpid), 0):
        assert soon(worker.call, faults.once, tmp_path / "mark", fault)


def test_a_call_that_spins_is_made_again(worker, tmp_path, monkeypatch):
    def restart(executor):  # its successor needs longer than that to start
        monkeypatch.setattr(watchdog, "SPIN_SECONDS", math.inf)
        Worker.restart(worker, executor)

    with (
        signalled(worker.call(faults.work_in_silence, 0), 0),
        patch.object(worker, "restart", restart),
    ):
        monkeypatch.setattr(watchdog, "SPIN_SECONDS", 0.2)
        assert soon(worker.call, faults.once, tmp_path / "mark", faults.spin)


def test_a_slow_or_idle_worker_is_left_alone_and_a_frozen_one_is_closed(worker, monkeypatch):
    pid = worker.call(os.getpid)
    monkeypatch.setattr(watchdog, "IDLE_SECONDS", 1e9)  # as if it only ever queued for a core
    assert soon(worker.call, faults.work_in_silence, 0.7) == pid
    vitals = watchdog.Vitals(pid)
    assert not any(vitals.is_hung(None) for _ in range(2 * watchdog.PATIENCE))
    with signalled(pid, signal.SIGSTOP) as frozen:
        soon(worker.close)
        assert not frozen.is_running()


def test_a_program_with_a_frozen_worker_exits():
    command, root = [sys.executable, "-c", EXITING], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, start_new_session=True) as program:
        try:
            assert program.wait(WAIT) == 0
        finally:
            if program.poll() is None:
                os.killpg(program.pid, signal.SIGKILL)
