"""Giving freed memory back to the system. Left alone, glibc keeps hundreds of megabytes of it."""

import ctypes
import platform
import sys

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def release() -> None:
    # Arrow has an allocator of its own. Another thread may be halfway through importing it.
    if pool := getattr(sys.modules.get("pyarrow"), "default_memory_pool", None):
        pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def stop_hoarding() -> None:
    """For a process with many threads, each of which could otherwise hold on to 64 MB."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)
        _GLIBC.mallopt(M_TRIM_THRESHOLD, 2**21)
        _GLIBC.mallopt(M_MMAP_THRESHOLD, 2**20)
