"""A desktop session, through logind, and notifications on it."""

from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from knownface.base.errors import UnreachableError

NOTIFICATIONS = DBusAddress("/org/freedesktop/Notifications", *["org.freedesktop.Notifications"] * 2)
_LOGIND = "org.freedesktop.login1"
_MANAGER = DBusAddress("/org/freedesktop/login1", _LOGIND, f"{_LOGIND}.Manager")


class Desktop:
    def __init__(self, session: str | None = None) -> None:
        """By default, the session that this process belongs to."""
        try:
            self._system = open_dbus_connection("SYSTEM")
        except OSError as error:
            raise UnreachableError(f"cannot reach the system bus ({error}); run this in a desktop session") from None
        path = "/org/freedesktop/login1/session/auto"
        if session:
            path = call(self._system, new_method_call(_MANAGER, "GetSession", "s", (session,)))[0]
        self._session = DBusAddress(path, _LOGIND, f"{_LOGIND}.Session")
        self._notification = 0

    @property
    def locked(self) -> bool:
        return self._get("LockedHint")

    @property
    def active(self) -> bool:
        """False while another user's session has the screen."""
        return self._get("Active")

    def lock(self) -> None:
        call(self._system, new_method_call(self._session, "Lock"))

    def unlock(self) -> None:
        call(self._system, new_method_call(self._session, "Unlock"))

    def tell(self, news: str) -> None:
        """An ordinary notification, in place of the last one."""
        with suppress(OSError, KeyError, UnreachableError), open_dbus_connection("SESSION") as bus:
            self._notification = notify(bus, news, {}, self._notification)

    def _get(self, name: str) -> bool:
        return bool(call(self._system, Properties(self._session).get(name))[0][1])


def notify(bus: Any, text: str, hints: dict[str, Any], replaces: int = 0) -> int:
    """The text is the summary, which takes no markup. Gives the notification's id."""
    arguments: Any = ("knownface", replaces, "camera-web", text, "", [], {"transient": ("b", True)} | hints, 4000)
    return int(call(bus, new_method_call(NOTIFICATIONS, "Notify", "susssasa{sv}i", arguments))[0])


def call(bus: Any, message: Any) -> Any:
    try:
        return unwrap_msg(bus.send_and_get_reply(message, timeout=5))
    except (OSError, DBusErrorResponse) as error:
        raise UnreachableError(f"the desktop does not answer ({error}); run this in a desktop session") from None
