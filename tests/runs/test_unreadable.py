"""One damaged record costs its owner that record alone, and never passes unmentioned."""

import pytest

from core.data.sources import MNIST, Source, toy_source
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.sweeps import Sweep
from tests.helpers import eventually
from tests.runs.tables import offer_shop

RECIPE = Recipe(hidden=(2,), epochs=1)


def summary(key, value):
    return f"UPDATE runs SET summary = json_set(summary, '$.{key}', '{value}') WHERE id = ?"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE runs SET summary = '{' WHERE id = ?", "description"),
        ("UPDATE runs SET summary = CAST(x'fffe80' AS TEXT) WHERE id = ?", "description"),
        (summary("created", "yesterday"), "description"),
        (summary("recipe.learning_rate", "99"), "Learning rate must be"),
        (summary("recipe.colour", "red"), "colour"),
        (summary("source.detail", "noise=7"), "Noise must be"),
        (summary("source.kind", "sounds"), "sounds"),
        ("UPDATE runs SET history = x'00' WHERE id = ?", "curves"),
        ("UPDATE checkpoints SET arrays = substr(arrays, 1, 200) WHERE run = ?", "weights"),
        ("DELETE FROM checkpoints WHERE run = ?", "weights"),
    ],
)
def test_an_unreadable_run_hides_no_other_and_can_be_deleted(open_lab, sql, damage, cause):
    lab = open_lab()
    session = lab.session("owner")
    good, bad = (session.wait(session.start(toy_source(Toy()), RECIPE, False)) for _ in range(2))
    lab.close()
    sql(damage, bad.id)
    lab = open_lab()
    session = lab.session("owner")
    assert session.run(bad.id) is None
    assert [run.id for run in session.runs()] == [good.id]
    (unreadable,) = session.unreadable()
    assert unreadable.id == bad.id
    assert cause in unreadable.cause
    assert lab.session("stranger").unreadable() == []
    session.delete([bad.id])
    assert session.unreadable() == []
    assert sql("SELECT id FROM runs") == [(good.id,)]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("'['", "description"),
        ("json_set(description, '$[1].epochs', '0')", "Epochs must be"),
        ("json_set(description, '$[2].seed[0]', '-1')", "Seed must be"),
        ("json_set(description, '$[3]', 0)", "description"),
    ],
)
def test_an_unreadable_sweep_hides_no_other_and_can_be_deleted(open_lab, sql, description, cause):
    session, ids = open_lab().session("owner"), []
    for seed in (1, 2):
        ids.append(session.start_sweep(Sweep(MNIST, RECIPE, {"seed": (seed,)})))
        eventually(lambda: not session.active(ids[-1]))
    good, bad = ids
    sql(f"UPDATE sweeps SET description = {description} WHERE id = ?", bad)
    (unreadable,) = session.unreadable()
    assert unreadable.id == bad
    assert cause in unreadable.cause
    assert list(session.sweeps()) == [good]
    session.delete([bad])
    assert session.unreadable() == []
    assert sql("SELECT sweep FROM runs") == [(good,)]


def test_a_toy_out_of_range_is_refused_and_not_reset():
    with pytest.raises(Refusal, match="Noise must be"):
        Source("toy", "noise=7").load()


def test_a_damaged_table_is_refused_with_its_cause(open_lab, sql):
    lab = open_lab()
    session = lab.session("owner")
    run = session.wait(session.start(offer_shop(session), RECIPE))
    lab.close()
    sql("UPDATE tables SET rows = x'00'")
    with pytest.raises(Refusal, match="stored table could not be read"):
        open_lab().session("owner").train_further(run)
