"""What a request declares. To add one, subclass `Request` or `Change` in any module of this folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar, get_type_hints

import msgspec

from knownface.audit.entries import Entry
from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.messages import Caller, Message, Role, Text
from knownface.commands.accounts import Login
from knownface.commands.handle import DaemonHandle
from knownface.door.rules import Rule
from knownface.gallery import names
from knownface.gallery.records import Gallery, Person
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import Author, ConflictError, Seen

Reply = TypeVar("Reply", bound=msgspec.Struct, covariant=True)
Progress = Callable[[dict[str, Any]], None]

_QUOTED = re.compile(r"""(?<!\w)('(\\.|[^'\\])*'|"(\\.|[^"\\])*")""")


def cause_of(error: KnownfaceError) -> str:
    """An error without its advice, and without the names in it, which messages always quote."""
    return _QUOTED.sub("…", str(error)).partition("; ")[0]


@dataclass(frozen=True)
class Context:
    """What a request is carried out with."""

    store: Store
    caller: Caller
    progress: Progress = lambda _: None  # raises if the caller has hung up
    running: DaemonHandle | None = None
    author: Author = field(default_factory=Author)  # of the change that is being applied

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

    @property
    def verb(self) -> str:
        """What the audit log calls it. A request that only reads, or that does its own logging, has none."""
        return ""

    def detail(self, reply: Any) -> str:
        """For the audit log, so it names nobody."""
        return ""

    def entry(self, result: Any, person: str | None, caller: Caller) -> Entry:
        """For its reply, or for the error that turned it down."""
        if isinstance(result, KnownfaceError):
            return Entry("refused", person, f"{self.verb}: {cause_of(result)}", caller.name)
        return Entry(self.verb, person, self.detail(result), caller.name)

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
    """A person or a group, after a change."""

    name: str | None
    person: str  # empty for a group
    samples: int
    notes: list[str] = []  # for whoever asked
    # What an enrollment did to their samples. `added` is None where the device's answer has been lost.
    new: bool = False
    added: int | None = None
    dropped: int = 0
    changed: bool = True  # False if it was so already
    rule: Rule | None = None  # when the door opens for them, by their own rule and their group's
    group: str | None = None

    @classmethod
    def of(cls, person: Person, **more: Any) -> "Changed":
        return cls(person.name, person.id, len(person.samples), **more)


class Change(Request[Changed], frozen=True, kw_only=True):
    """A change to one person or group. It can share a write with others, and can wait for a device that is off."""

    seen: Seen | None = None  # the target's `seen()` when its author decided on it, if that was earlier than now
    called: Text = ""  # set by a companion: its person's name, as `who` is then an id

    @property
    def verb(self) -> str:
        return re.sub(r"\B([A-Z])", r"-\1", type(self).__name__).lower()

    @property
    def about(self) -> str:
        """The name or id of its person or group."""
        raise NotImplementedError

    @property
    def denies(self) -> bool:
        """Whether it ends all of someone's access, and so must reach them whatever a companion knows of them."""
        return False

    def subject(self, gallery: Gallery) -> object:
        """What it alters. A denial also finds someone whom this device enrolled by itself, under another id."""
        return gallery.get(self.about) or (gallery.get(self.called) if self.called and self.denies else None)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        """Alters nobody if it raises RefusedError."""
        raise NotImplementedError

    def run(self, context: Context) -> Changed:
        raise TypeError("changes are carried out by knownface.commands.batch")


class ChangeTo(Change, frozen=True):
    """A change to someone who is enrolled already."""

    who: Text  # a name or an id

    @property
    def about(self) -> str:
        return self.who

    @property
    def is_for_new_face(self) -> bool:
        """Whether it was made for the face of an enrollment that goes before it, as a sheet's row is."""
        return False

    def missing(self, was_removed: bool) -> RefusedError:
        if was_removed:
            return ConflictError("not applied, as they have been removed; enroll them again if they are to come back")
        return names.unknown(self.called or self.who)

    def denied(self, gallery: Gallery, context: Context) -> Person:
        """Whom it takes everything from. That is noted even if they are not here, as they may be on their way."""
        person = self.subject(gallery)
        if not isinstance(person, Person):
            context.author.deny(gallery.ledger, self.called or self.who, self.who if self.called else "")
            raise names.unknown(self.called or self.who)
        context.author.deny(gallery.ledger, person.name, person.id, *person.former_ids)
        return person
