"""Identical runs on built-in data are computed once, and are each their owner's all the same."""

import math
import time
from unittest.mock import patch

import pytest

from core.data.sources import MNIST, toy_source
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import TOYS
from core.records import History, Score
from core.runs.downloads import downloads
from core.runs.run import Status
from tests.helpers import eventually
from tests.runs import fakes
from tests.runs.fakes import FakeWorker
from tests.runs.tables import offer_shop

RECIPE = Recipe(hidden=(2,), epochs=1)  # 469 steps, which are five of the fake worker's slices


@pytest.fixture
def open_lab(open_lab, monkeypatch):
    monkeypatch.delenv("MLP_PLAYGROUND_SHARED_MB")
    return open_lab


@pytest.fixture
def slices():
    with patch.object(fakes, "advance", wraps=fakes.advance) as spy:
        yield spy


def train(lab, visitor, recipe=RECIPE, source=MNIST):
    session = lab.session(visitor)
    return session.wait(session.start(source, recipe), 60)


def test_a_class_shares_one_computation_and_nobody_is_refused(open_lab, slices, monkeypatch):
    monkeypatch.setattr("core.runs.queue.MAX_VISITORS_TRAINING", 1)
    lab = open_lab(worker := FakeWorker(held=True))
    sessions = [lab.session(f"pupil {number}") for number in range(20)]
    runs = [session.start(MNIST, RECIPE) for session in sessions]
    with pytest.raises(Refusal, match="busy"):
        lab.session("loner").start(MNIST, RECIPE.but(seed=1))
    eventually(lambda: worker.waiting)
    worker.close()
    for session, run in zip(sessions, runs, strict=True):
        assert session.wait(run, 60).status is Status.FINISHED
        assert (run.step, run.history) == (469, runs[0].history)
        assert lab._store.load(session.visitor, run.id).reused == run.reused
    assert slices.call_count == 5
    assert sum(run.reused for run in runs) >= 19


def test_identical_runs_too_large_to_share_each_count_towards_the_limit(open_lab):
    lab, large = open_lab(FakeWorker(held=True)), RECIPE.but(hidden=(1024, 1024))  # 21 MB each
    with pytest.raises(Refusal, match="busy"):
        for number in range(20):
            lab.session(f"pupil {number}").start(MNIST, large)


def test_a_follower_pauses_steps_and_resumes_alone(open_lab):
    lab, long = open_lab(), RECIPE.but(epochs=60)
    first, session = train(lab, "first", long), lab.session("second")
    run = session.start(MNIST, long)
    eventually(lambda: run.step)
    session.pause(run)
    step = session.wait(run, 60).step
    session.step(run)
    assert (session.wait(run, 60).step, run.status) == (step + 1, Status.PAUSED)
    session.resume(run)
    assert session.wait(run, 60).step == first.step
    assert (first.reused, run.reused) == (False, True)


def test_runs_that_took_the_same_step_alone_share_again(open_lab, slices):
    lab = open_lab()
    sessions = [lab.session(f"pupil {number}") for number in range(8)]
    runs = [it.wait(it.start(MNIST, RECIPE, one_step=True), 60) for it in sessions]
    for session, run in zip(sessions, runs, strict=True):
        session.resume(run)
    assert {it.wait(run, 60).step for it, run in zip(sessions, runs, strict=True)} == {469}
    assert slices.call_count == 8 + 5


def test_a_follower_follows_again_after_a_pause(open_lab, slices):
    lab, long = open_lab(), RECIPE.but(epochs=5)
    train(lab, "first", long)
    computed, session = slices.call_count, lab.session("second")
    run = session.start(MNIST, long)
    eventually(lambda: run.step)
    session.pause(run)
    session.resume(session.wait(run, 60))
    assert session.wait(run, 60).status is Status.FINISHED
    assert slices.call_count == computed + 1  # the score at the pause


def test_stored_weights_are_never_swapped_for_another_runs(open_lab):
    lab = open_lab()
    session = lab.session("first")
    stored = session.wait(session.start(MNIST, RECIPE, one_step=True), 60)
    lab.close()  # the next server may have another processor, or be another release
    lab = open_lab()
    other, session = lab.session("second"), lab.session("first")
    other.resume(fresh := other.wait(other.start(MNIST, RECIPE, one_step=True), 60))
    other.wait(fresh, 60)
    session.resume(run := session.run(stored.id))
    assert (session.wait(run, 60).status, run.reused) == (Status.FINISHED, False)


def test_a_follower_is_let_in_when_memory_is_spoken_for(open_lab, monkeypatch):
    lab = open_lab(worker := FakeWorker(held=True))
    leader = lab.session("first").start(MNIST, RECIPE)
    worker.release()
    eventually(lambda: leader.step)
    monkeypatch.setattr("core.runs.queue.TRAINING_BYTES", 0)
    with pytest.raises(Refusal, match="busy"):
        lab.session("loner").start(MNIST, RECIPE.but(seed=1))
    follower = lab.session("second").start(MNIST, RECIPE)
    eventually(lambda: follower.reused)


