"""Whether a login might be driven from elsewhere. The face in front of the camera says nothing about such a caller."""

import os

REMOTE_SERVERS = ("sshd", "dropbear", "mosh-server", "telnetd", "in.telnetd", "tailscaled", "xrdp", "cockpit")
_UNSET = 2**32 - 1


def is_remote(service: str, remote_host: str) -> bool:
    if remote_host or any(name.startswith(REMOTE_SERVERS) for name in (service, *_ancestors())):
        return True
    # The kernel's login uid survives tmux and sudo. Greeters and gettys have none yet.
    uid = _login_uid()
    return uid != _UNSET and not sits_here(uid)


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

    try:
        logind = ctypes.CDLL("libsystemd.so.0")
    except OSError:
        return False
    sessions = ctypes.POINTER(ctypes.c_char_p)()
    count = logind.sd_uid_get_sessions(uid, 0, ctypes.byref(sessions))
    remote = any(logind.sd_session_is_remote(sessions[n]) != 0 for n in range(count))
    return not remote and logind.sd_uid_get_seats(uid, 1, None) > 0
