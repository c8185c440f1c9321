"""The daemon's local socket: one JSON request a connection, then lines of progress and one reply."""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.messages import Caller
from knownface.base.socket_path import SYSTEM_SOCKET, attach
from knownface.commands.table import AnyRequest, Serve
from knownface.ipc import client

_MAX_BYTES = 1 << 20
_MAX_CONNECTIONS_A_USER = 8
_PATIENCE_S = 5.0


class SocketServer:
    """A socket that cannot be made, as in a read-only home, is a fault, and is tried again."""

    def __init__(self, path: str, serve: Serve) -> None:
        if client.is_running(path):
            raise RefusedError(f"a daemon is already running at {path}; stop it, or use another KNOWNFACE_HOME")
        self.fault: str | None = None
        self._path = path
        self._serve = serve
        self._users: list[int] = []  # one entry for each open connection
        self._closed = threading.Event()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listen()

    def start(self) -> None:
        threading.Thread(target=self._accept, name="socket", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            if not self.fault:
                Path(self._path).unlink()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _listen(self) -> None:
        try:
            Path(self._path).unlink(missing_ok=True)
            attach(self._listener, self._path, bind=True)
            os.chmod(self._path, 0o666 if self._path == SYSTEM_SOCKET else 0o600)
            self._listener.listen()
            self.fault = None
        except OSError as error:
            self.fault = f"cannot make the socket {self._path}: {error.strerror}; check its folder"

    def _accept(self) -> None:
        while self.fault and not self._closed.wait(_PATIENCE_S):
            self._listen()
        while not self._closed.is_set():
            try:
                connection, _ = self._listener.accept()
            except OSError:  # out of descriptors for the moment, or closed
                self._closed.wait(0.1)
                continue
            uid = client.peer_uid(connection)
            if self._users.count(uid) >= _MAX_CONNECTIONS_A_USER:
                connection.close()
            else:
                self._users.append(uid)
                threading.Thread(target=self._answer, args=(connection, uid), daemon=True).start()

    def _answer(self, connection: socket.socket, uid: int) -> None:
        def send(**line: object) -> None:
            connection.sendall(msgspec.json.encode(line) + b"\n")

        connection.settimeout(_PATIENCE_S)
        try:
            with suppress(OSError), connection, connection.makefile("rb") as stream:
                try:
                    request = msgspec.json.decode(stream.readline(_MAX_BYTES), type=AnyRequest)
                    caller = Caller.local(uid, admin=uid in (0, os.geteuid()))
                    send(reply=self._serve(request, caller, lambda progress: send(progress=progress)))
                except (KnownfaceError, ValueError, RecursionError) as error:
                    send(error=str(error), code=getattr(error, "code", ""))
        finally:
            self._users.remove(uid)
