"""Where a request goes: to this computer, or to paired devices."""

import getpass
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError, UnreachableError
from knownface.base.home import Home, home_folder
from knownface.base.messages import Caller
from knownface.base.settings import Settings
from knownface.base.socket_path import socket_path
from knownface.commands.batch import apply_now
from knownface.commands.request import Change, Changed, Context, Progress, Reply, Request
from knownface.commands.table import carry_out, validate
from knownface.door.rules import Rule
from knownface.gallery import changes as gallery_changes
from knownface.gallery import names
from knownface.gallery.records import Listed
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import HERE, Seen, departed
from knownface.ipc import client


class WaitingError(UnreachableError):
    """A change has not been acknowledged, and waits for its device."""

    def __init__(self, message: str, on_broker: bool) -> None:
        super().__init__(message)
        self.on_broker = on_broker  # else it is only on this computer, and goes out with the next remote command


@dataclass(frozen=True)
class Outcome(Generic[Reply]):
    device: str | None  # None for this computer
    reply: Reply | None = None
    error: KnownfaceError | None = None

    def result(self) -> Reply:
        if self.error:
            raise self.error
        assert self.reply is not None
        return self.reply


@dataclass(frozen=True)
class Limits:
    """What one device holds an import to."""

    groups: dict[str, Rule]  # by the key of their name
    departed: set[str]  # as `withdrawals.departed` gives them


class Target(Protocol):
    def settings(self) -> Settings:
        """Those that decide how templates are made."""

    def check_room(self, name: str) -> None:
        """Refuse an enrollment that is known to be hopeless, before anyone has posed for it."""

    def seen(self) -> Seen:
        """What is known now. A change that carries it cannot undo a denial or removal that is made later."""

    def held(self) -> dict[str | None, dict[str, Listed]]:
        """By device, then id: who will be there once the waiting changes are taken. It asks no device."""

    def limits(self) -> dict[str | None, Limits]:
        """By device, and like `held`."""

    def ask(self, request: Request[Reply], progress: Progress = ...) -> list[Outcome[Reply]]:
        """An outcome for each device."""

    def change(self, changes: Sequence[Change]) -> list[list[Outcome[Changed]]]:
        """For each change, an outcome for each device."""

    def close(self) -> None: ...


class Local:
    """This computer. The home is opened only if needed, as a desktop's user may reach just the system's socket."""

    def __init__(self, home: Home | None = None) -> None:
        self._home = home
        self._socket = home.socket if home else socket_path(str(home_folder()))

    @cached_property
    def store(self) -> Store:
        return Store(self._home or Home.open())

    @property
    def daemon_runs(self) -> bool:
        return client.is_running(self._socket)

    def settings(self) -> Settings:
        return self.store.home.settings

    def check_room(self, name: str) -> None:
        gallery_changes.check_room(self.store.read(), self.store, names.clean(name))

    def seen(self) -> Seen:
        return {HERE: self.store.read().ledger.reached}

    def held(self) -> dict[str | None, dict[str, Listed]]:
        return {None: {person.id: Listed.of(person) for person in self.store.read().people}}

    def limits(self) -> dict[str | None, Limits]:
        gallery = self.store.read()
        return {None: Limits({key: group.rule for key, group in gallery.groups.items()}, departed(gallery.ledger))}

    def call(self, request: Request[Reply], progress: Progress = lambda _: None) -> Reply:
        validate(request)
        if not request.needs_daemon:
            return carry_out(request, Context(self.store, _caller(), progress))
        data = client.call(self._socket, msgspec.to_builtins(request), progress, request.patience_s)
        return request.read_reply(data)

    def ask(self, request: Request[Reply], progress: Progress = lambda _: None) -> list[Outcome[Reply]]:
        return [Outcome(None, self.call(request, progress))]

    def change(self, changes: Sequence[Change]) -> list[list[Outcome[Changed]]]:
        for change in changes:
            validate(change)
        results = apply_now(changes, Context(self.store, _caller()))
        return [[Outcome(None, error=r) if isinstance(r, RefusedError) else Outcome(None, r)] for r in results]

    def close(self) -> None:
        """Nothing stays open."""


def _caller() -> Caller:
    """Whoever can open the home's files is its administrator."""
    try:
        return Caller("admin", f"local user {os.environ.get('SUDO_USER') or getpass.getuser()}")
    except (KeyError, OSError):  # a container's user may have no name
        return Caller("admin", "local user")
