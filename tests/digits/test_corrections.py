import threading
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core.data.mnist import mnist
from core.data.sources import MNIST
from core.digits.reader import shipped_network
from core.digits.strokes import prepare
from core.digits.tuning import tuning_recipe
from core.errors import Refusal
from core.recipe import Recipe
from core.records import Tuned
from core.runs import repository
from core.runs.calls import probes
from core.runs.copies import Copies, Original
from core.runs.datasets import DatasetCache
from core.runs.store import DAY, Store
from tests.digits.handwriting import DIGITS, arc, placed

SHIPPED = Original("", "Shipped network", shipped_network())
ONE, SEVEN = (prepare(placed(DIGITS[at][1], 100, 0, 0)) for at in (1, 9))


def answers(lab, network, pictures):
    x = np.reshape(pictures, (len(pictures), -1))
    return lab.call_quick(probes.predict, network, x).argmax(axis=1)


def test_tuning_cuts_errors_on_a_writers_unseen_digits_and_keeps_mnist(lab):
    quirks = [
        (1, [[(10, 12), (70, 0), (55, 100)]]),
        (4, [[(55, 0), (20, 80), (60, 85), (68, 60), (66, 100)]]),
        (9, [arc(50, 18, 18, 18, 300, 20) + arc(45, 65, 35, 35, 300, 520)]),
    ]
    rng = np.random.default_rng(0)

    def written(copies):
        wobbly = [
            prepare([s + rng.normal(0, 3, s.shape) for s in placed(strokes, 200, 30, 30)])
            for _, strokes in quirks * copies
        ]
        return wobbly, [label for label, _ in quirks] * copies

    (taught, labels), (unseen, truth) = written(3), written(20)
    both = shipped_network(), lab.fine_tune(shipped_network(), taught, labels).network
    before, after = ((answers(lab, network, unseen) != truth).sum() for network in both)
    assert after < before / 2
    before, after = ((answers(lab, it, mnist().x_test) == mnist().y_test).sum() for it in both)
    assert before - after <= 20


def test_a_copy_moves_no_further_than_its_samples_need(lab):
    def moved(label):
        tuned = lab.fine_tune(shipped_network(), [SEVEN], [label]).network
        return np.linalg.norm(tuned.weights[0] - shipped_network().weights[0])

    assert moved(7) < moved(1) / 3


def test_a_copy_of_a_run_stays_its_copy_within_the_cap_even_once_the_run_is_gone(lab, visitor):
    recipe = Recipe(hidden=(32,), epochs=1, learning_rate=0.01, normalisation="batch")
    mine = lab.session(visitor)
    run = mine.wait(mine.start(MNIST, recipe))
    original = Original(run.id, run.name, mine.network(run))
    first = mine.copies.correct(original, SEVEN, 1)
    mine.delete([run.id])
    copy = mine.copies.correct(replace(original, network=None), ONE, 1)
    network = mine.copies.network(copy)
    assert (list(mine.copies.all()), copy.labels) == ([f"copy-{run.id[:8]}"], [1, 1])
    np.testing.assert_array_equal(
        network.weights[4:6], original.network.weights[4:6]
    )  # moving statistics
    assert not np.array_equal(network.weights[0], original.network.weights[0])
    assert first.mnist[0] == copy.mnist[0] <= copy.mnist[1] + 0.002
    with pytest.raises(Refusal, match="nothing was changed"):
        lab.fine_tune(network, [SEVEN], [1], most_forgotten=-1)
    mine.delete()
    assert (mine.copies.all(), mine.copies.network(copy), mine.usage().bytes) == ({}, None, 0)


def test_tuning_uses_all_its_rows_and_their_true_labels():
    tuning = tuning_recipe(Recipe(training_rows=10, label_noise=0.5, rounds=3, validation=0.2))
    assert (tuning.training_rows, tuning.label_noise, tuning.rounds, tuning.held_out) == (
        0,
        0,
        1,
        0,
    )


def copies_in(store, visitor):
    def tune(network, pictures, labels, most_forgotten):
        tuned = replace(network, key=f"{labels}", weights=[np.array(labels, np.float32)])
        return Tuned(tuned, (0.0, 1.0), (0.99, 0.99))

    runs = repository.RunRepository(store, DatasetCache(store), 100)
    return Copies(visitor, store, runs, tune)


def test_a_copy_outlasts_a_restart_is_private_and_counts_and_expires(tmp_path, monkeypatch):
    with closing(Store(tmp_path / "runs.sqlite")) as store:
        for pixels, label in [(SEVEN, 2), (ONE, 1), (SEVEN, 7)]:
            copies_in(store, "ann").correct(SHIPPED, pixels, label)
    with closing(Store(tmp_path / "runs.sqlite")) as store:
        ann, bob = copies_in(store, "ann"), copies_in(store, "bob")
        ann.release()
        copy = ann.all()["copy"]
        np.testing.assert_array_equal(copy.samples, [ONE, SEVEN])
        assert copy.labels == ann.network(copy).weights[0].tolist() == [1, 7]
        assert copy.has_seen(np.roll(SEVEN, 1)) and not copy.has_seen(SEVEN.T)
        assert (bob.all(), bob.network(copy)) == ({}, None)
        ann.undo(SHIPPED)
        assert ann.all()["copy"].labels == [1]

        assert store.usage("ann").bytes > 0
        monkeypatch.setattr(repository, "QUOTA_MB", 1)
        with pytest.raises(Refusal, match="quota"):
            bob.correct(SHIPPED, ONE, 1)
        store.expire(time.time() + 31 * DAY)
        assert (ann.all(), store.visit("ann")) == ({}, 1)


def test_deleting_all_data_during_a_correction_leaves_no_copy(lab, visitor):
    mine = lab.session(visitor)
    deleting = threading.Thread(target=mine.delete)

    def tune(network, *_):
        deleting.start()
        deleting.join(0.3)
        return Tuned(network, (0.0, 1.0), (0.99, 0.99))

    replace(mine.copies, _tune=tune).correct(SHIPPED, ONE, 1)
    deleting.join()
    assert (mine.copies.all(), mine.usage().bytes) == ({}, 0)


@pytest.mark.parametrize("column", ["description", "weights"])
def test_a_damaged_copy_is_set_aside_and_can_be_deleted(column):
    with closing(Store(None)) as store:
        mine = copies_in(store, "ann")
        copy = mine.correct(SHIPPED, ONE, 1)
        mine.release()
        store._db.execute(f"UPDATE copies SET {column} = x'00'")
        assert (mine.network(copy), mine.all()) == (None, {})
        assert [it.id for it in store.unreadable("ann")] == ["copy"]
        mine.delete("copy")
        assert not store.unreadable("ann")
