"""Joins the trusted daemon, the seat's policy, the desktop and each person's commands."""

import logging
import os
import subprocess
from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.base.errors import KnownfaceError
from knownface.base.settings import Section
from knownface.gallery import names
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.seat import Seat, Seen
from knownface_tools.login.trusted_daemon import TrustedDaemon

log = logging.getLogger(__name__)

POLL_S = 0.4
_VERIFY_S = 15.0


class Commands(Section, frozen=True):
    """Each is a program and its arguments. No shell reads them."""

    arrive: list[str] = msgspec.field(default_factory=list)
    leave: list[str] = msgspec.field(default_factory=list)


class AgentSettings(Section, frozen=True):
    lock_after_s: Annotated[float, Meta(ge=3, le=3600)] = 15.0
    unlock: bool = True
    people: dict[str, Commands] = msgspec.field(default_factory=dict)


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

    def step(self, t: float) -> None:
        faces = self._look()
        self._greet(t, faces)
        action = self._seat.step(t, faces if self._desktop.active else None, self._desktop.locked)
        if action == "lock":
            log.info("locking")
            self._desktop.lock()
        elif action == "verify" and self._settings.unlock:
            self._unlock()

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
            self._desktop.show(news)
        self._trouble = trouble
        return faces

    def _unlock(self) -> None:
        try:
            self._daemon.verify(_VERIFY_S, challenge=False, show=self._desktop.show)
        except KnownfaceError as error:
            log.info("not unlocking: %s", error)
            return
        if self._desktop.active:
            log.info("unlocking")
            self._desktop.unlock()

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
