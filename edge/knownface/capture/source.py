"""What the daemon reads frames from."""

from typing import Protocol

from knownface.base.arrays import Image
from knownface.base.settings import CameraSettings
from knownface.capture.camera import is_live
from knownface.capture.live import LiveSource
from knownface.capture.picture import Picture
from knownface.capture.playback import Playback


class Source(Protocol):
    ended: bool

    def read(self, timeout_s: float, rest_s: float = 0.0) -> Image | None: ...

    def next_picture(self, timeout_s: float, rest_s: float = 0.0) -> Picture | None:
        """The next picture, or None if none comes in time. Those in the next `rest_s` may be left out."""

    def aim(self, settings: CameraSettings) -> None:
        """Take up a new rotation, zoom or mirroring."""

    def release(self) -> None: ...

    def stuck_s(self) -> float: ...

    def close(self) -> None: ...


def open_source(settings: CameraSettings, loop: bool = False) -> Source:
    return LiveSource(settings) if is_live(settings.source) else Playback(settings, loop)
