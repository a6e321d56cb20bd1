import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core.data import sources
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import HOUSING, table_recipe
from core.records import History
from core.runs.datasets import DatasetCache
from core.runs.repository import RunRepository
from core.runs.run import Status
from core.runs.store import DAY, Store, StoreError
from core.runs.sweeps import Sweep
from tests.helpers import assert_same_weights
from tests.runs.tables import ROWS, offer_shop


@pytest.fixture(scope="module")
def finished(lab):
    recipe = HOUSING["Tutorial: concise"].but(epochs=2, early_stopping=True)
    session = lab.session("owner")
    return session.wait(session.start(sources.HOUSING, recipe))


def test_a_run_comes_back_whole(finished, path):
    with closing(Store(path)) as store:
        store.save(finished)
    with closing(Store(path)) as store:
        loaded = store.load("owner", finished.id)
    apart = {"checkpoint": None, "lineage": None}
    assert vars(loaded) | apart == vars(finished) | apart
    assert loaded.lineage != finished.lineage  # another server may have computed it
    unstored = {"id": None}
    np.testing.assert_equal(
        vars(loaded.checkpoint) | unstored, vars(finished.checkpoint) | unstored
    )


def test_nobody_reaches_anothers_runs_or_tables(open_lab):
    lab = open_lab()
    owner, stranger = lab.session("owner"), lab.session("stranger")
    run = owner.wait(owner.start(offer_shop(owner), table_recipe(ROWS)))
    sweep = owner.start_sweep(Sweep(sources.MNIST, Recipe(epochs=1), {"seed": (1,)}))
    assert (stranger.runs(), stranger.runs(sweep), stranger.active(sweep)) == ([], [], [])
    assert (stranger.sweeps(), stranger.sweep_results(sweep)) == ({}, {})
    assert (stranger.run(run.id), stranger.network(run)) == (None, None)
    assert stranger.history(run) == History() != owner.history(run)
    for steer in ("pause", "stop", "step", "resume", "train_further"):
        with pytest.raises(Refusal):
            getattr(stranger, steer)(run)
    with pytest.raises(Refusal, match="no longer"):
        stranger.start(run.source, run.recipe)
    stranger.label(run.id, name="Mine")
    stranger.delete([run.id])
    x = owner.dataset(run.source, run.recipe).x
    lab.close()

    lab = open_lab()
    owner = lab.session("owner")
    assert lab.session("stranger").run(run.id) is None
    assert owner.run(run.id).name == "Run 1"
    np.testing.assert_array_equal(owner.dataset(run.source, run.recipe).x, x)
    owner.delete()
    assert owner.usage() == (0, 0)
    with pytest.raises(Refusal, match="no longer"):
        owner.problem(run.source)


def test_rename_pin_and_expiry(finished, path):
    store = Store(path)
    repository, pinned = (
        RunRepository(store, DatasetCache(store), 100),
        replace(finished, id="pinned"),
    )
    repository.add(replace(finished))
    repository.add(pinned)
    repository.label("owner", "pinned", name="  Keep   me ", pinned=True)
    store.expire(time.time() + 29 * DAY)
    assert store.usage("owner").runs == 2
    store.expire(time.time() + 31 * DAY)
    assert [run.name for run in store.runs("owner")] == ["Keep me"]
    assert [store.visit("owner"), store.visit("owner")] == [1, 0]


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("QUOTA_RUNS", 2, "quota"), ("QUOTA_MB", 2, "quota"), ("", 0, "space for runs is full")],
)
def test_a_full_quota_refuses_and_drops_nothing(open_lab, sql, monkeypatch, limit, value, words):
    session = open_lab(disk_mb=100 if limit else 2).session("owner")
    small = Recipe(hidden=(2,), epochs=1)
    kept = [session.wait(session.start(sources.MNIST, small)) for _ in range(2)]
    stored = sql("SELECT * FROM runs JOIN checkpoints ON run = id")
    if limit:
        monkeypatch.setattr(f"core.runs.repository.{limit}", value)
    with pytest.raises(Refusal, match=words):
        session.start(sources.MNIST, Recipe())
    assert session.runs() == kept[::-1]
    assert sql("SELECT * FROM runs JOIN checkpoints ON run = id") == stored


