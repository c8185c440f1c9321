"""Requests that act at the door now. They are live, so a broker can neither keep nor replay them."""

from knownface.audit.entries import Entry
from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.messages import Text
from knownface.commands.handle import LoopState
from knownface.commands.request import Changed, Context, Done, Request


class OpenDoor(Request[Done], frozen=True):
    needs_daemon = True
    one_device = "doors are opened one at a time"

    def run(self, context: Context) -> Done:
        by = context.caller.name

        def open_door(loop: LoopState) -> None:
            try:
                if not context.store.home.settings.door.remote_open:
                    raise RefusedError(
                        "this device does not open on request; set door.remote_open = true in its config.toml"
                    )
                loop.access.open_door(by)
            except KnownfaceError as error:
                loop.audit.record(Entry("refused", detail=f"open: {str(error).partition(';')[0]}", by=by))
                raise

        context.daemon.send(open_door)
        return Done()


class ClearWait(Request[Changed], frozen=True):
    """Forget a person's failed challenges, so that they can try at once."""

    who: Text
    needs_daemon = True

    def run(self, context: Context) -> Changed:
        person = context.store.read().find(self.who)

        def clear(loop: LoopState) -> None:
            loop.access.forgive(person.id)
            loop.audit.record(Entry("clear", person.id, by=context.caller.name))

        context.daemon.send(clear)
        return Changed.of(person)
