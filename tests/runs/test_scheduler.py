import os
import signal
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core.data import sources
from core.data.plan import Plan
from core.data.sources import MNIST
from core.errors import Refusal
from core.recipe.presets import DIGITS, HOUSING, TOYS
from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.queue import MAX_RUNS_AT_ONCE
from core.runs.run import Status, new_id
from core.runs.sweeps import SWEEPS, Sweep, outcome, ranking
from core.runs.workers import training_workers
from tests.helpers import assert_same_weights, eventually
from tests.runs.fakes import CRASHING_SEED, FakeWorker

SHORT, LONG = DIGITS["Default"], DIGITS["Default"].but(epochs=200)


@pytest.fixture(autouse=True)
def _leave_nothing_training(session):
    yield
    session.delete()


def test_pausing_stepping_and_resuming_change_nothing(session, train):
    expected = train(MNIST, SHORT)
    run = session.start(MNIST, SHORT)
    eventually(lambda: run.step)
    session.pause(run)
    paused_at = session.wait(run).step
    assert run.status is Status.PAUSED
    assert run.score.epoch == pytest.approx(run.epoch)
    session.step(run)
    session.step(run)
    assert session.wait(run).step == paused_at + 2
    session.resume(run)
    assert session.wait(run).status is Status.FINISHED
    assert_same_weights(run.checkpoint, expected.checkpoint)
    session.resume(run)  # a stale click in another tab
    assert not session.progress(run)
    session.train_further(run)
    assert session.wait(run).step == 2 * expected.step


def test_a_paced_run_waits_for_the_worker_that_is_busy_with_its_replay(tmp_path, monkeypatch):
    monkeypatch.setattr("core.runs.placement.PATIENCE_SECONDS", float("inf"))
    workers, source = [FakeWorker(held=True), FakeWorker(held=True)], sources.source_of("toy")
    with closing(Lab(Config(home=tmp_path, shared_mb=0), workers)) as lab:
        session, scheduler = lab.session(new_id()), lab._scheduler
        scheduler.wait_for(scheduler.is_warm)
        run = session.start(source, TOYS["Default"])
        eventually(lambda: any(worker.waiting for worker in workers))
        own, other = sorted(workers, key=lambda worker: not worker.waiting)
        with scheduler.reserve(Plan.of(run.recipe, source.load()).structure):
            own.release()
            eventually(lambda: run.step)
            eventually(lambda: other.waiting or scheduler._ready())
            spare = next(it for it in scheduler._pool if it.worker is other)
            with scheduler._changed:
                assert len(spare.compiled) == 1  # the default recipe alone
                assert scheduler._next(spare) is None
        eventually(lambda: own.waiting)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_goes_on_though_its_worker_is_never_free_of_slow_calls(tmp_path, workers):
    source, pool = sources.source_of("toy"), [FakeWorker() for _ in range(workers)]
    with closing(Lab(Config(home=tmp_path, shared_mb=0), pool)) as lab:
        session = lab.session(new_id())
        lab.wait_until_warm()
        with lab._scheduler.reserve(Plan.of(TOYS["Default"], source.load()).structure):
            run = session.start(source, TOYS["Default"])
            eventually(lambda: run.step)


def test_a_double_click_starts_one_run(session):
    assert session.start(MNIST, LONG) is session.start(MNIST, LONG)
    assert len(session.runs()) == 1


def test_the_queue_is_bounded(lab, session, monkeypatch):
    for seed in range(MAX_RUNS_AT_ONCE):
        session.start(MNIST, LONG.but(seed=seed))
    with pytest.raises(Refusal, match="Pause or stop one"):
        session.start(MNIST, LONG.but(seed=9))
    monkeypatch.setattr("core.runs.queue.MAX_VISITORS_TRAINING", 1)
    with pytest.raises(Refusal, match="busy"):
        lab.session(new_id()).start(MNIST, LONG)


def test_a_run_deleted_while_training_stays_deleted(session):
    run = session.start(MNIST, LONG)
    eventually(lambda: run.step)
    session.delete([run.id])
    assert not session.progress(session.wait(run, 60))
    assert session.runs() == []


@pytest.fixture(scope="module")
def own_lab(tmp_path_factory):
    config = Config(home=tmp_path_factory.mktemp("own"), workers=1, grace_seconds=0.4)
    with closing(Lab(config, training_workers(config))) as lab:
        yield lab


