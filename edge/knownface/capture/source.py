"""What the daemon reads frames from."""

from typing import Protocol

from knownface.base.settings import CameraSettings
from knownface.capture.camera import is_live
from knownface.capture.choice import Choice
from knownface.capture.live import LiveSource
from knownface.capture.picture import Picture
from knownface.capture.playback import Playback


class Source(Protocol):
    ended: bool

    def next_picture(self, timeout_s: float, rest_s: float = 0.0) -> Picture | None:
        """The next picture, or None if none comes in time. Those in the next `rest_s` may be left out."""

    def aim(self, settings: CameraSettings) -> None:
        """Take up a new rotation, zoom, mirroring or masks."""

    def release(self) -> None: ...

    def stuck_s(self) -> float: ...

    def close(self) -> None: ...


def open_source(settings: CameraSettings, loop: bool = False) -> Source:
    if len(settings.sources) > 1:
        live: LiveSource = LiveSource(settings, Choice(lambda: live.allow_opening()).open)
        return live
    return LiveSource(settings) if is_live(settings.sources[0]) else Playback(settings, loop)
