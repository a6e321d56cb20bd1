"""What it learnt and Fool it cope with any network that the trainer can make."""

import pytest
from streamlit.testing.v1 import AppTest

from core.data.mnist import mnist
from core.data.sources import MNIST
from core.nn.model import build_model, first_weights
from core.recipe import Recipe
from core.recipe.distortion import Distortion
from core.recipe.presets import DIGITS
from core.records import Network
from core.runs.run import Run
from pages.components.shell import frame
from pages.components.shell.visitor import Tab
from pages.components.trainer.answers import Trained


def both_views():
    import streamlit as st

    from pages.components.mnist.fooling import fooling_view
    from pages.components.mnist.learnt import learnt_view

    learnt_view(st.session_state.trained)
    fooling_view(st.session_state.trained)


@pytest.fixture
def show(lab, visitor, monkeypatch):
    monkeypatch.setattr(frame, "_shared_lab", lambda: lab)

    def shown(recipe):
        run, data = Run(visitor, MNIST, recipe, True, 1, "Run 1"), mnist()
        weights = first_weights(build_model(recipe, data.shape), recipe, data, 0)
        app = AppTest.from_function(both_views, default_timeout=120)
        app.session_state.tab = Tab(visitor)
        app.session_state.trained = Trained(run, Network(run.id, recipe, data.shape, weights), data)
        app.session_state["fool.distortion"] = Distortion(1, 10, 0.1, 0.1)
        assert [each.value for each in [*app.run().exception, *app.error]] == []
        return app

    return shown


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        (Recipe(hidden=(), loss="squared_error"), "one of 1,000 test digits"),
        (Recipe(hidden=(1,), normalisation="layer"), "them all: 1 of 1 units"),
        (Recipe(hidden=(20, 20), normalisation="batch", init="zeros"), "them all: 20 of 20 units"),
        (Recipe(hidden=(1024,) * 8), "Accuracy is on 200 test digits"),
    ],
)
def test_an_unusual_network(show, recipe, words):
    assert any(words in caption.value for caption in show(recipe).caption)


def test_a_run_stands_beside_another_only_while_it_rests(show, session):
    other = session.start(MNIST, DIGITS["Default"].but(epochs=100))
    session.wait_for_first_point(other, 120)
    app = show(Recipe(hidden=()))
    assert app.selectbox[0].options == ["No other run"]
    session.pause(other)
    session.wait(other, 120)
    assert app.run().selectbox[0].value == other.id
    assert not app.exception
