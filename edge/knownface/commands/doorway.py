"""Requests that act at the door now. They are live, so a broker can neither keep nor replay them."""

from typing import Any

from knownface.audit.entries import Entry
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller, Text
from knownface.commands.request import Changed, Context, Done, Request


class OpenDoor(Request[Done], frozen=True):
    needs_daemon = True
    one_device = "doors are opened one at a time"
    verb = "open"

    def entry(self, result: Any, person: str | None, caller: Caller) -> Entry:
        if isinstance(result, Done):
            return Entry("opened", detail="on request", by=caller.name, reason="remote")
        return super().entry(result, person, caller)

    def run(self, context: Context) -> Done:
        if not context.store.home.settings.door.remote_open:
            raise RefusedError("this device does not open on request; set door.remote_open = true in its config.toml")
        context.daemon.send(lambda loop: loop.access.open_door())
        return Done()


class ClearWait(Request[Changed], frozen=True):
    """Forget a person's failed challenges, so that they can try at once."""

    who: Text
    needs_daemon = True
    verb = "clear"

    def run(self, context: Context) -> Changed:
        person = context.store.read().find(self.who)
        context.daemon.send(lambda loop: loop.access.forgive(person.id))
        return Changed.of(person)
