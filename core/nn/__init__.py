"""Keras and TensorFlow. This package runs in workers, never in the server."""

import os

from core.nn import processor

os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # workers share a GPU

with processor.best_kernels():
    import keras  # noqa: F401 (loaded here, with the rest of TensorFlow)
    import tensorflow as tf

tf.get_logger().setLevel("ERROR")  # it would warn of every new model as a retracing


def use_threads(threads: int) -> None:
    """Spend threads inside each matrix product; a stack of layers has no other parallel work."""
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(1)
