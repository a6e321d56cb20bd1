"""Mixed precision. Where the processor lacks bfloat16, XLA imitates it to the same values."""

import keras
import numpy as np
import pytest
from ml_dtypes import bfloat16

from core.data.dataset import Dataset
from core.nn import processor
from core.nn.compiled import compiled_for
from core.nn.engine import advance
from core.nn.saving import keras_file
from core.recipe import Recipe
from core.records import Network, WeightsNeeded
from tests.helpers import assert_same_weights

RNG = np.random.default_rng(0)
DATA = Dataset(*(RNG.normal(size=shape).astype("f4") for shape in [(144, 784), 144]), 128)
PLAIN = Recipe(
    hidden=(256,),
    activation="linear",
    optimizer="sgd",
    learning_rate=0.1,
    batch_size=128,
    epochs=1,
    shuffle=False,
)
MIXED = PLAIN.but(precision="mixed")


@pytest.fixture
def instructions(monkeypatch):
    def present(answer):
        monkeypatch.setattr(processor, "has_bfloat16", lambda: answer)
        compiled_for.cache.pop((MIXED.structure(), DATA.shape, 1), None)

    yield present
    present(False)


def test_a_mixed_step_matches_numpy_with_rounded_products(instructions, tmp_path):
    instructions(True)
    kernel, _, last, _ = advance(MIXED, DATA, until=0)[0].weights
    x, y = DATA.x[:128], DATA.y[:128, None]

    def step(rounded):  # the output layer is too small for bfloat16
        error = 2 * (rounded(rounded(x) @ rounded(kernel)) @ last - y) / 128
        return kernel - 0.1 * rounded(rounded(x).T @ rounded(error @ last.T))

    mixed, exact = step(lambda a: a.astype(bfloat16).astype("f4")), step(lambda a: a)
    end, _ = advance(MIXED, DATA)
    assert end.bfloat16
    assert end.weights[0].dtype == np.float32
    # XLA may keep more digits of a product than bfloat16 has, but not of its factors.
    assert np.abs(end.weights[0] - mixed).max() < 2**-7 * np.abs(exact - kernel).max()
    assert np.abs(end.weights[0] - exact).max() > 1e-6  # float32 alone leaves 5e-8

    (path := tmp_path / "model.keras").write_bytes(
        keras_file(Network("mixed", MIXED, DATA.shape, end.weights), 1.0, 0.0)
    )
    misses = np.array(keras.saving.load_model(path)(DATA.x_test))[:, 0] - DATA.y_test
    assert end.score.test_loss == pytest.approx(np.mean(misses**2), rel=1e-5)


def test_without_the_instructions_it_is_float32_and_says_so(instructions):
    instructions(False)
    end, _ = advance(MIXED, DATA)
    assert not end.bfloat16
    assert_same_weights(end, advance(PLAIN, DATA)[0])


def test_small_products_are_not_said_to_be_in_bfloat16(instructions):
    instructions(True)
    assert not advance(MIXED.but(hidden=(8,)), DATA)[0].bfloat16


def test_a_worker_carries_on_from_the_state_that_it_holds_or_asks_for_it():
    recipe = PLAIN.but(epochs=4, learning_rate=0.001)
    whole, half = advance(recipe, DATA)[0], advance(recipe, DATA, until=2)[0]
    assert_same_weights(advance(recipe, DATA, half.without_state())[0], whole)
    with pytest.raises(WeightsNeeded):
        advance(recipe, DATA, half.without_state())
