"""The frame loop."""

import itertools
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

import msgspec

from knownface.audit.journal import Journal
from knownface.base.arrays import Image
from knownface.base.errors import CameraError, KnownfaceError
from knownface.base.events import Event
from knownface.base.files import stamp
from knownface.capture.source import Source
from knownface.daemon.footprint import release_idle_pages
from knownface.daemon.notify import notify
from knownface.door.control import AccessControl
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.keys.keyring import Keyring
from knownface.keys.proofs import signed
from knownface.proof.cooldown import Cooldown
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels

log = logging.getLogger(__name__)

_TICK_S = 0.25  # the longest wait for a frame, and how often the gallery is checked
_STUCK_S = 30.0
_RETRY_S = 5.0

Report = dict[str, Any]


class Daemon:
    """Other threads hold `stepped` while they touch it, and can wait on that for the next frame."""

    def __init__(
        self,
        store: Store,
        models: FaceModels,
        source: Source,
        journal: Journal,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.store, self.models, self.clock, self.journal = store, models, clock, journal
        self.boot = secrets.token_hex(8)
        self.identity = Keyring(store.home.folder).identity()
        self.on_event: list[Callable[[Report], None]] = []
        self.on_state: list[Callable[[Report], None]] = []
        self.on_gallery: list[Callable[[Gallery], None]] = []
        self.fault_sources: list[Callable[[], str | None]] = [lambda: journal.fault, lambda: self._gallery_fault]
        self.stepped = threading.Condition()
        self.stopping = False
        self.frame: Image | None = None
        self.frames = 0
        self.viewers = 0  # requests that need the camera open
        self.paused_until = -math.inf
        self.camera = "starting"
        self.camera_fault: CameraError | None = None
        self.started_at = clock()
        self._source = source
        self._sequence = itertools.count(1)
        self._checked_at = self._loaded_at = -math.inf
        self._gallery_fault: str | None = None
        self._loaded: object = None
        self._patient = True
        store.read()  # a damaged gallery stops the start, where later it only counts as a fault
        pipeline = Pipeline(models, recogniser_for(Gallery(), store.profile))
        cooldown = Cooldown(journal.pages.failures, clock(), journal.save)
        self.access = AccessControl(store.home.settings, pipeline, cooldown, journal.add)
        self.state = self._describe()
        self._reported: Report = {}

    def run(self, wait_for_camera: bool) -> None:
        """Without `wait_for_camera`, a camera that has never given a frame is an error, and not a state."""
        self._patient = wait_for_camera or self.store.home.settings.camera.on_demand
        self._reload(self.clock())
        notify("READY=1")
        try:
            while not (self.stopping or self._source.ended):
                self.step()
        finally:
            self.access.make_safe()
            notify("STOPPING=1")
            with self.stepped:
                self.stopping = True
                self._emit(self.access.pipeline.finish())
                self.stepped.notify_all()

    def step(self) -> None:
        frame = self._read()
        with self.stepped:
            t = self.clock()
            if t - self._checked_at >= _TICK_S:
                self._checked_at = t
                self._reload(t)
                if self._source.stuck_s() < _STUCK_S:
                    notify("WATCHDOG=1")
            self.frame, self.frames = frame, self.frames + (frame is not None)
            self._emit(self.access.step(frame, t))
            self._report()
            self.stepped.notify_all()

    def _read(self) -> Image | None:
        paused, door = self.clock() < self.paused_until, self.access.door
        if (paused or self.store.home.settings.camera.on_demand) and not (self.viewers or (door and door.ringing)):
            self._source.release()
            self.camera, self.camera_fault = "paused" if paused else "idle", None
            time.sleep(_TICK_S / 2)
            return None
        try:
            frame = self._source.read(_TICK_S, 0.0 if self.viewers else self.access.pipeline.rest_s(self.clock()))
        except CameraError as fault:
            if not (self.frames or self._patient):
                raise
            if not self.camera_fault:
                self.access.make_safe()
            self.camera, self.camera_fault = fault.state, fault
            return None
        if frame is not None:
            self.camera, self.camera_fault = "ok", None
        return frame

    def _reload(self, t: float) -> None:
        version = self.store.file.stamp(), stamp(self.store.home.config)
        if version == self._loaded and not (self._gallery_fault and t - self._loaded_at > _RETRY_S):
            return
        self._loaded, self._loaded_at = version, t
        self._load(t)
        release_idle_pages()

    def _load(self, t: float) -> None:
        self._gallery_fault = None
        try:
            self.store.follow_settings()
        except KnownfaceError as error:  # a slip in the settings must not keep a removal from taking effect
            self._gallery_fault = str(error)
        try:
            gallery = self.store.read()
            recogniser = recogniser_for(gallery, self.store.profile)
        except KnownfaceError as error:  # we cannot tell who has been removed, so know nobody
            self._gallery_fault, gallery = str(error), Gallery()
            recogniser = recogniser_for(gallery, self.store.profile)
        self._emit(self.access.use(recogniser, {p.id: p.door for p in gallery.people if p.door}, t))
        for listener in self.on_gallery:
            listener(gallery)

    def _emit(self, events: list[Event]) -> None:
        for event in events:
            origin = {"device": self.store.home.settings.device_id, "boot": self.boot, "seq": next(self._sequence)}
            report = msgspec.to_builtins(event) | origin | {"time": round(time.time(), 3)}
            if event.type == "verified":
                report = signed(report, self.identity)
            for listener in self.on_event:
                listener(report)

    def _describe(self) -> Report:
        faults = [str(fault) for fault in (self.camera_fault, *(ask() for ask in self.fault_sources)) if fault]
        device = self.store.home.settings.device_id
        return {"device": device, "online": True, "camera": self.camera, "faults": faults} | self.access.presence()

    def _report(self) -> None:
        self.state = self._describe()
        if self.state != self._reported:
            self._log_faults(self._reported.get("faults", []), self.state["faults"])
            self._reported = self.state
            for listener in self.on_state:
                listener(self.state)

    def _log_faults(self, before: list[str], now: list[str]) -> None:
        for fault in now:
            if fault not in before:
                log.warning("%s", fault)
        for fault in before:
            if fault not in now:
                log.info("recovered from: %s", fault.partition(";")[0])
