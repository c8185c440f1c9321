"""What the server keeps in memory between two of the page's requests."""

import secrets
from typing import Generic, TypeVar

from knownface.base.errors import RefusedError

_T = TypeVar("_T")
_MOST = 8


class Held(Generic[_T]):
    """A tab that was closed leaves its things behind, so the oldest makes way."""

    def __init__(self) -> None:
        self._things: dict[str, _T] = {}

    def add(self, thing: _T) -> str:
        id = secrets.token_hex(8)
        self._things[id] = thing
        for old in list(self._things)[:-_MOST]:
            self.discard(old)
        return id

    def __getitem__(self, id: str) -> _T:
        if (thing := self._things.get(id)) is None:
            raise RefusedError("that work is no longer held; start again")
        return thing

    def discard(self, id: str) -> None:
        self._things.pop(id, None)
