"""A camera that is read on its own thread, keeps only its newest frame, and reopens itself after a fault."""

import threading
import time
from collections.abc import Callable
from contextlib import closing

from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.camera import Camera, open_camera
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture, Pixels

_RETRY_S = 1.0
_CLOSE_S = 2.0
_OPEN_S = 15.0


class LiveSource:
    ended = False

    def __init__(self, settings: CameraSettings, opener: Callable[[CameraSettings], Camera] = open_camera) -> None:
        self._settings = settings
        self._opener = opener
        self._changed = threading.Condition()
        self._pixels: Pixels | None = None
        self._fault: CameraError | None = None
        self._wanted = self._closed = self._in_driver = False
        self._heard_at = self._deadline = self._rest_until = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    def aim(self, settings: CameraSettings) -> None:
        self._settings = settings

    def next_picture(self, timeout_s: float, rest_s: float = 0.0) -> Picture | None:
        """The newest picture, or None if it is not due yet. Raises CameraError for as long as a fault lasts."""
        with self._changed:
            if not self._wanted:
                self._wanted, self._fault, self._pixels = True, None, None
                self._deadline = time.monotonic() + _OPEN_S
                self._changed.notify_all()
            if rest_s:
                # Less a frame, as the camera's thread chooses what to do with one before it arrives.
                self._rest_until, self._pixels = time.monotonic() + rest_s - 1 / FPS, None
            self._changed.wait_for(lambda: self._pixels is not None, timeout_s)
            pixels, self._pixels = self._pixels, None
            fault = self._fault
        if pixels is not None:
            return Picture(pixels, self._settings)
        if fault:
            raise CameraError(fault.state, str(fault))  # a fresh one, as a traceback grows with every raise
        if time.monotonic() > self._deadline:
            raise CameraError("stalled", "the camera has stopped sending frames; check its cable")
        return None

    def release(self) -> None:
        """Let other programs have the camera until the next read."""
        with self._changed:
            self._wanted = False

    def allow_opening(self) -> None:
        """For the camera's thread, before it opens another: the pause is no stall, and the driver is not stuck."""
        with self._changed:
            self._heard(_OPEN_S)

    def stuck_s(self) -> float:
        """How long the driver has held our thread. Only a new process can cure that."""
        return time.monotonic() - self._heard_at if self._in_driver else 0.0

    def close(self) -> None:
        with self._changed:
            self._closed, self._wanted = True, False
            self._changed.notify_all()
        self._thread.join(_CLOSE_S)

    def _heard(self, next_within_s: float) -> None:
        self._heard_at = time.monotonic()
        self._deadline = self._heard_at + next_within_s
        self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted or self._closed)
                if self._closed:
                    return
                self._heard_at, self._in_driver = time.monotonic(), True
            try:
                self._capture()
            except Exception as error:  # drivers raise all kinds, and this thread must outlive them
                unexpected = CameraError("stalled", f"the camera failed ({error!r}); check its cable")
                with self._changed:
                    self._fault = error if isinstance(error, CameraError) else unexpected
                    self._heard(_OPEN_S)
                    self._changed.wait_for(lambda: self._closed, _RETRY_S)
            self._in_driver = False

    def _capture(self) -> None:
        opened_as = self._settings
        with closing(self._opener(opened_as)) as camera:
            while self._wanted:
                if self._settings.zoom != opened_as.zoom:  # which decides the camera's mode
                    self.allow_opening()
                    return
                if time.monotonic() < self._rest_until:
                    camera.skip()
                    continue
                pixels = camera.read()
                with self._changed:
                    self._pixels, self._fault = pixels, None
                    self._heard(camera.stall_s)
