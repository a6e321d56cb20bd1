import os
import signal
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core.config import Config
from core.errors import Refusal
from core.presets import DIGITS, HOUSING
from core.runs import run as runs
from core.runs.lab import MAX_RUNS_AT_ONCE, Lab
from core.runs.run import MNIST, Status, new_id
from core.runs.sweeps import SWEEPS, Sweep, outcome, ranking, start_sweep, sweep_runs
from core.runs.workers import training_workers
from tests.helpers import assert_same_weights, eventually

SHORT, LONG = DIGITS["Default"], DIGITS["Default"].but(epochs=200)


@pytest.fixture(autouse=True)
def _leave_nothing_training(lab, visitor):
    yield
    lab.delete(visitor)


def test_pausing_stepping_and_resuming_change_nothing(lab, visitor, train):
    expected = train(MNIST, SHORT)
    run = lab.start(visitor, MNIST, SHORT)
    eventually(lambda: run.step)
    lab.pause(run)
    paused_at = lab.wait(run).step
    assert run.status is Status.PAUSED
    assert run.score.epoch == pytest.approx(run.epoch)
    lab.step(run)
    lab.step(run)
    assert lab.wait(run).step == paused_at + 2
    lab.resume(run)
    assert lab.wait(run).status is Status.FINISHED
    assert_same_weights(run.checkpoint, expected.checkpoint)
    lab.resume(run)  # a stale click in another tab
    assert not lab.job(run)
    lab.train_further(run)
    assert lab.wait(run).step == 2 * expected.step


def test_a_double_click_starts_one_run(lab, visitor):
    assert lab.start(visitor, MNIST, LONG) is lab.start(visitor, MNIST, LONG)
    assert len(lab.library.runs(visitor)) == 1


def test_the_queue_is_bounded(lab, visitor, monkeypatch):
    for seed in range(MAX_RUNS_AT_ONCE):
        lab.start(visitor, MNIST, LONG.but(seed=seed))
    with pytest.raises(Refusal, match="Pause or stop one"):
        lab.start(visitor, MNIST, LONG.but(seed=9))
    monkeypatch.setattr("core.runs.lab.MAX_VISITORS_TRAINING", 1)
    with pytest.raises(Refusal, match="busy"):
        lab.start(new_id(), MNIST, LONG)


def test_a_run_deleted_while_training_stays_deleted(lab, visitor):
    run = lab.start(visitor, MNIST, LONG)
    eventually(lambda: run.step)
    lab.delete(visitor, [run.id])
    assert not lab.job(lab.wait(run, 60))
    assert lab.library.runs(visitor) == []


@pytest.fixture(scope="module")
def own_lab(tmp_path_factory):
    config = Config(home=tmp_path_factory.mktemp("own"), workers=1, grace_seconds=0.4)
    with closing(Lab(config, training_workers(config))) as lab:
        yield lab


def test_a_killed_worker_changes_nothing(own_lab, visitor, train):
    pid = own_lab.work("os:getpid")
    run = own_lab.start(visitor, MNIST, SHORT)
    eventually(lambda: run.step)
    os.kill(pid, signal.SIGKILL)
    assert run.step < run.steps
    assert own_lab.wait(run, 200).status is Status.FINISHED
    assert_same_weights(run.checkpoint, train(MNIST, SHORT).checkpoint)


def test_a_sweep_gets_one_visitors_share(own_lab, visitor):
    sweep = Sweep(
        MNIST, LONG.but(epochs=20), {"learning_rate": (0.001, 0.002, 0.003, 0.004, 0.005)}
    )
    cells = own_lab.library.runs(visitor, start_sweep(own_lab, visitor, sweep))
    eventually(lambda: any(cell.step for cell in cells))
    head_start = sum(cell.step for cell in cells)
    other = own_lab.wait(own_lab.start(new_id(), MNIST, SHORT.but(epochs=6)))
    assert 0.3 < (sum(cell.step for cell in cells) - head_start) / other.step < 2.5
    own_lab.delete(visitor)


def test_the_run_of_a_visitor_who_left_is_paused(own_lab, visitor, monkeypatch):
    run = own_lab.start(visitor, MNIST, LONG)
    time.sleep(1)
    assert run.status is Status.TRAINING
    monkeypatch.setattr(own_lab, "is_present", lambda _: False)
    assert own_lab.wait(run, 60).status is Status.PAUSED
    assert "away" in run.message


def test_a_slice_that_always_crashes_fails_its_run_alone(own_lab, visitor, monkeypatch):
    worker = own_lab.scheduler.lanes[0].worker
    call = worker.call

    def crash_on_seed_13(function, recipe, *rest):
        return call("os:_exit", 1) if recipe.seed == 13 else call(function, recipe, *rest)

    monkeypatch.setattr(worker, "call", crash_on_seed_13)
    doomed, other = (own_lab.start(visitor, MNIST, SHORT.but(seed=seed)) for seed in (13, 1))
    assert own_lab.wait(doomed, 200).status is Status.FAILED
    assert "crashed" in doomed.message
    assert own_lab.wait(other, 200).status is Status.FINISHED


def test_the_default_sweep_vanishes_learns_and_explodes(lab, visitor, train):
    sweep = next(iter(SWEEPS.values()))
    id = start_sweep(lab, visitor, sweep)
    assert start_sweep(lab, visitor, sweep) == id
    eventually(lambda: not lab.jobs_of(visitor), 300)
    results = sweep_runs(lab, visitor, id, Sweep.described(lab.store.sweeps(visitor)[id]))
    assert outcome(results[0.001, 0.001])[0] < 0.15
    assert outcome(results[0.1, 0.1])[0] > 0.9
    assert results[10.0, 1.0][0].status is Status.EXPLODED
    assert lab.library.runs(visitor) == []

    (best,) = results[ranking(results)[0]]
    assert train(MNIST, best.recipe).score.validation_metric == best.score.validation_metric


def test_cells_are_ranked_on_validation_rows_and_repeats_show_the_noise(lab, visitor):
    base = HOUSING["Tutorial: concise"].but(epochs=3)
    sweep = Sweep(runs.HOUSING, base, {"learning_rate": (0.00001, 0.01)}, repeats=3)
    id = start_sweep(lab, visitor, sweep)
    eventually(lambda: not lab.jobs_of(visitor))
    results = sweep_runs(lab, visitor, id, sweep)
    metrics = [run.score.validation_metric for run in results[0.01,]]
    assert outcome(results[0.01,]) == pytest.approx((np.mean(metrics), np.std(metrics, ddof=1)))
    results[0.00001,] = [
        replace(r, score=r.score._replace(test_metric=0)) for r in results[0.00001,]
    ]
    assert ranking(results) == [(0.01,), (0.00001,)]
