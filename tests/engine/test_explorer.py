import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from core.data.mnist import mnist
from core.nn import explorer
from core.recipe.catalog import ACTIVATIONS


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


CLOSED_FORMS = {
    "linear": lambda a: (a, np.ones_like(a)),
    "sigmoid": lambda a: (sigmoid(a), sigmoid(a) * (1 - sigmoid(a))),
    "tanh": lambda a: (np.tanh(a), 1 - np.tanh(a) ** 2),
    "relu": lambda a: (np.maximum(a, 0), 1.0 * (a > 0)),
    "leaky_relu": lambda a: (np.maximum(a, 0.2 * a), np.where(a > 0, 1, 0.2)),
    "elu": lambda a: (np.where(a > 0, a, np.expm1(a)), np.where(a > 0, 1, np.exp(a))),
    "gelu": lambda a: (a * norm.cdf(a), norm.cdf(a) + a * norm.pdf(a)),
    "silu": lambda a: (a * sigmoid(a), sigmoid(a) * (1 + a * (1 - sigmoid(a)))),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_values_and_derivatives_match_their_closed_forms(name):
    a = np.linspace(-8, 8, 200)
    np.testing.assert_allclose(explorer.curve(name, 0.2, a), CLOSED_FORMS[name](a), atol=1e-5)


def test_softmax_matches_the_published_value():
    scores = [0.77194822, 0.51511782, -0.10991125, 1.85037136, 1.80251789]
    scores += [1.33102489, -1.37035322, 1.50795293, -1.83983290, -0.36562130]
    published = [0.08144495, 0.06299762, 0.03371922, 0.23945138, 0.22826263]
    published += [0.14245182, 0.00956036, 0.17002270, 0.00597836, 0.02611103]
    for formula in ("stable", "naive"):
        np.testing.assert_allclose(
            explorer.softmax(np.array(scores), 1)[formula], published, atol=1e-7
        )


@given(st.lists(st.floats(-5, 5), min_size=10, max_size=10))
def test_a_shift_overflows_only_the_naive_softmax(scores):
    plain, shifted = (explorer.softmax(np.array(scores) + shift, 1) for shift in (0, 100))
    assert shifted["stable"].sum() == pytest.approx(1, abs=1e-5)
    np.testing.assert_allclose(shifted["stable"], plain["stable"], atol=1e-4)
    assert np.isnan(shifted["naive"]).all()


@pytest.mark.parametrize(
    ("stddev", "low", "high"), [(0.01, 0, 1e-20), ((2 / 128) ** 0.5, 0.05, 20), (3.0, 1e30, 1e60)]
)
def test_thirty_layers_vanish_hold_or_explode(stddev, low, high):
    sizes = explorer.through_depth(mnist().x[:64], mnist().y[:64], "relu", 30, 128, stddev)
    assert low < sizes["activation"][-1] / sizes["activation"][0] < high
    assert low < sizes["gradient"][0] / sizes["gradient"][-1] < high


@pytest.mark.parametrize(("kind", "axis"), [("batch", 0), ("layer", 1)])
def test_normalised_depth_matches_numpy_whatever_the_stddev(kind, axis):
    x, y = mnist().x[:64], mnist().y[:64]
    for stddev in (0.02, 3.0):
        h, expected = x / 255, []
        for layer in range(6):
            a = stddev * h @ explorer._unit_weights(h.shape[1], 32, layer).numpy()
            a = (a - a.mean(axis, keepdims=True)) / np.sqrt(a.var(axis, keepdims=True) + 1e-5)
            expected.append(np.sqrt(np.mean((h := np.maximum(a, 0)) ** 2)))
        sizes = explorer.through_depth(x, y, "relu", 6, 32, stddev, kind)
        np.testing.assert_allclose(sizes["activation"], expected, rtol=1e-4)
        assert min(sizes["activation"]) > 0.6