def test_a_reused_runs_history_has_no_times(open_lab):
    lab = open_lab()
    runs = [train(lab, visitor) for visitor in ("first", "second")]
    for run in runs:
        run.history += History(scores=(Score(1.0, 2.5, 0.3, 0.9, 0.4, 0.8),))
    rows = [downloads(lab, run)["history.csv"]().splitlines()[1] for run in runs]
    assert rows == ["1.0,2.5,0.3,0.9,0.4,0.8,,", "1.0,,0.3,0.9,0.4,0.8,,"]


def test_uploads_and_other_recipes_are_never_shared(open_lab, slices):
    lab = open_lab()
    table = offer_shop(lab.session("owner"))
    runs = [train(lab, "owner", source=table) for _ in range(2)]
    runs += [train(lab, "owner", RECIPE.but(seed=seed)) for seed in range(2)]
    assert not any(run.reused for run in runs)
    assert slices.call_count == 2 * 1 + 2 * 5


def test_old_slices_make_room_for_new_ones(open_lab):
    lab = open_lab(shared_mb=1)
    for seed in range(12):
        train(lab, "first", RECIPE.but(seed=seed))
    assert train(lab, "second", RECIPE.but(seed=11)).reused
    assert not train(lab, "second", RECIPE.but(seed=0)).reused


def test_followers_store_one_checkpoint_that_lasts_as_long_as_any_of_them(open_lab, sql):
    lab = open_lab()
    runs = {name: train(lab, name) for name in ("leader", "forgets", "deletes", "goes on", "stays")}
    assert sql("SELECT count(*) FROM shared") == [(1,)]
    assert lab._store.usage("stays").bytes == pytest.approx(lab._store.usage("leader").bytes, 0.01)

    lab.session("leader").delete()
    lab.session("forgets").delete()
    lab.session("deletes").delete([runs["deletes"].id])
    lab.session("goes on").train_further(runs["goes on"])
    lab.session("goes on").wait(runs["goes on"], 60)
    lab.close()
    lab = open_lab()
    for name, steps in {"stays": 469, "goes on": 938}.items():
        assert lab.session(name).run(runs[name].id).checkpoint.weights[0] == steps
        lab.session(name).delete()
    assert sql("SELECT count(*) FROM shared") == sql("SELECT count(*) FROM sharers") == [(0,)]


def test_only_a_run_that_is_alone_has_its_scores_hurried(open_lab, slices):
    lab = open_lab(worker := FakeWorker(held=True))
    lab.session("first").start(MNIST, RECIPE)
    eventually(lambda: worker.waiting)
    lab.session("second").start(MNIST, RECIPE.but(seed=1))
    worker.release()
    eventually(lambda: slices.call_count == 2)
    assert [call.args[-1] for call in slices.call_args_list] == [True, False]


@pytest.mark.parametrize("ending", ["the class finishes", "it has waited long enough"])
def test_a_large_network_gives_way_to_a_class(open_lab, monkeypatch, ending):
    monkeypatch.setattr("core.runs.scheduler.GIVE_WAY_SECONDS", math.inf)
    classes, spare = FakeWorker(held=True), FakeWorker()
    lab = open_lab(classes)
    pupils = [lab.session(f"pupil {number}") for number in range(5)]
    runs = [pupil.start(MNIST, RECIPE) for pupil in pupils]
    eventually(lambda: classes.waiting)
    lab._scheduler.add_worker(spare)
    loner = lab.session("loner")
    large = loner.start(MNIST, RECIPE.but(hidden=(1024,) * 3))
    eventually(lambda: large.step)  # a first point comes at once
    assert train(lab, "small", RECIPE.but(hidden=(3,))).status is Status.FINISHED
    assert large.step == fakes.SLICE_STEPS

    if ending == "the class finishes":
        classes.close()
    else:
        monkeypatch.setattr("core.runs.scheduler.GIVE_WAY_SECONDS", 0)
    assert loner.wait(large, 60).status is Status.FINISHED
    assert any(run.step for run in runs) == (ending == "the class finishes")


def test_it_does_not_give_way_to_a_class_that_only_follows(open_lab, monkeypatch):
    monkeypatch.setattr("core.runs.scheduler.GIVE_WAY_SECONDS", math.inf)
    lab = open_lab()
    train(lab, "teacher")
    monkeypatch.setattr("core.runs.scheduler.FOLLOW_SECONDS", 1000)  # so the class stays
    for number in range(5):
        lab.session(f"pupil {number}").start(MNIST, RECIPE)
    assert train(lab, "loner", RECIPE.but(hidden=(1024,) * 3)).status is Status.FINISHED


def test_a_paced_run_makes_up_for_the_time_that_it_waited(open_lab, slices):
    lab, toy = open_lab(worker := FakeWorker(held=True)), toy_source(Toy())
    run = lab.session("learner").start(toy, TOYS["Default"])
    eventually(lambda: worker.waiting)
    lab.session("other").start(MNIST, RECIPE)
    worker.release()
    eventually(lambda: slices.call_count == 2 and worker.waiting)
    time.sleep(1)  # the other's slice is long
    step = run.step
    worker.close()
    lab.session("learner").wait(run, 60)
    first, later, *_ = (it.args[3] for it in slices.call_args_list if it.args[0] == run.recipe)
    assert later - step > 4 * first
