"""Stores that earlier versions wrote. The files are dumps of real ones, never to be regenerated."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core.runs import schema
from core.runs.calls import engine, probes
from core.runs.run import Status
from core.runs.store import Store, StoreError
from tests.helpers import eventually

FOLDER = Path(__file__).with_name("released")
OWNER = "0123456789abcdef0123456789abcdef"
DUMP = gzip.decompress((FOLDER / "store.sql.gz").read_bytes()).decode()
PREDICTIONS = json.loads((FOLDER / "predictions.json").read_text())


def restore(path, dump=DUMP):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(dump)


@pytest.fixture
def released(released_lab):
    return released_lab.session(OWNER)


def test_a_store_in_format_1_opens_and_trains_on(lab, open_lab, path):
    restore(path, Path(__file__).with_name("format_1.sql").read_text())
    session = open_lab().session("owner")
    (summary,) = session.runs()
    run = session.run(summary.id)
    assert (run.name, run.status) == ("Run 1", Status.FINISHED)
    assert (run.recipe.hidden, run.step) == ((3,), 4)
    data = session.dataset(run.source, run.recipe)
    errors = data.report(lab.call_quick(probes.predict, session.network(run), data.x_test))
    assert errors["RMSE"] == pytest.approx(run.score.test_metric, rel=1e-4)
    longer = run.recipe.but(rounds=2)
    assert lab.call_slow(engine.advance, longer, data, run.checkpoint)[0].step == 8


def test_every_released_run_is_listed_as_it_was(open_lab, path):
    restore(path)
    session = open_lab().session(OWNER)
    runs = session.runs()
    finished = dict.fromkeys(PREDICTIONS, Status.FINISHED)
    assert {run.name: run.status for run in runs} == finished | {"paused": Status.PAUSED}
    assert [run.name for run in runs if run.pinned] == ["housing"]
    assert session.unreadable() == []


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_released_run_predicts_the_same_and_trains_on(lab, released, name):
    run = released.run(next(run.id for run in released.runs() if run.name == name))
    data, step = released.dataset(run.source, run.recipe), run.step
    predicted = lab.call_quick(probes.predict, released.network(run), data.x_test)
    np.testing.assert_allclose(predicted[:8], PREDICTIONS[name], rtol=1e-4, atol=1e-5)
    released.train_further(run)
    assert released.wait(run, 200).status is Status.FINISHED
    assert run.step == run.steps > step


def test_a_released_sweep_is_taken_up_where_it_stopped(released):
    (id,) = released.sweeps()
    cells = [run for (run,) in released.sweep_results(id).values()]
    assert [run.status for run in cells] == [Status.FINISHED, Status.FINISHED, Status.STOPPED]
    released.resume_sweep(id)
    eventually(lambda: not released.active(id))
    assert [run.status for run in released.runs(id)] == [Status.FINISHED] * 3


def test_format_2_turns_the_shortcut_off_for_classifiers_only(path, sql):
    restore(path)
    sql("UPDATE runs SET summary = json_set(summary, '$.recipe.shortcut', 'on') WHERE sweep != ''")
    sql("UPDATE sweeps SET description = json_set(description, '$[1].shortcut', 'on')")
    sql("UPDATE runs SET summary = '{' WHERE summary LIKE '%\"name\": \"toy\"%'")
    with closing(Store(path)) as store:
        assert [run.name for run in store.runs(OWNER) if run.recipe.shortcut] == [
            "table regression"
        ]
        (id,) = store.sweeps(OWNER)
        assert [run.recipe.shortcut for run in store.runs(OWNER, id)] == [False] * 3
        assert len(store.unreadable(OWNER)) == 1
    assert sql("SELECT json_extract(description, '$[1].shortcut') FROM sweeps") == [("off",)]
    assert sql("PRAGMA user_version") == [(schema.VERSION,)]


def test_a_migration_that_fails_changes_nothing(path, sql):
    restore(path)
    sql(
        "CREATE TRIGGER fault BEFORE UPDATE ON runs WHEN old.summary LIKE '%two classes%' "
        "BEGIN SELECT raise(ABORT, 'disk trouble'); END"
    )
    everything = ("SELECT sql FROM sqlite_master", "SELECT * FROM runs", "PRAGMA user_version")
    before = list(map(sql, everything))
    with pytest.raises(StoreError):
        Store(path)
    assert list(map(sql, everything)) == before
