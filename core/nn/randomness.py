"""Random numbers that are a hash of a key, so that a step can be replayed anywhere.

TensorFlow's stateless generators would do, but under XLA on a CPU they make dropout cost more
than the rest of the step.
"""

import math

import keras
import tensorflow as tf
from tensorflow import bitwise


def _mix(bits: tf.Tensor) -> tf.Tensor:
    """Scramble 32-bit integers with the shifts and multipliers of MurmurHash3's last stage."""
    for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = bitwise.bitwise_xor(bits, bitwise.right_shift(bits, shift)) * multiplier
    return bits


def uniform(shape: tuple[int, ...], key: tf.Tensor, stream: int = 0) -> tf.Tensor:
    """Numbers in [0, 1). `key` is the seed and the step; each use in a step has its own stream."""
    seed, step = tf.unstack(tf.cast(key, tf.uint32))
    start = _mix(_mix(seed * 64 + stream + 1) + step)
    places = tf.cast(tf.range(math.prod(shape)), tf.uint32)
    bits = _mix(places * 0x9E3779B1 + start)
    return tf.reshape(
        tf.cast(tf.cast(bitwise.right_shift(bits, 8), tf.int32), tf.float32) / 2**24, shape
    )


class Dropout(keras.Layer):
    """While training, zeroes each unit with probability `rate` and scales up the rest."""

    def __init__(self, rate: float, stream: int) -> None:
        super().__init__()
        self.rate, self.stream = rate, stream
        self.key = keras.random.SeedGenerator(0)  # state that is not a weight; set before each step

    def call(self, h: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training:
            return h
        kept = uniform(tuple(h.shape), self.key.state.value, self.stream) >= self.rate
        return h * tf.cast(kept, h.dtype) / (1 - self.rate)
