"""The frame loop. It alone touches recognition, proof and the door; other threads go through its `handle`."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial

from knownface.audit.writer import AuditWriter
from knownface.base.errors import CameraError
from knownface.base.events import Event
from knownface.capture.picture import Picture
from knownface.capture.source import Source
from knownface.commands.handle import DaemonHandle, LoopSnapshot, LoopState, SeenFace
from knownface.commands.pause import pause_left_s
from knownface.control.access import AccessControl
from knownface.daemon.gallery_watch import GalleryWatch
from knownface.daemon.notify import notify
from knownface.daemon.reporter import Reporter
from knownface.daemon.viewfinder import Viewfinder
from knownface.door.parts import DoorParts
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.keys.envelope import Identity
from knownface.proof.cooldown import Cooldown
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.pipeline import Pipeline
from knownface.tracking.tracks import Track
from knownface.vision.models import open_models

_TICK_S = 0.25  # the longest wait for a frame, and how often the gallery is checked
_STUCK_S = 30.0


class Daemon:
    def __init__(
        self,
        store: Store,
        identity: Identity,
        source: Source,
        parts: DoorParts,
        audit: AuditWriter,
        clock: Callable[[], float],
    ) -> None:
        settings, models = store.home.settings, open_models(store.home.settings, live=True)
        self.reporter = Reporter(settings.device_id, identity)
        self.handle = DaemonHandle(self.reporter.boot, identity.public)
        self.on_gallery: list[Callable[[Gallery], None]] = []
        self._source, self._clock = source, clock
        self._on_demand = settings.camera.on_demand
        self._store, self._gallery = store, GalleryWatch(store)
        self._people: dict[str, str] = {}
        self._camera = "starting"
        self._camera_fault: str | None = None
        self._started_at, self._checked_at = clock(), -math.inf
        self._needs_camera = False
        nobody, queue = recogniser_for(Gallery(), store.profile), EncoderQueue(models.encoder, clock)
        pipeline = Pipeline(models, nobody, queue=queue)
        self._viewfinder = Viewfinder(lambda: Pipeline(models, nobody, queue=queue))
        self._cooldown = Cooldown(audit.failures, clock(), audit.save_failures)
        access = AccessControl(settings, pipeline, self._cooldown, parts, audit.record)
        self.own = LoopState(access, models, audit, clock())  # for the thread that steps this alone
        self.own.paused_until = clock() + pause_left_s(store.home.folder)
        self.reporter.fault_sources += [lambda: self._camera_fault, lambda: audit.fault, lambda: self._gallery.fault]
        self.reporter.fault_sources += [partial(getattr, part, "fault") for part in parts.hardware]
        self.reporter.fault_sources += [lambda: pipeline.fault, lambda: access.prompts.fault]

    def start(self) -> None:
        """Load the gallery and publish the first snapshot. Call it once the listeners are in place."""
        self._publish(self._reload())

    def run(self, wait_for_camera: bool, stopping: threading.Event) -> None:
        """Step until `stopping`. Without `wait_for_camera`, a camera that never gives a frame is an error."""
        self._needs_camera = not (wait_for_camera or self._on_demand)
        notify("READY=1")
        try:
            while not (stopping.is_set() or self._source.ended):
                self.step()
        finally:
            self.own.access.make_safe()
            notify("STOPPING=1")
            self._publish(self.own.access.pipeline.finish())

    def step(self) -> None:
        """A camera that rests, being paused or on demand, can be looked through without anyone being recognised."""
        own, events = self.own, []
        resting = "paused" if self._clock() < own.paused_until else "idle" if self._on_demand else None
        asleep = None if own.access.needs_camera else resting
        viewed = own.viewers > 0 or own.t < own.viewed_until
        if released := bool(asleep and not viewed):
            self._release()
        own.picture, own.t = None if released else self._read(), self._clock()
        own.frames += own.picture is not None
        if asleep and not self._camera_fault:
            self._camera = asleep
        if own.t - self._checked_at >= _TICK_S:
            self._checked_at = own.t
            events = self._reload()
            if self._source.stuck_s() < _STUCK_S:
                notify("WATCHDOG=1")
        events += own.access.step(None if asleep else own.picture, own.t, resting=bool(resting))
        if asleep and viewed:
            own.tracks = self._viewfinder.step(own.picture, own.t)
        else:
            own.tracks = own.access.pipeline.tracks
            self._viewfinder.close()
        self._publish(events)
        own.busy_s += self._clock() - own.t

    def _release(self) -> None:
        self._source.release()
        self._camera_fault = None
        time.sleep(_TICK_S / 2)

    def _read(self) -> Picture | None:
        own = self.own
        try:
            rest_s = 0.0 if own.viewers else own.access.pipeline.rest_s(self._clock())
            picture = self._source.next_picture(_TICK_S, rest_s)
        except CameraError as fault:
            if self._needs_camera and not own.frames:
                raise
            if not self._camera_fault:
                own.access.make_safe()
            self._camera, self._camera_fault = fault.state, str(fault)
            return None
        if picture is not None:
            self._camera, self._camera_fault = "ok", None
        return picture

    def _reload(self) -> list[Event]:
        if not (loaded := self._gallery.poll(self.own.t)):
            return []
        gallery, recogniser = loaded
        self._source.aim(self._store.home.settings.camera)
        self._people = {person.id: person.name for person in gallery.people}
        for listener in self.on_gallery:
            listener(gallery)
        self._cooldown.forget(set(gallery.removed))
        return self.own.access.use(recogniser, gallery.rules(), self.own.t)

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            self.reporter.emit(event)
        self.handle.obey(self.own, self._snapshot)

    def _snapshot(self) -> LoopSnapshot:
        own, reporter = self.own, self.reporter
        return LoopSnapshot(
            state=reporter.report(self._camera),
            t=own.t,
            uptime_s=own.t - self._started_at,
            frames=own.frames,
            camera_fault=self._camera_fault,
            people=self._people,
            faces=[_seen(track) for track in own.access.pipeline.tracks if track.in_view],
            events=reporter.recent,
            arrivals=list(reporter.arrivals.values()),
            door=own.access.door.standings(own.t) if own.access.door else [],
            paused_s=max(0.0, own.paused_until - own.t),
        )


def _seen(track: Track) -> SeenFace:
    person, name = (track.person.id, track.person.name) if track.person else (None, None)
    return SeenFace(track.evidence.verdict.value, round(track.face.width), person, name, track.near)
