"""A running daemon, as a program sees it."""

import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from knownface.base.errors import RefusedError
from knownface.base.home import Home, companion_folder
from knownface.base.settings import Settings
from knownface.base.state import DaemonEvent, State
from knownface.client.follow import follow
from knownface.client.targets import Local, Target
from knownface.commands.proof import Verify
from knownface.commands.request import Progress, Reply, Request
from knownface.commands.status import Status


class Daemon:
    """The daemon on this computer or, with `device`, one that is paired with it.

    `home` is the folder that holds the daemon's socket or the pairings, if it is not the usual one.
    """

    def __init__(self, device: str | None = None, home: str | os.PathLike[str] | None = None) -> None:
        folder = None if home is None else Path(home).expanduser().absolute()
        self._target: Target
        if device is None:
            self._target = Local(Home(folder, Settings()) if folder else None)  # for its socket alone
        elif device == "all":
            raise RefusedError("a Daemon is one device; make one for each")
        else:
            from knownface.client.fleet import Fleet

            self._target = Fleet(folder or companion_folder(), [device])

    def state(self) -> State:
        """The camera's state, any faults, and who is present."""
        return self._ask(Status())

    def events(self) -> Iterator[DaemonEvent]:
        """Every event from now on, after an `arrived` or `stranger` for each face that is there already.

        It outlives the daemon's restarts. Whoever was present when the daemon went silent gets a `left`.
        """
        return follow(self._ask)

    def verify(self, name: str, prompt: Callable[[str], object] = print, timeout_s: float = 12.0) -> DaemonEvent:
        """Ask a person for proof that they are there, and give the `verified` event. Anything less raises.

        `prompt` is given each instruction, and must show it to them at once.
        """
        request = Verify(name, secrets.token_hex(16), timeout_s)

        def show(step: dict[str, str]) -> None:
            prompt(step["text"])

        return self._ask(request, show)

    def close(self) -> None:
        """Let go of the broker. Closing twice is safe."""
        self._target.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: Request[Reply], progress: Progress = lambda _: None) -> Reply:
        return self._target.ask(request, progress)[0].result()
