"""The layer for thin products, against the gradients of a product in NumPy."""

import numpy as np
import pytest
import tensorflow as tf

from core.nn.products import ThinDense


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("rows", "inputs", "units"), [(1, 1, 1), (8, 784, 256), (60, 784, 16), (16, 16, 16), (99, 9, 9)]
)
def test_its_gradients_are_those_of_a_product(rows, inputs, units, compiled):
    rng = np.random.default_rng(rows)
    h, kernel, bias, g = (
        rng.normal(size=shape).astype("f4")
        for shape in [(rows, inputs), (inputs, units), units, (rows, units)]
    )
    layer = ThinDense(units)
    layer.build(h.shape)
    layer.set_weights([kernel, bias])

    @tf.function(jit_compile=compiled, autograph=False)
    def both_ways(h, g):
        with tf.GradientTape() as tape:
            tape.watch(h)
            a = layer(h, training=True)
        return a, *tape.gradient(a, [h, layer.kernel, layer.bias], g)

    expected = h @ kernel + bias, g @ kernel.T, h.T @ g, g.sum(axis=0)
    for got, wanted in zip(both_ways(h, g), expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-3)


def test_under_xla_the_transposition_is_kept_out_of_the_product():
    layer, h = ThinDense(16), tf.ones((60, 784))
    layer.build(h.shape)

    @tf.function(jit_compile=True, autograph=False)
    def gradient(h):
        with tf.GradientTape() as tape:
            loss = layer(h, training=True) ** 2
        return tape.gradient(loss, layer.kernel)

    assert "opt-barrier" in gradient.experimental_get_compiler_ir(h)("hlo")
