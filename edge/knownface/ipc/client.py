"""The calling end of the daemon's local socket. Imports little, as the PAM helper starts afresh for every login."""

import json
import os
import socket
import struct
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any

from knownface.base.errors import RefusedError, UnreachableError
from knownface.base.socket_path import attach


def peer_uid(connection: socket.socket) -> int:
    if sys.platform != "linux":
        return os.geteuid()  # only Linux has a system socket; any other is private to its owner
    return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])


def call(
    path: str,
    request: dict[str, Any],
    progress: Callable[[dict[str, Any]], None],
    timeout_s: float,
    owners: Container[int] | None = None,
) -> dict[str, Any]:
    """With `owners`, only a daemon that runs as one of those users is believed."""
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
            connection.settimeout(timeout_s)
            attach(connection, path)
            if owners is not None and peer_uid(connection) not in owners:
                raise RefusedError(f"another user's program listens at {path}; stop it, and start knownfaced")
            connection.sendall(json.dumps(request).encode() + b"\n")
            for line in map(json.loads, stream):
                if "error" in line:
                    raise RefusedError(line["error"], line.get("code", ""))
                if "reply" in line:
                    return dict(line["reply"])
                progress(line["progress"])
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UnreachableError(
            f"the daemon does not answer at {path} ({reason}); start knownfaced", "no_daemon"
        ) from None
    raise UnreachableError("the daemon stopped before it answered; see its log, and start it again")


def is_running(path: str) -> bool:
    if not os.path.exists(path):
        return False
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        attach(connection, path)
        return True
    return False
