"""Prompts as PAM messages. pam_exec turns each line that the helper prints into one."""

import _thread
import os
import time

# GDM holds each message this long a character, and keeps back the next one and even a typed password meanwhile.
_GDM_CHARACTER_S = 0.048
_GDM_TEXTS = {"front": "Look here", "left": "Turn left", "right": "Turn right", "wait": "Not now", "failed": "Failed"}


class Conversation:
    def __init__(self, service: str, terminal: str = "") -> None:
        self._service = service
        self._terminal = terminal
        self._count = 0
        self._free_at = 0.0

    def show(self, prompt: str, text: str) -> None:
        self._count += 1
        if self._service == "gdm-password":
            self._pace(_GDM_TEXTS[prompt], linger=prompt == "front")
        elif self._service == "kde":  # Plasma 6 drops a message that it has shown before
            print(f"{self._count}. {text}", flush=True)
        elif self._count == 1 and prompt == "front" and _quit_on_enter(self._terminal):
            print(f"{text}, or press Enter for the password", flush=True)
        else:
            print(text, flush=True)

    def explain(self, reason: str) -> None:
        """Why the password comes next, unless a prompt has said so or saying it would hold the password up."""
        if not self._count and self._service != "gdm-password":
            print(f"Face login: {reason}", flush=True)

    def _pace(self, text: str, linger: bool) -> None:
        """With `linger`, also waits out this message, so that the request to turn finds the screen free."""
        time.sleep(max(0.0, self._free_at - time.monotonic()))
        print(text, flush=True)
        self._free_at = time.monotonic() + len(text) * _GDM_CHARACTER_S
        time.sleep(len(text) * _GDM_CHARACTER_S * linger)


def _quit_on_enter(terminal: str) -> bool:
    """Watches the caller's terminal, and ends this process when a line is typed there. False if there is none."""
    import fcntl
    import select
    import termios

    name = terminal.removeprefix("/dev/")
    if not name.removeprefix("tty").removeprefix("pts/").isdecimal():
        return False
    try:
        descriptor = os.open(f"/dev/{name}", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    except OSError:
        return False

    def watch() -> None:
        try:
            select.select([descriptor], [], [])
            waiting = memoryview(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4))).cast("i")[0]
            if waiting == 1:  # a bare Enter would be taken for an empty password
                termios.tcflush(descriptor, termios.TCIFLUSH)
        finally:
            os._exit(1)

    _thread.start_new_thread(watch, ())
    return True
