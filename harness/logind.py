"""A stand-in for logind and a notification server, on a private D-Bus."""

import subprocess
import threading
from contextlib import contextmanager, suppress

from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from harness.commands import need


class Logind:
    def __init__(self):
        self.properties = {"LockedHint": False, "Active": True}
        self.calls, self.notices = [], []

    def serve(self, connection):
        with suppress(OSError), connection:
            while True:
                message = connection.receive()
                if message.header.message_type == MessageType.method_call:
                    connection.send(new_method_return(message, *self._answer(message)))

    def _answer(self, message):
        member = message.header.fields[HeaderFields.member]
        if member == "Notify":
            self.notices.append(message.body[3])
            return "u", (1,)
        assert message.header.fields[HeaderFields.path] == "/org/freedesktop/login1/session/auto"
        if member == "Get":
            return "v", (("b", self.properties[message.body[1]]),)
        self.calls.append(member)
        self.properties["LockedHint"] = {"Lock": True, "Unlock": False}[member]
        return ()


@contextmanager
def private_logind(monkeypatch):
    command = [need("dbus-daemon"), "--session", "--nofork", "--print-address", "--address=unix:tmpdir=/tmp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus:
        try:
            address = bus.stdout.readline().strip()
            for name in ("DBUS_SYSTEM_BUS_ADDRESS", "DBUS_SESSION_BUS_ADDRESS"):
                monkeypatch.setenv(name, address)
            connection, logind = open_dbus_connection(address), Logind()
            for name in ("org.freedesktop.login1", "org.freedesktop.Notifications"):
                connection.send_and_get_reply(message_bus.RequestName(name))
            threading.Thread(target=logind.serve, args=(connection,), daemon=True).start()
            yield logind
        finally:
            bus.terminate()
