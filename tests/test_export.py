"""Exported files against NumPy and scikit-learn. The script runs in a process of its own."""

import ast
import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, root_mean_squared_error

from core import export
from core.data.housing import housing
from core.data.mnist import mnist
from core.data.tabular import prepare_problem
from core.data.toys import Toy, toy_data
from core.nn import loop
from core.nn.engine import advance
from core.nn.probes import parameter_names
from core.nn.saving import keras_file
from core.recipe.presets import DIGITS, HOUSING, TOYS
from core.records import Network
from tests.engine.test_linear_start import SMALL, weak_signal

BINNED = HOUSING["Default"].but(epochs=2, dropout=0.05, early_stopping=True, shortcut=True)
CASES = {
    "digits": lambda: (DIGITS["Default"].but(epochs=1), mnist()),
    "housing": lambda: (BINNED, prepare_problem(housing(), BINNED).data),
    "table": lambda: (SMALL.but(epochs=3), weak_signal(150, 4)),
    "toy": lambda: (TOYS["Default"].but(epochs=20), toy_data(Toy(pattern="circle"))),
}


def trained(name):
    recipe, data = CASES[name]()
    checkpoint, history = advance(recipe, data)
    network = Network(f"export {name}", recipe, data.shape, checkpoint.result)
    return network, data, checkpoint.score, history


def inputs(data):
    return data.x_test / np.float32(255 if data.shape.pixels else 1)


def numpy_answers(network, data):
    """The test rows' answers, worked out from `weights.npz`."""
    weights = np.load(io.BytesIO(export.weights_file(network, parameter_names(network))))
    recipe = network.recipe
    h = x = inputs(data).astype(float)

    def dense(name, h):
        return h @ weights[f"{name}_kernel"] + weights[f"{name}_bias"]

    if recipe.binned:
        ramps = np.clip(x[:, :, None] * recipe.bins - np.arange(recipe.bins), 0, 1)
        h = np.einsum("rfb,fbe->rfe", ramps, weights["embedding_kernel"])
        h = np.maximum(h + weights["embedding_bias"], 0).reshape(len(x), -1)
    for number in range(1, len(recipe.hidden) + 1):
        a = dense(f"hidden_{number}", h)
        h = np.tanh(a) if recipe.activation == "tanh" else np.maximum(a, 0)
    scores = dense("output", h) + (dense("shortcut", x) if recipe.shortcut else 0)
    if not data.classes:
        return scores * data.target_scale + data.target_offset
    return softmax(scores, axis=1) if len(data.classes) > 2 else expit(np.c_[-scores, scores])


def metric(data, answers):
    if data.classes:
        return accuracy_score(data.y_test, answers.argmax(axis=1))
    return root_mean_squared_error(data.in_units(data.y_test), answers)


@pytest.mark.parametrize("name", CASES)
def test_the_model_the_weights_and_the_history_agree_with_numpy(name, tmp_path):
    network, data, score, history = trained(name)
    expected = numpy_answers(network, data)
    path = tmp_path / "model.keras"
    path.write_bytes(keras_file(network, data.target_scale, data.target_offset))
    model = keras.saving.load_model(path)
    assert all(type(step).__module__.startswith("keras.src.layers") for step in model.operations)
    np.testing.assert_allclose(model(inputs(data)), expected, atol=1e-4)
    epochs = pd.read_csv(io.StringIO(export.history_csv(history)), index_col="epoch")
    assert list(epochs.index[-network.recipe.epochs :]) == [*range(1, network.recipe.epochs + 1)]
    assert epochs.test_metric[score.epoch] == pytest.approx(metric(data, expected), abs=1e-4)


def unpacked(recipe, data, folder):
    zipfile.ZipFile(io.BytesIO(export.training_kit(recipe, data))).extractall(folder)
    return folder


@pytest.mark.parametrize("name", ["housing", "table"])
def test_the_script_saves_the_apps_model_with_only_what_it_asks_for(name, tmp_path):
    network, data, score, _ = trained(name)
    script = (unpacked(network.recipe, data, tmp_path) / "train.py").read_text(encoding="utf-8")
    absent = ["streamlit", "cachetools", "jinja2", "psutil", "loky", "pandas", "pyarrow", "plotly"]
    if "scikit-learn" not in re.search("pip install .*", script)[0]:
        absent += ["sklearn", "scipy"]
    start = f"""
import runpy, sys
class Absent:
    def find_spec(name, *_):
        if name in {absent}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
sys.path.insert(0, ".")
runpy.run_path("train.py")
"""
    done = subprocess.run(
        [sys.executable, "-I", "-c", start], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    answers = np.array(keras.saving.load_model(tmp_path / "model.keras")(inputs(data)))
    np.testing.assert_allclose(answers, numpy_answers(network, data), atol=1e-3)
    assert f"saved epoch {score.epoch:g}:" in done.stdout
    assert float(done.stdout.split()[-1]) == pytest.approx(metric(data, answers), rel=1e-4)


def test_the_page_and_the_kit_hold_the_loop_that_the_engine_is_tested_against(tmp_path):
    recipe, data = CASES["digits"]()
    recipe = recipe.but(augmentation=("affine",), learning_rate=1e-5, hidden=(7,))
    shown = export.training_script(recipe, data)
    assert shown["core/nn/loop.py"] == Path(loop.__file__).read_text(encoding="utf-8")
    unpacked(recipe, weak_signal(150, 2), tmp_path)
    assert (tmp_path / "core/nn/loop.py").read_text(encoding="utf-8") == shown["core/nn/loop.py"]
    call = next(line for line in ast.parse(shown["train.py"]).body if isinstance(line, ast.Assign))
    assert {each.arg: ast.literal_eval(each.value) for each in call.value.keywords} == vars(recipe)
