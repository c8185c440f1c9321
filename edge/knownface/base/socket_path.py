"""Where a daemon's local socket is. Imports little, as the PAM helper starts afresh for every login."""

import os
from _socket import socket

SYSTEM_HOME = "/var/lib/knownface"
SYSTEM_SOCKET = "/run/knownface/daemon.sock"  # outside the private home, so that the desktop's user can reach it


def socket_path(home: str) -> str:
    return SYSTEM_SOCKET if home == SYSTEM_HOME else os.path.join(home, "daemon.sock")


def attach(connection: socket, path: str, bind: bool = False) -> None:
    act = connection.bind if bind else connection.connect
    if len(os.fsencode(path)) < 100:
        act(path)
        return
    # A socket's address holds about 100 bytes, so name a deep folder by its descriptor.
    folder = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        act(f"/proc/self/fd/{folder}/{os.path.basename(path)}")
    finally:
        os.close(folder)
