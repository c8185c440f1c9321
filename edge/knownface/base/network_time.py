"""Whether the network has set the wall clock. A Pi has no battery, and boots with an old time."""

import ctypes
import os
import sys
from functools import cache

_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised


def is_synchronised() -> bool:
    if sys.platform != "linux":
        return True
    # timesyncd's mark lasts until the next boot; the kernel's, which chrony sets too, fades after hours offline.
    if os.path.exists("/run/systemd/timesync/synchronized"):
        return True
    return 0 <= int(_libc().adjtimex(ctypes.create_string_buffer(512))) < _TIME_ERROR


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
