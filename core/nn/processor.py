"""Getting the most out of this machine's processor."""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

ONEDNN_IN_XLA = "--xla_cpu_use_onednn=true --xla_cpu_experimental_onednn_custom_call=true"


@cache
def has_bfloat16() -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and not {"avx512_bf16", "amx_bf16"}.isdisjoint(info.read_text().split())


@contextmanager
def best_kernels() -> Iterator[None]:
    """Import TensorFlow in here. Only oneDNN's products use the bfloat16 instructions."""
    if not has_bfloat16():
        yield
        return
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    os.environ["XLA_FLAGS"] = f"{ONEDNN_IN_XLA} {os.getenv('XLA_FLAGS', '')}"
    log = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:  # it announces itself, whatever the log level
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(log, 2)
        os.close(log)


def share_products(shared: bool) -> None:
    """Whether the compiled code that this thread calls spreads its products over all threads."""
    _set_parallelism()(2**20 if shared else 1)


@cache
def _set_parallelism() -> Callable[[int], object]:
    """TensorFlow's Python interface fixes the number of threads for good; its C++ one does not."""
    import tensorflow as tf

    for library in Path(tf.sysconfig.get_lib()).glob("libtensorflow_framework.so.*"):
        return ctypes.CDLL(str(library))["_ZN10tensorflow26SetPerThreadMaxParallelismEi"]
    return lambda _: None  # outside Linux, products are always shared