@pytest.mark.parametrize(
    ("fault", "repair", "words"),
    [
        ("max_page_count = 1", "max_page_count = 99999", "full"),
        ("query_only = 1", "query_only = 0", "read-only"),
    ],
)
def test_a_run_outlasts_a_full_or_read_only_disk(finished, path, fault, repair, words):
    store = Store(path)
    repository = RunRepository(store, DatasetCache(store), 100)
    store._db.execute(f"PRAGMA {fault}")
    repository.add(replace(finished))
    assert words in repository.summaries("owner")[0].unsaved
    store._db.execute(f"PRAGMA {repair}")
    repository.save_again()
    store.close()
    assert_same_weights(Store(path).load("owner", finished.id).checkpoint, finished.checkpoint)


def test_a_table_that_the_disk_refused_is_saved_with_its_run(open_lab, monkeypatch):
    def full(*_):
        raise StoreError("The server's disk is full.")

    lab = open_lab()
    session = lab.session("owner")
    with monkeypatch.context() as broken:
        broken.setattr(Store, "save_table", full)
        run = session.wait(session.start(offer_shop(session), table_recipe(ROWS)))
        assert "full" in run.unsaved
    lab.close()
    assert not run.unsaved
    assert len(open_lab().session("owner").problem(run.source).rows) == ROWS


@pytest.mark.parametrize("damage", ["garbage", "scrambled", "newer"])
def test_a_damaged_or_newer_store_is_never_written(finished, path, damage):
    with closing(Store(path)) as store:
        store.save(finished)
        if damage == "newer":
            store._db.execute("PRAGMA user_version = 99")
    content = path.read_bytes()
    content = {"garbage": b"no" * 9000, "scrambled": content[:8192] + bytes(9000)}.get(
        damage, content
    )
    path.write_bytes(content)
    with pytest.raises(StoreError):
        Store(path)
    assert path.read_bytes() == content


def test_the_lab_trains_without_its_store(path, open_lab):
    path.write_bytes(b"no" * 9000)
    lab = open_lab()
    session = lab.session("owner")
    assert session.wait(session.start(sources.MNIST, Recipe(epochs=1))).status is Status.FINISHED
    assert "cannot be opened" in lab.trouble
    assert path.read_bytes() == b"no" * 9000


WRITER = """
import sys, pathlib, numpy as np
from core.recipe import Recipe
from core.records import Checkpoint
from core.data.sources import MNIST
from core.runs.run import Run
from core.runs.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for number in range(500):
    run = Run("owner", MNIST, Recipe(), True, number)
    run.checkpoint = Checkpoint([np.full(300_000, number)])
    store.save(run)
    print(run.id, flush=True)
"""


def test_a_kill_during_writes_loses_no_saved_run(path):
    saved = []
    for delay in (0, 0.003, 0.007, 0.013):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE, text=True
        ) as writer:
            saved += [writer.stdout.readline().strip() for _ in range(3)]
            time.sleep(delay)
            writer.kill()
            saved += writer.stdout.read().split()
    store = Store(path)
    assert set(saved) <= {run.id for run in store.runs("owner")}
    for run in store.runs("owner"):
        assert (store.load("owner", run.id).checkpoint.weights[0] == run.number).all()


def test_marks_are_one_visitors_and_last_as_long_as_pinned_runs(open_lab):
    lab = open_lab()
    ann, bob = lab.session("ann"), lab.session("bob")
    for who, value in [(ann, "begun"), (ann, "done"), (bob, "begun")]:
        who.mark("xor", value)
    bob.delete()
    lab._store.expire(time.time() + 364 * 86_400)
    assert (ann.marks(), bob.marks()) == ({"xor": "done"}, {})
    lab._store.expire(time.time() + 366 * 86_400)
    assert ann.marks() == {}
