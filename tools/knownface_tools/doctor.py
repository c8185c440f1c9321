"""Checks of everything that a working device needs. Each finding says how to fix it."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from knownface.audit.database import AuditLog
from knownface.base.arrays import Image
from knownface.base.errors import CameraError, KnownfaceError, RefusedError
from knownface.base.home import Home, models_folder
from knownface.capture.source import open_source
from knownface.client.targets import Local
from knownface.commands.picture import Snapshot
from knownface.commands.status import Status
from knownface.door.clock import is_synchronised
from knownface.gallery import reports
from knownface.gallery.store import Store
from knownface.keys.keyring import Keyring
from knownface.mqtt.broker import Broker
from knownface.vision.models import FaceModels, open_models
from knownface.vision.quality import GOOD_EYE_PX

_LOOK_S = 2.0
_MIN_FPS = 10  # below this, a head turn is too few frames to prove
_DARK, _GLARE = 40, 220  # mean grey levels
_MIN_FREE_MIB = 100


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "failed"]
    text: str


def _judge(good: bool, text: str, fix: str) -> Finding:
    return Finding("ok", text) if good else Finding("warning", f"{text}; {fix}")


class Doctor:
    def __init__(self, home: Home) -> None:
        self.frames: list[Image] = []
        self.models: FaceModels | None = None
        self._home = home
        self._running = Local(home).daemon_runs

    def examine(self) -> Iterator[tuple[str, Finding]]:
        checks: dict[str, Callable[[], Iterator[Finding]]] = {
            "models": self._models,
            "gallery": self._gallery,
            "daemon": self._daemon,
            "camera": self._camera,
            "permissions": self._permissions,
            "broker": self._broker,
            "keys": self._keys,
            "clock": self._clock,
            "disk": self._disk,
        }
        for name, check in checks.items():
            try:
                yield from ((name, finding) for finding in check())
            except KnownfaceError as error:
                yield name, Finding("failed", str(error))

    def _models(self) -> Iterator[Finding]:
        self.models = open_models(self._home.settings)
        yield Finding(
            "ok", "none needed" if self._home.settings.profile == "paper" else f"loaded from {models_folder()}"
        )

    def _gallery(self) -> Iterator[Finding]:
        store = Store(self._home)
        people = reports.people(store.read(), store.profile)
        AuditLog(self._home.folder).latest(1)
        count = f"{len(people)} of {self._home.settings.gallery.capacity} people"
        yield _judge(bool(people), count, "start with: knownface enroll NAME")
        if weak := sum(bool(person.warnings) for person in people):
            yield Finding("warning", f"{weak} are weakly enrolled or have a look-alike; see: knownface calibrate")

    def _daemon(self) -> Iterator[Finding]:
        yield _judge(self._running, "running" if self._running else "not running", "start knownfaced")
        for fault in Local(self._home).call(Status()).faults if self._running else ():
            yield Finding("failed", fault)

    def _camera(self) -> Iterator[Finding]:
        times = []
        with closing(self._frames()) as frames:
            for frame in frames:
                self.frames.append(frame)
                times.append(time.monotonic())
                if times[-1] - times[0] >= _LOOK_S:
                    break
        if len(times) < 2:
            raise CameraError("stalled", "the source gave no video; check camera.source")
        fps = (len(times) - 1) / (times[-1] - times[0])
        yield _judge(
            round(fps) >= _MIN_FPS, f"{fps:.0f} frames a second", "add light, as webcams slow down in the dark"
        )
        light = max(cv2.mean(frame)[1] for frame in self.frames)
        fix = "add light on the face" if light < _DARK else "turn the camera away from the light"
        yield _judge(_DARK <= light <= _GLARE, f"light level {light:.0f} of 255", fix)
        if self.models:
            sizes = [
                max(f.eye_px for f in faces) for frame in self.frames if (faces := self.models.detector.detect(frame))
            ]
            if not sizes:
                yield Finding("warning", "no face in view; stand where people will, or check camera.rotation")
                return
            size = statistics.median(sizes)
            zoom = self._home.settings.camera.zoom * 1.3 * GOOD_EYE_PX / size
            fix = f"move the camera closer, or set camera.zoom = {zoom:.1f}"
            yield _judge(size >= GOOD_EYE_PX, f"{size:.0f} pixels between the eyes", fix)

    def _frames(self) -> Generator[Image, None, None]:
        while self._running:
            png = Local(self._home).call(Snapshot()).png
            yield np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
        with closing(open_source(self._home.settings.camera)) as source:
            while not source.ended:
                if picture := source.next_picture(0.25):
                    yield picture.frame

    def _permissions(self) -> Iterator[Finding]:
        folder = self._home.folder
        owner = folder.stat().st_uid
        for path in [self._home.config, *folder.glob("*.bin")]:
            if path.stat().st_uid != owner and path != self._home.config:
                raise RefusedError(f"{path} has another owner than its folder; run: chown -R {owner} {folder}")
            secret = (
                path != self._home.config or self._home.settings.mqtt.password or "@" in self._home.settings.mqtt.broker
            )
            if secret and path.stat().st_mode & 0o044 and folder.stat().st_mode & 0o011:
                raise RefusedError(f"other users can read {path}; run: chmod 700 {folder}")
        if folder.stat().st_mode & 0o022:
            raise RefusedError(f"other users can replace the gallery; run: chmod 700 {folder}")
        yield Finding("ok", f"{folder} is private")

    def _broker(self) -> Iterator[Finding]:
        mqtt = self._home.settings.mqtt
        if not mqtt.broker:
            yield Finding("ok", "none is set; follow events with: knownface watch")
            return
        with closing(Broker.of(mqtt)) as broker:
            broker.start()
            broker.wait(8)
        private = broker.address.tls or broker.address.host in ("localhost", "127.0.0.1", "::1")
        yield _judge(private, f"connected to {broker.address}", "names cross the network in the clear, so use mqtts://")

    def _keys(self) -> Iterator[Finding]:
        yield Finding("ok", f"{len(Keyring(self._home.folder).keys.paired)} paired")

    def _clock(self) -> Iterator[Finding]:
        trusted = is_synchronised() or self._home.settings.door.trust_clock
        fix = "door rules with hours or an end date stay shut until it is, so run: timedatectl set-ntp true"
        yield _judge(trusted, f"{time.strftime('%Y-%m-%d %H:%M %Z')}{'' if trusted else ', not synchronised'}", fix)

    def _disk(self) -> Iterator[Finding]:
        try:
            with tempfile.TemporaryFile(dir=self._home.folder, buffering=0) as file:
                file.write(bytes(4096))
        except OSError as error:
            raise RefusedError(
                f"cannot write in {self._home.folder}: {error.strerror}; free space, or check the card"
            ) from None
        free = shutil.disk_usage(self._home.folder).free >> 20
        yield _judge(free >= _MIN_FREE_MIB, f"{free} MiB free", "free some space")
