"""Stamps and signs the frame loop's events, and tells listeners of them and of each change of state."""

import itertools
import logging
import secrets
import time
from collections.abc import Callable

from msgspec.structs import asdict

from knownface.base.events import Event
from knownface.base.state import DaemonEvent, State
from knownface.keys.envelope import Identity
from knownface.keys.proofs import signed

_RECENT = 50


class Reporter:
    """Listeners run on the frame loop, so must not block."""

    def __init__(self, device: str, identity: Identity) -> None:
        self.boot = secrets.token_hex(8)
        self.on_event: list[Callable[[DaemonEvent], None]] = []
        self.on_state: list[Callable[[State], None]] = []
        self.fault_sources: list[Callable[[], str | None]] = []
        self.recent: list[DaemonEvent] = []  # replaced and never changed, as snapshots share it
        self.arrivals: dict[int, DaemonEvent] = {}  # by track
        self._device = device
        self._identity = identity
        self._sequence = itertools.count(1)
        self._faults: dict[int, str | None] = {}
        self._state: State | None = None

    def emit(self, event: Event) -> None:
        now, seq = round(time.time(), 3), next(self._sequence)
        stamped = DaemonEvent(**asdict(event), device=self._device, boot=self.boot, seq=seq, time=now)
        if event.type == "verified":
            stamped = signed(stamped, self._identity)
        elif event.type in ("arrived", "stranger"):
            self.arrivals[event.track] = stamped
        elif event.type == "left":
            self.arrivals.pop(event.track, None)
        self.recent = [*self.recent[1 - _RECENT :], stamped]
        for listener in self.on_event:
            listener(stamped)

    def report(self, camera: str) -> State:
        people = {event.person: event.name for event in self.arrivals.values() if event.person and event.name}
        strangers = sum(event.type == "stranger" for event in self.arrivals.values())
        state = State(self._device, True, camera, self._gather_faults(), list(people.values()), list(people), strangers)
        if state != self._state:
            self._state = state
            for listener in self.on_state:
                listener(state)
        return state

    def _gather_faults(self) -> list[str]:
        """A part has recovered only when it has no fault, not when one fault gives way to another."""
        for part, source in enumerate(self.fault_sources):
            before, self._faults[part] = self._faults.get(part), (fault := source())
            if fault and fault != before:
                logging.warning("%s", fault)
            elif before and not fault:
                logging.info("recovered from: %s", before.partition(";")[0])
        return [fault for fault in self._faults.values() if fault]
