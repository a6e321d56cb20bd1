"""Pages run in this process, where a test can give them another data set or another store."""

import io
import zipfile

import keras
import numpy as np
import pytest
from sklearn.datasets import load_digits
from streamlit.testing.v1 import AppTest

from benchmarks.harness import ROOT
from core.data.dataset import Dataset, Par
from core.data.sources import DATASETS, HOUSING, DataSpec, toy_source
from core.data.toys import Toy
from core.recipe import Recipe
from core.runs.downloads import downloads
from pages.components.shell import frame, navigation, pages
from pages.components.shell.visitor import Tab
from tests.runs.test_released import OWNER, PREDICTIONS


@pytest.fixture
def open_page(monkeypatch):
    def opened(lab, visitor, page, query=None):
        monkeypatch.setattr(frame, "_shared_lab", lambda: lab)
        app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=120)
        app.session_state.tab = Tab(visitor)
        app.switch_page(page.file)
        app.query_params.update(query or {})
        return shown(app)

    return opened


def shown(app):
    app.run()
    assert [each.value for each in [*app.exception, *app.error]] == []
    return app


def look_at_every_tab(app, kind):
    for tab in [tab.label for tab in app.tabs]:
        app.session_state[f"{kind}.tab"] = tab
        shown(app)


def test_one_entry_adds_a_data_set(lab, session, open_page, monkeypatch, tmp_path):
    small = load_digits()
    pixels = (small.data * 255 / 16).astype(np.uint8)
    data = Dataset(pixels, small.target.astype(np.float32), 1400, tuple("abcdefghij"))
    presets = {"Default": Recipe(hidden=(32,), learning_rate=0.01, epochs=20)}
    entry = DataSpec(
        "Small digits", {"pictures", "classes"}, lambda _: data, presets, par=lambda _: Par(0.07)
    )
    monkeypatch.setitem(DATASETS, "small", entry)

    app = open_page(lab, session.visitor, pages.MNIST, {"data": "small", "init": "zeros"})
    app.button(key="train").click().run()
    session.wait(session.runs()[0])
    assert "Identical units" in shown(app).warning[0].value
    app.button(key="fix").click().run()
    run = session.wait(session.run(session.runs()[0].id))
    assert run.score.test_metric > 0.88
    assert not shown(app).warning
    look_at_every_tab(app, "small")

    app = open_page(lab, session.visitor, pages.COMPARE)
    assert [heading.value for heading in app.subheader] == ["Small digits", "What differs"]
    app = open_page(lab, session.visitor, pages.COMPARE, {"view": "sweeps", "data": "small"})
    assert not app.button(key="run_sweep").disabled

    files, module = downloads(lab, run), {}
    (tmp_path / "model.keras").write_bytes(files["model.keras"]())
    exec(files["prepare_inputs.py"](), module)
    model = keras.saving.load_model(tmp_path / "model.keras")
    answers = np.argmax(model(module["prepare"](pixels[1400:].reshape(-1, 8, 8))), axis=1)
    assert np.mean(answers == small.target[1400:]) == pytest.approx(run.score.test_metric)
    assert module["CLASSES"] == list("abcdefghij")


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_released_run_is_displayed_and_exported(released_lab, open_page, tmp_path, name):
    session = released_lab.session(OWNER)
    run = session.run(next(run.id for run in session.runs() if run.name == name))
    page, query = navigation.trainer_link(run.source, run.recipe)
    app = open_page(released_lab, OWNER, page, query | {"run": navigation.short_id(run)})
    assert any(text.value.startswith(f"**{name} ·") for text in app.markdown)
    assert not any("controls now differ" in text.value for text in app.markdown)
    look_at_every_tab(app, run.source.kind)

    files = {name: build() for name, build in downloads(released_lab, run).items()}
    compile(files["prepare_inputs.py"], "prepare_inputs.py", "exec")
    (tmp_path / "model.keras").write_bytes(files["model.keras"])
    x = np.load(io.BytesIO(zipfile.ZipFile(io.BytesIO(files["train.zip"])).read("data.npz")))[
        "x_test"
    ]
    answers = keras.saving.load_model(tmp_path / "model.keras")(
        x[:8] / (255 if x.dtype == "u1" else 1)
    )
    expected = session.dataset(run.source, run.recipe).in_units(np.array(PREDICTIONS[name]))
    np.testing.assert_allclose(np.squeeze(answers), expected, rtol=1e-4, atol=1e-4)


def test_released_runs_and_sweeps_are_listed(released_lab, open_page):
    app = open_page(released_lab, OWNER, pages.COMPARE)
    assert set(app.dataframe[0].value.Name) == {*PREDICTIONS, "paused"}
    app = open_page(released_lab, OWNER, pages.COMPARE, {"view": "sweeps"})
    assert "Resume" in [button.label for button in app.button]


def test_hand_set_weights_are_a_difference(lab, session, open_page, train):
    recipe, source = Recipe(hidden=(), epochs=1), toy_source(Toy(pattern="and_gate"))
    for weights in [(), (1.0, 1.0, -1.5)]:
        train(source, recipe.but(weights=weights))
    differences = open_page(lab, session.visitor, pages.COMPARE).dataframe[1].value
    assert list(differences[" "]) == ["Hand-set weights"]


def test_deleting_the_ticked_runs_asks_first_and_spares_pinned_ones(lab, session, open_page, train):
    runs = [train(HOUSING, Recipe(hidden=(), epochs=1, seed=seed)) for seed in range(9)]
    session.label(runs[0].id, pinned=True)
    app = open_page(lab, session.visitor, pages.COMPARE)
    train(HOUSING, runs[0].recipe)  # a new list gets a new table, which starts from these ticks
    app.session_state.ticked = [run.id for run in runs]
    confirm = shown(app).button(key="Delete the ticked runs")
    assert confirm.label == "Yes, delete 8 runs"
    session.label(runs[1].id, pinned=True)  # as another tab might
    confirm.click().run()
    assert [run.number for run in session.runs()] == [10, 2, 1]
