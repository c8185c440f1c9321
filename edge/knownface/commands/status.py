"""Requests that ask a running daemon how it is, and what it sees."""

import time

import msgspec

from knownface.base.address import Address
from knownface.base.messages import Text
from knownface.base.state import DaemonEvent, State
from knownface.base.times import local_time
from knownface.base.version import VERSION
from knownface.commands.handle import LoopSnapshot, SeenFace
from knownface.commands.request import Context, Request
from knownface.door.reasons import Standing


class Health(State, frozen=True, kw_only=True):
    version: str
    profile: str
    proof: str
    people: int
    capacity: int
    door: bool
    broker: str | None
    uptime_s: float
    frames: int
    cpu_s: float
    public_key: str
    paused_until: str | None = None


class Status(Request[Health], frozen=True):
    needs_daemon = True

    def run(self, context: Context) -> Health:
        now, settings = context.daemon.snapshot, context.store.home.settings
        return Health(
            **msgspec.structs.asdict(now.state),
            version=VERSION,
            profile=settings.profile,
            proof=settings.proof,
            people=len(now.people),
            capacity=settings.gallery.capacity,
            door=settings.door.relay_pin is not None,
            broker=str(Address.of(settings.mqtt)) if settings.mqtt.broker else None,
            uptime_s=round(now.uptime_s, 2),
            frames=now.frames,
            cpu_s=round(time.process_time(), 2),
            public_key=context.daemon.public_key.hex(),
            paused_until=local_time(time.time() + now.paused_s) if now.paused_s else None,
        )


class InView(msgspec.Struct, frozen=True):
    camera: str
    faces: list[SeenFace]


class Presence(Request[InView], frozen=True):
    """Who is near enough to be at a workstation."""

    role = "workstation"
    patience_s = 2.0
    needs_daemon = True

    def run(self, context: Context) -> InView:
        now = context.daemon.snapshot
        return InView(now.state.camera, [face for face in now.faces if face.near])


class News(msgspec.Struct, frozen=True):
    boot: str
    after: int  # with `boot`, what to ask with next
    events: list[DaemonEvent]
    arrivals: list[DaemonEvent]  # the events that announced those who are here now
    state: State
    door: list[Standing] = []  # the door's decision about each known person who is here


class Events(Request[News], frozen=True):
    """The latest few, after the one that the caller saw last. Waits a moment for one, so that nobody polls hard."""

    boot: Text = ""
    after: int = 0
    patience_s = 5.0
    needs_daemon = True

    def run(self, context: Context) -> News:
        daemon = context.daemon
        after = self.after if self.boot == daemon.boot else -1
        now = daemon.wait(lambda snapshot: _last(snapshot) > after, 1.0)
        events = [e for e in now.events if e.seq > after and (e.person is None or e.person in now.people)]
        return News(daemon.boot, _last(now), events, now.arrivals, now.state, now.door)


def _last(snapshot: LoopSnapshot) -> int:
    return snapshot.events[-1].seq if snapshot.events else 0
