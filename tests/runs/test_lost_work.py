"""Signals, kills, second servers and explosions: what survives them, and what is said."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from core.data.sources import MNIST
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.run import Status
from core.runs.sweeps import Sweep
from tests.helpers import assert_same_weights, eventually
from tests.runs.fakes import FakeWorker

RECIPE = Recipe(hidden=(2,), epochs=1)


@contextmanager
def server(home):
    with subprocess.Popen(
        [sys.executable, "-m", "tests.runs.server"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"MLP_PLAYGROUND_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def one_slice(worker, outcome="trains"):
    eventually(lambda: worker.waiting)
    worker.release(outcome)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["kill", "service manager", "Ctrl-C"],
)
def test_a_signal_saves_and_pauses_all_training(tmp_path, open_lab, send, number):
    with server(tmp_path) as process:
        seen = int(process.stdout.readline())
        send(process.pid, number)
        lab = open_lab()  # a restart that does not wait for the old server to end
        session = lab.session("owner")
        assert process.communicate(timeout=60)[1] == ""
    assert not lab.trouble
    (listed,) = session.runs()
    (sweep,) = session.sweeps()
    everything = [listed, *session.runs(sweep)]
    assert [run.status for run in everything] == [Status.PAUSED] * 3
    assert all("shut down" in run.message for run in everything)
    assert listed.step == session.run(listed.id).checkpoint.step >= seen


def test_after_a_kill_a_run_says_how_much_it_lost(tmp_path, open_lab, sql):
    with server(tmp_path) as process:
        seen = int(process.stdout.readline())
        ((id,),) = sql("SELECT id FROM runs WHERE sweep = ''")
        eventually(lambda: sql("SELECT 1 FROM progress WHERE run = ? AND step >= ?", id, seen))
        process.kill()
        process.communicate(timeout=60)  # which ends only if the workers go with their server
    lab = open_lab()
    session = lab.session("owner")
    (listed,) = session.runs()
    run = session.run(id)
    assert (run.name, run.status, run.message) == ("Renamed", Status.PAUSED, listed.message)
    assert 0 < listed.step == run.step == run.checkpoint.step < seen
    saved, lost = (int(n.replace(",", "")) for n in re.findall(r"\d+(?:,\d+)*", run.message))
    ((reached,),) = sql("SELECT step FROM progress WHERE run = ?", id)
    assert saved == run.step
    assert saved + lost == reached >= seen


@pytest.mark.parametrize("action", ["rename", "pause"])
def test_a_stored_summary_is_never_ahead_of_its_checkpoint(open_lab, action):
    lab = open_lab(worker := FakeWorker(held=True))
    session = lab.session("owner")
    run = session.start(MNIST, RECIPE)
    one_slice(worker)
    eventually(lambda: worker.waiting)
    session.pause(run) if action == "pause" else session.label(run.id, name="New")
    stored = lab._store.load("owner", run.id)
    assert stored.step == (stored.checkpoint.step if stored.checkpoint else 0)


@pytest.mark.parametrize("restart", [False, True])
def test_a_further_round_that_explodes_gives_the_good_network_back(open_lab, restart):
    lab = open_lab(worker := FakeWorker())
    session = lab.session("owner")
    run = session.wait(session.start(MNIST, RECIPE))
    good, history, worker.held = run.checkpoint, run.history, True
    session.train_further(run)
    one_slice(worker)
    if restart:
        eventually(lambda: worker.waiting)
        lab.close()
        lab = open_lab(worker := FakeWorker(held=True))
        session = lab.session("owner")
        session.resume(run := session.run(run.id))
    one_slice(worker, "explodes")
    for found in (session.wait(run, 60), lab._store.load("owner", run.id)):
        assert (found.status, found.recipe, found.history) == (Status.FINISHED, RECIPE, history)
        assert found.step == found.steps == good.step
        assert_same_weights(found.checkpoint, good)
        assert "Training further exploded" in found.message
    assert_same_weights(session.network(run), good)


def test_a_stopped_run_that_explodes_when_trained_further_gives_its_network_back(open_lab):
    session = open_lab(worker := FakeWorker(held=True)).session("owner")
    run = session.start(MNIST, RECIPE)
    one_slice(worker)
    eventually(lambda: worker.waiting)
    session.stop(run)
    worker.held = False
    worker.release()
    step, worker.held = session.wait(run, 60).step, True
    session.train_further(run)
    one_slice(worker, "explodes")
    assert (session.wait(run, 60).status, run.step) == (Status.STOPPED, step)
    assert session.network(run).weights[0] == step


def test_a_second_server_is_refused_until_the_first_has_gone(open_lab, sql, caplog, monkeypatch):
    monkeypatch.setattr("core.runs.store.LOCK_SECONDS", 0)
    first = open_lab()
    mine = first.session("owner")
    run = mine.wait(mine.start(MNIST, RECIPE))
    before = sql("SELECT * FROM runs")
    with pytest.raises(Refusal, match="Another server"):
        open_lab()
    assert sql("SELECT * FROM runs") == before
    assert "Another server" in caplog.text
    first.close()
    assert open_lab().session("owner").run(run.id).status is Status.FINISHED


def test_a_stopped_sweep_cannot_be_resumed_beside_another(open_lab):
    lab = open_lab(FakeWorker(held=True))
    session = lab.session("owner")
    stopped = session.start_sweep(Sweep(MNIST, RECIPE, {"seed": (1, 2)}))
    session.stop_sweep(stopped)
    cells = session.runs(stopped)
    other = session.start_sweep(Sweep(MNIST, RECIPE, {"seed": (3, 4)}))
    for attempt in (
        lambda: session.resume_sweep(stopped),
        lambda: session.resume(cells[0]),
        lambda: session.train_further(cells[0]),
        lambda: session.start_sweep(Sweep(MNIST, RECIPE, {"seed": (5,)})),
    ):
        with pytest.raises(Refusal, match="already have a sweep"):
            attempt()
    assert [cell.status for cell in cells] == [Status.STOPPED] * 2
    session.delete([other])
    session.resume_sweep(stopped)
    assert [cell.status for cell in cells] == [Status.TRAINING] * 2
