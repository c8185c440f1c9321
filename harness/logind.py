"""Stand-ins for logind and a desktop's shell, on a private D-Bus. checks/desktops.sh runs the real ones."""

import subprocess
import threading
from contextlib import contextmanager, suppress

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

from harness.commands import need

_SHELLS = {"gnome": ["org.gnome.Shell"], "plasma": ["org.kde.plasmashell"], "other": []}
_OSD = DBusAddress("/org/kde/osdService", interface="org.kde.osdService")


class Logind:
    def __init__(self):
        self.properties = {"LockedHint": False, "Active": True}
        self.osd_enabled = True
        self.calls, self.notices, self.on_lock_screen = [], [], []

    def serve(self, connection):
        with suppress(OSError), connection:
            while True:
                message = connection.receive()
                if message.header.message_type == MessageType.method_call:
                    connection.send(new_method_return(message, *self._answer(message, connection)))

    def _answer(self, message, connection):
        member = message.header.fields[HeaderFields.member]
        if member == "Notify":
            public = message.body[6].get("x-gnome-privacy-scope") == ("s", "system")
            (self.on_lock_screen if public else self.notices).append(message.body[3])
            return "u", (1,)
        if member == "showText" and self.osd_enabled:
            self.on_lock_screen.append(message.body[1])
            connection.send(new_signal(_OSD, "osdText", "ss", message.body))
        if member == "Get":
            return "v", (("b", self.properties[message.body[1]]),)
        if member in ("Lock", "Unlock"):
            assert message.header.fields[HeaderFields.path] == "/org/freedesktop/login1/session/auto"
            self.calls.append(member)
            self.properties["LockedHint"] = member == "Lock"
        return ()


@contextmanager
def private_logind(monkeypatch, shell="plasma"):
    command = [need("dbus-daemon"), "--session", "--nofork", "--print-address", "--address=unix:tmpdir=/tmp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus:
        try:
            address = bus.stdout.readline().strip()
            for name in ("DBUS_SYSTEM_BUS_ADDRESS", "DBUS_SESSION_BUS_ADDRESS"):
                monkeypatch.setenv(name, address)
            connection, logind = open_dbus_connection(address), Logind()
            names = ("org.freedesktop.login1", "org.freedesktop.Notifications", "org.kde.Solid.PowerManagement")
            for name in (*names, *_SHELLS[shell]):
                connection.send_and_get_reply(message_bus.RequestName(name))
            threading.Thread(target=logind.serve, args=(connection,), daemon=True).start()
            yield logind
        finally:
            bus.terminate()
