"""Exports are run in a clean process, which cannot import this project."""

import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from core import export
from core.data.housing import FEATURES, housing
from core.data.mnist import mnist
from core.data.toys import FEATURES as TOY_FEATURES
from core.data.toys import Toy
from core.presets import DIGITS, HOUSING, TOYS, table_recipe
from core.runs import run as runs
from core.runs.shelf import toy_source

TOY = Toy(pattern="circle", features=tuple(TOY_FEATURES))
CASES = {  # source, recipe, the call that prepares the raw test rows, and the seed noise
    "digits": (runs.MNIST, DIGITS["Default"].but(epochs=2), "prepare(np.load('raw.npy'))", 0.005),
    "housing": (
        runs.HOUSING,
        HOUSING["Default"].but(dropout=0.05),
        "prepare(pd.read_csv('raw.csv'), INPUTS)",
        0.015,
    ),
    "shortcut": (
        runs.HOUSING,
        table_recipe(20_640).but(epochs=5, l1=1e-5),
        "prepare(pd.read_csv('raw.csv'), INPUTS)",
        0.03,
    ),
    "toy": (
        toy_source(TOY),
        TOYS["Default"].but(activation="leaky_relu", epochs=20),
        "prepare(np.load('points.npy'))",
        0.02,
    ),
}


def run_cleanly(folder, script):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("name", CASES)
def test_the_model_gives_our_answers_and_the_script_our_result(lab, train, tmp_path, name):
    source, recipe, preparation, noise = CASES[name]
    run = train(source, recipe)
    network, data = lab.network(run), lab.shelf.dataset(run.visitor, source, recipe)
    (tmp_path / "model.keras").write_bytes(export.keras_file(lab, run, network))
    (tmp_path / "prepare_inputs.py").write_text(export.input_module(lab, run), encoding="utf-8")
    zipfile.ZipFile(io.BytesIO(export.training_kit(lab, run))).extractall(tmp_path)
    np.save(tmp_path / "raw.npy", mnist().x_test.reshape(-1, 28, 28))
    np.save(tmp_path / "points.npy", TOY.points()[0][data.train_rows :])
    housing().test[list(FEATURES)[::-1]].to_csv(tmp_path / "raw.csv")

    printed = run_cleanly(
        tmp_path,
        "import keras, runpy, numpy as np, pandas as pd; from prepare_inputs import *\n"
        f"np.save('answers.npy', keras.saving.load_model('model.keras')({preparation}))\n"
        "runpy.run_path('train.py')",
    )
    ours = lab.ask("probes:predict_test", network, data)
    expected = ours if data.classes else data.in_units(ours)[:, None]
    np.testing.assert_allclose(np.load(tmp_path / "answers.npy"), expected, rtol=1e-4, atol=1e-4)
    assert float(printed.split()[-1]) == pytest.approx(run.score.test_metric, abs=noise)


def test_a_script_with_augmentation_runs(lab, train, tmp_path):
    run = train(runs.MNIST, DIGITS["Default"].but(hidden=(32,), epochs=1, augmentation=("affine",)))
    zipfile.ZipFile(io.BytesIO(export.training_kit(lab, run))).extractall(tmp_path)
    printed = run_cleanly(tmp_path, "import runpy; runpy.run_path('train.py')")
    assert float(printed.split()[-1]) == pytest.approx(run.score.test_metric, abs=0.02)


def test_weights_and_history(lab, train):
    run = train(runs.HOUSING, HOUSING["Tutorial: concise"].but(epochs=3))
    weights = np.load(io.BytesIO(export.weights_file(lab, lab.network(run))))
    np.testing.assert_array_equal(weights["hidden_2_kernel"], run.checkpoint.weights[2])
    history = pd.read_csv(io.StringIO(export.history_csv(run.history)))
    assert list(history.epoch) == [1, 2, 3]
    assert history.test_metric.iloc[-1] == pytest.approx(run.score.test_metric)
