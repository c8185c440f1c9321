"""Files standing in for a camera, at their own frame rate."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from knownface.base.arrays import Image
from knownface.base.errors import CameraError, FootageError
from knownface.base.settings import CameraSettings
from knownface.capture.footage import Clip, files_in, is_photo, read_photo
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture, Pixels

log = logging.getLogger(__name__)

_PHOTO_S = 1.0
_LATE_S = 0.5


class Playback:
    def __init__(self, settings: CameraSettings, loop: bool) -> None:
        self.ended = False
        self._settings = settings
        self._path = Path(settings.sources[0])
        self._files = files_in(self._path)
        if not self._files:
            raise FootageError(f"{self._path}: the folder is empty; put clips or photos in it")
        self._wanted_from = self._played_s = 0.0  # on the files' own clock
        self._frames = self._play(loop)
        self._next: tuple[float, Image] | None = next(self._frames)
        self._start: float | None = None

    def aim(self, settings: CameraSettings) -> None:
        self._settings = settings

    def next_picture(self, timeout_s: float, rest_s: float = 0.0) -> Picture | None:
        image = self.next_image(timeout_s, rest_s)
        return None if image is None else Picture(image, self._settings)

    def next_image(self, timeout_s: float, rest_s: float = 0.0) -> Image | None:
        if self._next is None:
            self._wanted_from = time.monotonic() - (self._start or 0.0) + rest_s if rest_s else 0.0
            self._next = next(self._frames, None)
        if self._next is None:
            self.ended = True
            return None
        (t, frame), now = self._next, time.monotonic()
        if self._start is None or now - (self._start + t) > _LATE_S:
            self._start = now - t  # after a hold-up, carry on from here rather than race to catch up
        wait_s = self._start + t - now
        time.sleep(max(0.0, min(wait_s, timeout_s)))
        if wait_s > timeout_s:
            return None
        self._next = None
        return frame

    def release(self) -> None:
        """A file keeps nobody from a camera."""

    def stuck_s(self) -> float:
        return 0.0

    def close(self) -> None:
        self.ended = True

    def _rest_s(self, start: float, t: float) -> float:
        return max(0.0, self._wanted_from - start - t)

    def _play(self, loop: bool) -> Iterator[tuple[float, Image]]:
        skipped: set[Path] = set()
        while True:
            started = self._played_s
            for path in self._files:
                try:
                    yield from self._play_one(path)
                except FootageError as error:
                    if path == self._path:
                        raise
                    if path not in skipped:
                        log.warning("skipped %s", error)
                    skipped.add(path)
            if self._played_s == started:
                raise FootageError(f"{self._path}: nothing in the folder can be played; put clips or photos in it")
            if not loop:
                return

    def _play_one(self, path: Path) -> Iterator[tuple[float, Image]]:
        start = self._played_s
        if is_photo(path):
            photo = read_photo(path)
            self._played_s += _PHOTO_S
            yield from ((start + n / FPS, photo) for n in range(round(_PHOTO_S * FPS)))
            return
        clip = Clip(path)
        try:
            for t, image in clip.pictures(rest_s=partial(self._rest_s, start)):
                yield start + t, image
        finally:
            self._played_s += clip.end_s


class FileCamera:
    """Files in a list of sources. They repeat, and one that cannot be played is a camera that is missing."""

    stall_s = 2.0

    def __init__(self, settings: CameraSettings) -> None:
        with _as_camera_fault():
            self._playback = Playback(settings, loop=True)

    def read(self) -> Pixels:
        with _as_camera_fault():
            while (image := self._playback.next_image(self.stall_s)) is None:
                pass
        return Pixels.of(image)

    def skip(self) -> None:
        self.read()

    def close(self) -> None:
        self._playback.close()


@contextmanager
def _as_camera_fault() -> Iterator[None]:
    try:
        yield
    except FootageError as error:
        raise CameraError("missing", str(error)) from None
