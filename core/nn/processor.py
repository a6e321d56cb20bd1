"""Getting the most out of this machine's processor."""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

ONEDNN_IN_XLA = "--xla_cpu_use_onednn=true --xla_cpu_experimental_onednn_custom_call=true"
WIDE_VECTORS = "--xla_cpu_prefer_vector_width=512"  # whatever has bfloat16 has these too
ONEDNN_OPERATIONS = 2**24  # XLA keeps smaller products to itself, and takes them in float32


@cache
def has_bfloat16() -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and not {"avx512_bf16", "amx_bf16"}.isdisjoint(info.read_text().split())


@contextmanager
def best_kernels() -> Iterator[None]:
    """Import TensorFlow in here. oneDNN then takes the large gradients of kernels."""
    if not has_bfloat16():
        yield
        return
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    os.environ["XLA_FLAGS"] = f"{ONEDNN_IN_XLA} {WIDE_VECTORS} {os.getenv('XLA_FLAGS', '')}"
    log = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:  # it announces itself, whatever the log level
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(log, 2)
        os.close(log)


@contextmanager
def one_thread() -> Iterator[None]:
    """Compiled code that is called in here does not spread its products over other threads."""
    _set_parallelism()(1)
    try:
        yield
    finally:
        _set_parallelism()(2**20)


@cache
def _set_parallelism() -> Callable[[int], object]:
    """TensorFlow's Python interface fixes the number of threads for good; its C++ one does not."""
    import tensorflow as tf

    for library in Path(tf.sysconfig.get_lib()).glob("libtensorflow_framework.so.*"):
        return ctypes.CDLL(str(library))["_ZN10tensorflow26SetPerThreadMaxParallelismEi"]
    return lambda _: None  # outside Linux, products are always shared
