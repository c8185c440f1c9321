"""What a request declares. To add one, subclass `Request` or `Change` in any module of this folder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, get_type_hints

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.messages import Caller, Message, Role, Text
from knownface.commands.accounts import Login
from knownface.commands.handle import DaemonHandle
from knownface.gallery.records import Gallery, Person
from knownface.gallery.store import Store

Reply = TypeVar("Reply", bound=msgspec.Struct, covariant=True)
Progress = Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class Context:
    """What a request is carried out with."""

    store: Store
    caller: Caller
    progress: Progress = lambda _: None  # raises if the caller has hung up
    running: DaemonHandle | None = None

    @property
    def daemon(self) -> DaemonHandle:
        assert self.running, "a request that uses the daemon must set needs_daemon"
        return self.running


class Request(Message, Generic[Reply], frozen=True):
    """Something asked of a device. Its fields travel, and `run`'s annotation is the type of its reply."""

    role: ClassVar[Role] = "admin"  # the least that may ask
    patience_s: ClassVar[float] = 10.0  # how long a caller waits without a word from the device
    needs_daemon: ClassVar[bool] = False  # otherwise a local command carries it out itself
    one_device: ClassVar[str] = ""  # why it cannot go to several devices at once, if it cannot

    def check(self) -> None:
        """Refuse what is wrong whatever the device holds. Runs before it is sent, and again on arrival."""

    def authorise(self, caller: Caller) -> None:
        if caller.role == "admin":
            return
        if self.role == "admin":
            raise RefusedError("only an administrator may do that; use sudo, or pair with --role admin")
        if caller.uid is not None and not self.is_open_to(Login().person_of(caller.uid)):
            raise RefusedError("that face is not mapped to your account; ask for: sudo knownface login map")

    def is_open_to(self, person: str | None) -> bool:
        """For a local account that is no administrator's, and is mapped to this person or to nobody."""
        return person is not None

    def run(self, context: Context) -> Reply:
        raise NotImplementedError

    def read_reply(self, data: dict[str, Any]) -> Reply:
        try:
            reply: Reply = msgspec.convert(data, get_type_hints(self.run)["return"])
        except msgspec.ValidationError as error:
            raise RefusedError(f"the answer cannot be read ({error}); use the same release on both sides") from None
        return reply


class Done(msgspec.Struct, frozen=True):
    """A reply with nothing more to say."""


class Changed(msgspec.Struct, frozen=True):
    """A person, after a change."""

    name: str | None
    person: str
    samples: int
    notes: list[str] = []  # for whoever asked
    # What an enrollment did to their samples. `added` is None where the device's answer has been lost.
    new: bool = False
    added: int | None = None
    dropped: int = 0

    @classmethod
    def of(cls, person: Person, **more: Any) -> "Changed":
        return cls(person.name, person.id, len(person.samples), **more)


class Change(Request[Changed], frozen=True):
    """A change to one person. It can share a write with others, and can wait for a device that is off."""

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        """Alters nothing if it raises RefusedError."""
        raise NotImplementedError

    def run(self, context: Context) -> Changed:
        with context.store.edit() as gallery:
            return self.apply(gallery, context)


class ChangeTo(Change, frozen=True):
    """A change to someone who is enrolled already."""

    who: Text  # a name or an id