def test_a_killed_worker_changes_nothing(own_lab, visitor, train):
    session = own_lab.session(visitor)
    pid = own_lab.call_slow(os.getpid)
    run = session.start(MNIST, SHORT)
    eventually(lambda: run.step)
    os.kill(pid, signal.SIGKILL)
    assert run.step < run.steps
    assert session.wait(run, 200).status is Status.FINISHED
    assert_same_weights(run.checkpoint, train(MNIST, SHORT).checkpoint)


def test_a_sweep_gets_one_visitors_share(own_lab, visitor):
    session = own_lab.session(visitor)
    sweep = Sweep(
        MNIST, LONG.but(epochs=20), {"learning_rate": (0.001, 0.002, 0.003, 0.004, 0.005)}
    )
    cells = session.runs(session.start_sweep(sweep))
    eventually(lambda: any(cell.step for cell in cells))
    head_start = sum(cell.step for cell in cells)
    rival = own_lab.session(new_id())
    other = rival.wait(rival.start(MNIST, SHORT.but(epochs=6)))
    assert 0.3 < (sum(cell.step for cell in cells) - head_start) / other.step < 2.5
    session.delete()


def test_the_run_of_a_visitor_who_left_is_paused(own_lab, visitor, monkeypatch):
    session = own_lab.session(visitor)
    run = session.start(MNIST, LONG)
    time.sleep(1)
    assert run.status is Status.TRAINING
    monkeypatch.setattr(own_lab, "is_present", lambda _: False)
    assert session.wait(run, 60).status is Status.PAUSED
    assert "away" in run.message


@pytest.mark.usefixtures("without_tensorflow")
def test_a_slice_that_always_crashes_fails_its_run_alone(open_lab, visitor):
    session = open_lab(*training_workers(Config(workers=1))).session(visitor)
    doomed, other = (session.start(MNIST, SHORT.but(seed=seed)) for seed in (CRASHING_SEED, 1))
    assert session.wait(doomed, 200).status is Status.FAILED
    assert "crashed" in doomed.message
    assert session.wait(other, 200).status is Status.FINISHED


def test_a_queued_run_knows_its_place(open_lab):
    lab = open_lab(worker := FakeWorker(held=True))
    sessions = [lab.session(name) for name in "abc"]
    started = [session.start(MNIST, SHORT) for session in sessions]
    assert sessions[2].progress(started[2])[:2] == (True, 2)
    assert sessions[2].progress(started[0]) is None
    eventually(lambda: worker.waiting)
    worker.release()
    eventually(lambda: worker.waiting)
    assert not sessions[0].progress(started[0]).queued
    assert sessions[2].progress(started[2])[:2] == (True, 1)


def test_the_default_sweep_vanishes_learns_and_explodes(session, train):
    sweep = next(iter(SWEEPS.values()))
    id = session.start_sweep(sweep)
    assert session.start_sweep(sweep) == id
    eventually(lambda: not session.active(id), 300)
    results = session.sweep_results(id)
    assert outcome(results[0.001, 0.001])[0] < 0.15
    assert outcome(results[0.1, 0.1])[0] > 0.9
    assert results[10.0, 1.0][0].status is Status.EXPLODED
    assert session.runs() == []

    (best,) = results[ranking(results)[0]]
    assert train(MNIST, best.recipe).score.validation_metric == best.score.validation_metric


def test_cells_are_ranked_on_validation_rows_and_repeats_show_the_noise(session):
    base = HOUSING["Tutorial: concise"].but(epochs=3)
    sweep = Sweep(sources.HOUSING, base, {"learning_rate": (0.00001, 0.01)}, repeats=3)
    id = session.start_sweep(sweep)
    eventually(lambda: not session.active(id))
    results = session.sweep_results(id)
    metrics = [run.score.validation_metric for run in results[0.01,]]
    assert outcome(results[0.01,]) == pytest.approx((np.mean(metrics), np.std(metrics, ddof=1)))
    results[0.00001,] = [
        replace(r, score=r.score._replace(test_metric=0)) for r in results[0.00001,]
    ]
    assert ranking(results) == [(0.01,), (0.00001,)]
