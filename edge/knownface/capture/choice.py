"""A list of sources, of which the first that gives a picture is used."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from msgspec.structs import replace

from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.camera import Camera, is_live, open_camera
from knownface.capture.picture import Picture, Pixels
from knownface.capture.playback import FileCamera
from knownface.capture.webcam import device_of

_BLACK = 24  # no pixel of the frame is brighter than this behind a shut lid or a shutter
_BLACK_S = 1.5  # long enough for the exposure to settle
_STILL_BLACK_S = 10.0  # in a dark room all of them are, and should not flicker in turn
_CHECK_S = 0.5


def _open_one(settings: CameraSettings) -> Camera:
    return open_camera(settings) if is_live(settings.sources[0]) else FileCamera(settings)


class Choice:
    """One camera made of several. It moves on from one that shows only black, and back to one that is plugged in."""

    def __init__(
        self,
        before_each: Callable[[], None],
        opener: Callable[[CameraSettings], Camera] = _open_one,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._before_each, self._opener, self._clock = before_each, opener, clock
        self._black: list[str] = []  # these are tried last, the longest untried first
        self._camera: Camera | None = None

    def open(self, settings: CameraSettings) -> Self:
        self._settings, faults = settings, []
        order = [source for source in settings.sources if source not in self._black] + self._black
        for source in order:
            self._before_each()
            try:
                with ExitStack() as unless_it_works:
                    camera = self._opener(replace(settings, source=source))
                    unless_it_works.callback(camera.close)
                    camera.read()
                    unless_it_works.pop_all()
            except CameraError as fault:
                faults.append(fault)
                continue
            self._camera, self._source, self.stall_s = camera, source, camera.stall_s
            self._black_since: float | None = None
            self._check_at = self._clock()
            earlier = map(device_of, settings.sources[: settings.sources.index(source)])
            self._unplugged = [path for path in earlier if path.startswith("/") and not os.access(path, os.R_OK)]
            return self
        raise CameraError(faults[0].state, "no source works: " + ". ".join(map(str, faults)))

    def read(self) -> Pixels:
        patience_s = _STILL_BLACK_S if self._source in self._black else _BLACK_S
        if self._black_since is not None and self._clock() - self._black_since > patience_s:
            self._black = [*(source for source in self._black if source != self._source), self._source]
            self._reopen()
        elif any(os.access(path, os.R_OK) for path in self._unplugged):
            self._black = [source for source in self._black if device_of(source) not in self._unplugged]
            self._reopen()
        assert self._camera
        pixels = self._camera.read()
        if self._clock() >= self._check_at:
            self._check(pixels)
        return pixels

    def skip(self) -> None:
        assert self._camera
        self._camera.skip()

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if camera:
            camera.close()

    def _check(self, pixels: Pixels) -> None:
        """After a black picture the next is checked too, as every other one of an infrared camera's is black."""
        if Picture(pixels, self._settings).frame.max() > _BLACK:
            self._black_since, self._check_at = None, self._clock() + _CHECK_S
            self._black = [source for source in self._black if source != self._source]
        elif self._black_since is None:
            self._black_since = self._clock()

    def _reopen(self) -> None:
        self.close()
        self.open(self._settings)
