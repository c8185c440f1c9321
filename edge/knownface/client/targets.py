"""Where a command acts: on this computer's home, or on paired devices."""

import getpass
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.home import Home, companion_folder
from knownface.base.settings import Settings
from knownface.commands import requests
from knownface.commands.operations import apply, perform
from knownface.commands.requests import Change, Progress, Reply, Request
from knownface.gallery.store import Store
from knownface.ipc import control


@dataclass(frozen=True)
class Outcome:
    device: str | None  # None for this computer
    reply: Reply | None = None
    error: KnownfaceError | None = None

    def result(self) -> Reply:
        if self.error:
            raise self.error
        return self.reply or {}


class Target(Protocol):
    def settings(self) -> Settings:
        """Those that decide how templates are made."""

    def ask(self, request: Request, progress: Progress = ...) -> list[Outcome]:
        """An outcome for each device."""

    def change(self, changes: Sequence[Change]) -> list[list[Outcome]]:
        """For each change, an outcome for each device."""

    def close(self) -> None: ...


class Local:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.store = Store(home)

    @property
    def daemon_runs(self) -> bool:
        return control.is_running(self.home.socket)

    def settings(self) -> Settings:
        return self.home.settings

    def ask(self, request: Request, progress: Progress = lambda _: None) -> list[Outcome]:
        if isinstance(request, requests.Live):
            return [Outcome(None, control.call(self.home.socket, request, progress))]
        return [Outcome(None, perform(self.store, request, _actor()))]

    def change(self, changes: Sequence[Change]) -> list[list[Outcome]]:
        outcomes: list[Outcome] = []
        with suppress(_Unchanged), self.store.edit() as gallery:
            for change in changes:
                try:
                    outcomes.append(Outcome(None, apply(gallery, self.store, change, _actor())))
                except RefusedError as error:
                    outcomes.append(Outcome(None, error=error))
            if all(outcome.error for outcome in outcomes):
                raise _Unchanged
        return [[outcome] for outcome in outcomes]

    def close(self) -> None:
        """Nothing stays open."""


class _Unchanged(Exception):
    """Leaves an edit without writing."""


def _actor() -> str:
    try:
        return f"local user {os.environ.get('SUDO_USER') or getpass.getuser()}"
    except (KeyError, OSError):  # a container's user may have no name
        return "local user"


def open_target(devices: Sequence[str]) -> Target:
    if not devices:
        return Local(Home.open())
    from knownface.client.fleet import Fleet

    return Fleet(companion_folder(), devices)
