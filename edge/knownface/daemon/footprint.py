"""Give back memory that only starting up needed."""

import ctypes
import mmap
import sys
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and what a passing thread frees there stays with it."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_idle_pages() -> None:
    """Free heap, the model files (XNNPACK keeps a packed copy), and library pages that only initialisers touched.

    Only read-only pages that still equal their file are unmapped, so one that is needed again simply comes back.
    """
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    with suppress(AttributeError):  # glibc's alone
        libc.malloc_trim(0)
    with open("/proc/self/smaps", "rb") as mappings:
        region: list[bytes] = []
        for line in mappings:
            if not line[:1].isupper():
                region = line.split()  # addresses, permissions, offset, device, inode, path
            elif line.startswith(b"Anonymous:") and line.split()[1] == b"0" and _is_idle(region):
                start, end = (int(address, 16) for address in region[0].split(b"-"))
                libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


def _is_idle(region: list[bytes]) -> bool:
    return b"w" not in region[1] and (region[-1].endswith(b".tflite") or b".so" in region[-1])
