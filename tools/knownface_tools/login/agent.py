"""Joins the trusted daemon, the seat's policy, the desktop and each person's commands."""

import logging
import os
import subprocess
from contextlib import suppress

import msgspec

from knownface.base.errors import KnownfaceError
from knownface.gallery import names
from knownface_tools.login.agent_settings import AgentSettings, Commands
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.seat import Seat, Seen
from knownface_tools.login.trusted_daemon import TrustedDaemon
from knownface_tools.login.unlock import try_unlock

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, settings: AgentSettings, daemon: TrustedDaemon, desktop: Desktop) -> None:
        self._settings = settings
        self._daemon = daemon
        self._desktop = desktop
        self._seat = Seat(daemon.person, settings.lock_after_s)
        self._commands = {names.key(name): commands for name, commands in settings.people.items()}
        self._present: dict[str, float] = {}  # by name: when last seen
        self._children: list[subprocess.Popen[bytes]] = []
        self._trouble: str | None = None
        self._locked = False

    @property
    def poll_s(self) -> float:
        """Short while someone may be waiting to get in."""
        return 0.15 if self._locked else 0.4

    def step(self, t: float) -> None:
        faces = self._look()
        self._greet(t, faces)
        was_locked, self._locked = self._locked, self._desktop.locked
        if was_locked and not self._locked:
            with suppress(KnownfaceError):  # `_look` reports a daemon that is down
                self._daemon.forgive()
        action = self._seat.step(t, faces if self._desktop.active else None, self._locked)
        if action == "lock":
            log.info("locking")
            self._desktop.lock()
        elif action == "verify" and self._settings.unlock:
            try_unlock(self._daemon, self._desktop, self._settings.sound)

    def _look(self) -> list[Seen] | None:
        faces, trouble = None, None
        try:
            presence = self._daemon.presence()
            if presence["camera"] == "ok":
                faces = msgspec.convert(presence["faces"], list[Seen])
            else:
                trouble = f"the camera is {presence['camera']}"
        except KnownfaceError as error:
            trouble = str(error)
        if bool(trouble) != bool(self._trouble):
            news = "Face lock is off; the desktop's own timer locks" if trouble else "Face lock is on again"
            log.warning("%s", f"{news} ({trouble})" if trouble else news)
            self._desktop.tell(news)
        self._trouble = trouble
        return faces

    def _greet(self, t: float, faces: list[Seen] | None) -> None:
        self._children = [child for child in self._children if child.poll() is None]
        for name in self._present.copy() if faces is None else {face.name for face in faces if face.name}:
            if name not in self._present:
                self._run(name, "arrive")
            self._present[name] = t
        for name in [name for name, seen_at in self._present.items() if t - seen_at >= self._settings.lock_after_s]:
            del self._present[name]
            self._run(name, "leave")

    def _run(self, name: str, event: str) -> None:
        if command := getattr(self._commands.get(names.key(name), Commands()), event):
            environment = os.environ | {"KNOWNFACE_NAME": name, "KNOWNFACE_EVENT": event}
            try:
                self._children.append(subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL))
            except (OSError, ValueError) as error:
                log.warning("cannot run the %s command of %s: %s", event, name, error)
