"""Prompts on a locked desktop. Ordinary notifications will not do: GNOME hides their words, and Plasma shows none."""

import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jeepney import DBusAddress, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from knownface.base.errors import UnreachableError
from knownface_tools.login.desktop import NOTIFICATIONS, call, notify
from knownface_tools.login.trusted_daemon import Show

_ARROWS = {"left": "←  {}", "right": "{}  →"}
_GNOME = "org.gnome.Shell"
_OSD = DBusAddress("/org/kde/osdService", "org.kde.plasmashell", "org.kde.osdService")
_POWER = DBusAddress("/org/kde/Solid/PowerManagement", *["org.kde.Solid.PowerManagement"] * 2)
_MONITOR_WAKE_S = 1.5  # an allowance, as nothing tells when a monitor has a picture again
_OUTPUTS = Path("/sys/class/drm")


class _Gnome:
    """A notification of the system's scope keeps its words on the lock screen, and wakes the display."""

    def __init__(self, bus: Any, awake: bool) -> None:
        self._bus = bus
        self._shown = 0
        command = ["gsettings", "list-recursively", "org.gnome.desktop.notifications"]
        settings = subprocess.run(command, capture_output=True, text=True, timeout=5).stdout
        if "show-in-lock-screen true" not in settings:
            raise UnreachableError("GNOME's lock screen shows no notifications; turn them on in its settings")
        if not awake and "show-banners true" not in settings:
            raise UnreachableError("Do Not Disturb keeps GNOME's display dark; press a key")

    def show(self, text: str) -> None:
        # The lock screen redraws only when the number of notifications changes, so one cannot be replaced.
        new = notify(self._bus, text, {"x-gnome-privacy-scope": ("s", "system")})
        self.close()
        self._shown = new

    def close(self) -> None:
        if self._shown:  # the answer comes only after a redraw, too late to confirm the new prompt by
            with suppress(OSError):
                self._bus.send(new_method_call(NOTIFICATIONS, "CloseNotification", "u", (self._shown,)))


class _Plasma:
    """The lock screen repeats the shell's on-screen display, the one for volume."""

    def __init__(self, bus: Any) -> None:
        self._bus = bus
        self._passed_on = MatchRule(type="signal", interface=_OSD.interface, member="osdText")
        call(bus, message_bus.AddMatch(self._passed_on))

    def show(self, text: str) -> None:
        with suppress(UnreachableError):  # without a power manager, nothing has turned the display off
            call(self._bus, new_method_call(_POWER, "wakeup"))
        with self._bus.filter(self._passed_on, queue=deque()) as signals:
            call(self._bus, new_method_call(_OSD, "showText", "ss", ("camera-web", text)))
        if not signals:
            raise UnreachableError("Plasma's on-screen display is off; turn it on under General Behavior")

    def close(self) -> None:
        """It fades by itself."""


@contextmanager
def lock_screen(awake: bool) -> Iterator[Show]:
    """How to prompt on this session's lock screen. `awake` says that a key has just woken it."""
    try:
        bus = open_dbus_connection("SESSION")
    except (OSError, KeyError) as error:
        raise UnreachableError(f"cannot reach the session bus ({error}); run this in a desktop session") from None
    with bus:
        screen = _recognise(bus, awake)

        def show(prompt: str, text: str) -> None:
            wait_s = _MONITOR_WAKE_S if _monitor_sleeps() else 0.0
            screen.show(_ARROWS.get(prompt, "{}").format(text))
            time.sleep(wait_s if prompt == "front" else 0.0)

        try:
            yield show
        finally:
            screen.close()


def is_gnome_or_plasma() -> bool:
    with suppress(OSError, KeyError, UnreachableError), open_dbus_connection("SESSION") as bus:
        return any(call(bus, message_bus.NameHasOwner(name))[0] for name in (_OSD.bus_name, _GNOME))
    return False


def _recognise(bus: Any, awake: bool) -> _Gnome | _Plasma:
    if call(bus, message_bus.NameHasOwner(_OSD.bus_name))[0]:
        return _Plasma(bus)
    if call(bus, message_bus.NameHasOwner(_GNOME))[0]:
        try:
            return _Gnome(bus, awake)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UnreachableError(f"cannot read GNOME's settings ({error}); install gsettings") from None
    raise UnreachableError("only GNOME's and Plasma's lock screens can show prompts; set sound = true in agent.toml")


def _monitor_sleeps() -> bool:
    """No display is lit, and one is external. A laptop's own panel is back at once."""
    try:
        plugged = [status.parent for status in _OUTPUTS.glob("*/status") if status.read_text() == "connected\n"]
        lit = any((o / "enabled").read_text() == "enabled\n" and (o / "dpms").read_text() == "On\n" for o in plugged)
    except OSError:  # unplugged meanwhile
        return False
    return not lit and any(output.name.split("-")[1] not in ("eDP", "LVDS", "DSI") for output in plugged)
