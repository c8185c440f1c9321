"""This user's desktop session, through logind, and notifications on it."""

from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from knownface.base.errors import UnreachableError

_LOGIND = "org.freedesktop.login1"
_SESSION = DBusAddress("/org/freedesktop/login1/session/auto", _LOGIND, f"{_LOGIND}.Session")
_NOTIFICATIONS = DBusAddress("/org/freedesktop/Notifications", *["org.freedesktop.Notifications"] * 2)


class Desktop:
    def __init__(self) -> None:
        try:
            self._system = open_dbus_connection("SYSTEM")
        except OSError as error:
            raise UnreachableError(f"cannot reach the system bus ({error}); run this in a desktop session") from None
        self._notification = 0

    @property
    def locked(self) -> bool:
        return self._get("LockedHint")

    @property
    def active(self) -> bool:
        """False while another user's session has the screen."""
        return self._get("Active")

    def lock(self) -> None:
        self._call(new_method_call(_SESSION, "Lock"))

    def unlock(self) -> None:
        self._call(new_method_call(_SESSION, "Unlock"))

    def show(self, text: str) -> None:
        """Replaces the last one. As the summary, which lock screens show and which takes no markup."""
        arguments: Any = ("knownface", self._notification, "", text, "", [], {"transient": ("b", True)}, 4000)
        with suppress(OSError, KeyError, DBusErrorResponse), open_dbus_connection("SESSION") as session:
            message = new_method_call(_NOTIFICATIONS, "Notify", "susssasa{sv}i", arguments)
            self._notification = unwrap_msg(session.send_and_get_reply(message, timeout=0.5))[0]

    def _get(self, name: str) -> bool:
        return bool(self._call(Properties(_SESSION).get(name))[0][1])

    def _call(self, message: Any) -> Any:
        try:
            return unwrap_msg(self._system.send_and_get_reply(message, timeout=5))
        except (OSError, DBusErrorResponse) as error:
            raise UnreachableError(f"logind does not answer ({error}); run this in a desktop session") from None
