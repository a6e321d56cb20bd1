"""Real Dask clusters, whose workers only count steps."""

import os
import signal
import socket
import sys
from contextlib import closing
from unittest.mock import patch

import pytest
from distributed import LocalCluster, get_worker

from core.data.sources import MNIST
from core.errors import Refusal
from core.recipe import Recipe
from core.runs import watchdog
from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.processes import ENVIRONMENT
from core.runs.run import Status
from tests.helpers import eventually
from tests.runs import fakes, faults
from tests.runs.faults import WAIT, signalled, soon

RECIPE = Recipe(hidden=(2,), epochs=1)
MEMORY_LIMIT = 400 * 2**20


def one_worker(**options):
    return LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    )


def lab_on(address, home):
    with patch("core.runs.lab.probe_worker", fakes.FakeWorker):
        return closing(soon(Lab, Config(home=home, dask=address)))


def assert_finishes(session, run):
    assert session.wait(run, WAIT).status is Status.FINISHED
    assert run.checkpoint.weights[0] == run.steps


@pytest.fixture(scope="module", autouse=True)
def _impatient():
    with patch.object(watchdog, "LOOK_SECONDS", 0.09):  # its patience outlasts a heartbeat
        yield


class TestTheOnlyWorkerProcess:
    @pytest.fixture(scope="class")
    @staticmethod
    def lab(tmp_path_factory):
        options = {"env": ENVIRONMENT, "preload": fakes.__name__, "memory_limit": MEMORY_LIMIT}
        with (
            one_worker(**options) as cluster,
            lab_on(cluster.scheduler_address, tmp_path_factory.mktemp("dask")) as lab,
        ):
            yield lab

    @pytest.fixture
    def worker(self, lab):
        soon(lab.wait_until_warm)
        return lab._scheduler._pool[0].worker

    @pytest.mark.parametrize("error", [Refusal("No."), OSError("No."), TimeoutError("No.")])
    def test_passes_errors_on(self, worker, error):
        with pytest.raises(type(error), match="No"):
            soon(worker.call, faults.fail, error)

    def test_is_left_alone_while_too_busy_for_heartbeats(self, worker):
        pid = soon(worker.call, os.getpid)
        assert soon(worker.call, faults.work_in_silence, 1.8) == pid

    def test_is_replaced_on_request(self, worker):
        pid = soon(worker.call, os.getpid)
        soon(worker.restart)
        assert soon(worker.call, os.getpid) != pid

    def test_is_replaced_when_it_has_leaked(self, worker):
        pid = soon(worker.call, faults.leak_up_to, int(0.87 * MEMORY_LIMIT))
        eventually(lambda: soon(worker.call, os.getpid) != pid, WAIT)

    @pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
    def test_returns_at_a_new_address(self, worker, session, number):
        with signalled(soon(worker.call, os.getpid), number):
            assert_finishes(session, session.start(MNIST, RECIPE))


@pytest.fixture
def in_threads(monkeypatch):
    """Options for a cluster inside this process, which starts at once."""
    monkeypatch.setitem(sys.modules, "core.nn.engine", fakes.MODULES["core.nn.engine"])
    return {"processes": False, "memory_limit": 0}


def test_a_worker_that_joins_is_used_and_one_that_leaves_is_not_missed(in_threads, tmp_path):
    def used():
        return {soon(it.worker.call, lambda: get_worker().name) for it in lab._scheduler._pool}

    with one_worker(**in_threads) as cluster, lab_on(cluster.scheduler_address, tmp_path) as lab:
        assert used() == {0}
        cluster.scale(2)
        eventually(lambda: used() == {0, 1}, WAIT)
        cluster.scale(1)
        eventually(lambda: used() == {0}, WAIT)


def test_runs_wait_for_a_cluster_that_comes_late_or_comes_back(in_threads, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with lab_on(f"tcp://127.0.0.1:{port}", tmp_path) as lab:
        session = lab.session("owner")
        run = session.start(MNIST, RECIPE.but(epochs=1000))
        for _ in range(2):
            eventually(lambda: "cannot be reached" in lab.trouble, WAIT)
            with pytest.raises(Refusal, match="cannot be reached"):
                soon(lab.call_slow, os.getpid)
            assert run.status is Status.TRAINING
            step = run.step
            with one_worker(scheduler_port=port, **in_threads):
                eventually(lambda step=step: run.step > step + fakes.SLICE_STEPS, WAIT)
                assert not lab.trouble
        eventually(lambda: lab.trouble, WAIT)
        soon(lab.close)
    assert (run.status, run.checkpoint.weights[0]) == (Status.PAUSED, run.step)
