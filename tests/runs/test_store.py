import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core.errors import Refusal
from core.presets import HOUSING, table_recipe
from core.recipe import Recipe
from core.runs import run as runs
from core.runs.library import Library
from core.runs.run import Status, new_id
from core.runs.shelf import Shelf
from core.runs.store import DAY, Store, StoreError
from tests.helpers import assert_same_weights
from tests.test_tabular import offer, shop


@pytest.fixture(scope="module")
def finished(lab):
    recipe = HOUSING["Tutorial: concise"].but(epochs=2, early_stopping=True)
    return lab.wait(lab.start("owner", runs.HOUSING, recipe))


def test_a_run_comes_back_whole(finished, path):
    with closing(Store(path)) as store:
        store.save(finished)
    with closing(Store(path)) as store:
        loaded = store.load("owner", finished.id)
    assert vars(loaded) | {"checkpoint": None} == vars(finished) | {"checkpoint": None}
    np.testing.assert_equal(vars(loaded.checkpoint), vars(finished.checkpoint))


def test_nobody_reaches_anothers_runs_or_tables(lab, visitor, train):
    run, stranger = train(offer(lab, visitor, shop(), "price"), table_recipe(300)), new_id()
    assert lab.library.runs(stranger) == []
    assert lab.library.get(stranger, run.id) is None
    assert lab.store.load(stranger, run.id) is None
    with pytest.raises(Refusal, match="no longer"):
        lab.start(stranger, run.source, run.recipe)
    lab.delete(stranger, [run.id])
    assert lab.store.load(visitor, run.id)
    stored = Shelf(lab.store).dataset(visitor, run.source, run.recipe)
    np.testing.assert_array_equal(stored.x, lab.shelf.dataset(visitor, run.source, run.recipe).x)

    lab.delete(visitor)
    assert lab.store.usage(visitor) == (0, 0)
    with pytest.raises(Refusal, match="no longer"):
        lab.shelf.table(visitor, run.source)


def test_rename_pin_and_expiry(finished, path):
    store = Store(path)
    library, pinned = Library(store, Shelf(store), 100), replace(finished, id="pinned")
    library.add(replace(finished))
    library.add(pinned)
    library.label("owner", "pinned", name="  Keep   me ", pinned=True)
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
    lab, small = open_lab(disk_mb=100 if limit else 2), Recipe(hidden=(2,), epochs=1)
    kept = [lab.wait(lab.start("owner", runs.MNIST, small)) for _ in range(2)]
    stored = sql("SELECT * FROM runs JOIN checkpoints ON run = id")
    if limit:
        monkeypatch.setattr(f"core.runs.library.{limit}", value)
    with pytest.raises(Refusal, match=words):
        lab.start("owner", runs.MNIST, Recipe())
    assert lab.library.runs("owner") == kept[::-1]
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
    library = Library(store, Shelf(store), 100)
    store._db.execute(f"PRAGMA {fault}")
    library.add(replace(finished))
    assert words in library.runs("owner")[0].unsaved
    store._db.execute(f"PRAGMA {repair}")
    library.save_again()
    store.close()
    assert_same_weights(Store(path).load("owner", finished.id).checkpoint, finished.checkpoint)


def test_a_table_that_the_disk_refused_is_saved_with_its_run(lab, visitor, train, monkeypatch):
    def full(*_):
        raise StoreError("The server's disk is full.")

    with monkeypatch.context() as broken:
        broken.setattr(lab.store, "save_table", full)
        run = train(offer(lab, visitor, shop(), "price"), table_recipe(300))
        assert "full" in run.unsaved
    lab.library.save_again()
    assert not run.unsaved
    assert len(Shelf(lab.store).problem(visitor, run.source).rows) == 300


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
    assert lab.wait(lab.start("owner", runs.MNIST, Recipe(epochs=1))).status is Status.FINISHED
    assert "cannot be opened" in lab.trouble
    assert path.read_bytes() == b"no" * 9000


WRITER = """
import sys, pathlib, numpy as np
from core.recipe import Recipe
from core.runs.records import Checkpoint
from core.runs.run import MNIST, Run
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
