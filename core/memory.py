"""Giving freed memory back to the system."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def release() -> None:
    """glibc keeps what large arrays have freed, hundreds of megabytes of it, until it is asked."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
