"""Whether a login might be driven from elsewhere. The face in front of the camera says nothing about such a caller."""

import os
from typing import Any

REMOTE_SERVERS = ("sshd", "dropbear", "mosh-server", "telnetd", "in.telnetd", "tailscaled", "xrdp", "cockpit")
_UNSET = 2**32 - 1


def is_remote(service: str, remote_host: str) -> bool:
    ancestors = _ancestors()
    if remote_host or any(name.startswith(REMOTE_SERVERS) for name in (service, *ancestors)):
        return True
    # The kernel's login uid survives tmux and sudo. Greeters and gettys have none yet.
    uid = _login_uid()
    if uid == _UNSET:  # nor has a polkit helper that systemd started, for a caller who could be anywhere
        return any(name.startswith("polkit-agent") for name in ancestors)
    return not sits_here(uid)


def _ancestors() -> list[str]:
    names, pid = [], os.getppid()
    try:
        while pid > 1:
            with open(f"/proc/{pid}/stat", errors="replace") as file:
                name, _, rest = file.read().partition("(")[2].rpartition(")")
            names.append(name)
            pid = int(rest.split()[1])
    except OSError:  # hidden by hidepid, which leaves the login uid to go by
        pass
    return names


def _login_uid() -> int:
    try:
        with open("/proc/self/loginuid") as file:
            return int(file.read())
    except FileNotFoundError:  # a kernel without auditing
        return os.getuid() or _UNSET


def sits_here(uid: int) -> bool:
    """The user is active on a seat, and has no remote session from which to start things in the local one."""
    import ctypes

    if not (logind := _logind()):
        return False
    sessions = ctypes.POINTER(ctypes.c_char_p)()
    count = logind.sd_uid_get_sessions(uid, 0, ctypes.byref(sessions))
    remote = any(logind.sd_session_is_remote(sessions[n]) != 0 for n in range(count))
    return not remote and bool(logind.sd_uid_get_seats(uid, 1, None) > 0)


def desktop_in_front(uid: int) -> str | None:
    """The id of the user's graphical session, if that has the screen."""
    import ctypes

    session, kind = ctypes.c_char_p(), ctypes.c_char_p()
    if not (logind := _logind()) or logind.sd_uid_get_display(uid, ctypes.byref(session)) < 0:
        return None
    logind.sd_session_get_type(session, ctypes.byref(kind))
    in_front = kind.value in (b"wayland", b"x11") and logind.sd_session_is_active(session) > 0
    return session.value.decode() if in_front and session.value else None


def _logind() -> Any:
    import ctypes

    try:
        return ctypes.CDLL("libsystemd.so.0")
    except OSError:
        return None
