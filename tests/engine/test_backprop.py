import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax

from core.nn import backprop
from core.recipe.catalog import ACTIVATIONS
from tests.engine.descent_oracle import tiny_descent, tiny_loss
from tests.engine.test_explorer import CLOSED_FORMS

FORMS = CLOSED_FORMS | {"leaky_relu": lambda a: (np.maximum(a, a / 100), np.where(a > 0, 1, 0.01))}


@given(st.sampled_from(list(ACTIVATIONS)), st.integers(0, 1000))
def test_every_number_of_a_step(activation, seed):
    rng, form = np.random.default_rng(seed), FORMS[activation]
    p, x, y = rng.normal(size=9), rng.normal(size=2), rng.normal()
    now, after = backprop.descend(x, y, p, activation, 0.01, 1)

    def loss(p):
        return tiny_loss(p, x, y, lambda a: form(a)[0])

    slopes = approx_fprime(p, loss)
    h1, slope1 = form(a1 := p[:4].reshape(2, 2) @ x + p[4:6])
    h2, slope2 = form(a2 := p[6:8] @ h1 + p[8])
    wanted = {
        **{"a1": a1, "h1": h1, "a2": a2, "h2": h2, "slope1": slope1, "slope2": slope2},
        **{"delta1": slopes[4:6], "delta2": slopes[8], "passed_back": p[6:8] * slopes[8]},
        **{"loss": loss(p), "by_hand": slopes, "by_tape": slopes, "parameters": p},
    }
    assert now.keys() == wanted.keys()
    for name, values in wanted.items():
        np.testing.assert_allclose(now[name], values, rtol=1e-3, atol=2e-5, err_msg=name)
    np.testing.assert_allclose(after["parameters"], p - 0.01 * slopes, atol=1e-5)


def test_steps_repeat_until_one_overflows():
    p, x = np.random.default_rng(0).normal(size=9), np.array([2.0, 2.0])
    states = backprop.descend(x, 0.1, p, "sigmoid", 1.0, 50)
    np.testing.assert_allclose(states[50]["parameters"], tiny_descent(p, x, 0.1, 1, 50), atol=1e-5)
    wild = backprop.descend(x, 0.1, p, "linear", 10.0, 50)
    assert 1 < len(wild) < 10
    assert 1e6 < wild[-1]["loss"] < np.inf


@given(st.lists(st.floats(-500, 500, width=32), min_size=10, max_size=10), st.integers(0, 9))
def test_cross_entropy_and_its_gradient(z, label):
    loss, gradient = backprop.cross_entropy(np.array(z), label)
    assert loss == pytest.approx(-log_softmax(z)[label], rel=1e-5, abs=1e-5)
    np.testing.assert_allclose(gradient, softmax(z) - np.eye(10)[label], atol=1e-5)
