"""Keeps a long-running hub small. glibc gives each thread a heap of its own, and keeps what a large run has freed."""

import ctypes
import platform

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Give all threads one heap, since they take turns anyway. Call it before any thread starts."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
