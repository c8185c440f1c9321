"""The seam between the daemon and hardware, and the choice of what stands behind it."""

import importlib.util
import sys
from pathlib import Path
from typing import Protocol

from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.picture import Pixels
from knownface.capture.stream import open_stream
from knownface.capture.webcam import Webcam, find_webcam


class Camera(Protocol):
    stall_s: float  # a gap between pictures that counts as a fault

    def read(self) -> Pixels:
        """The next picture. Raises CameraError instead of waiting for ever."""

    def skip(self) -> None:
        """Let a picture pass, as cheaply as can be."""

    def close(self) -> None: ...


def is_live(source: str) -> bool:
    return source in ("", "picamera") or source.isdecimal() or source.startswith("/dev/") or "://" in source


def open_camera(settings: CameraSettings) -> Camera:
    source = settings.sources[0] or _find_camera()
    if source == "picamera":
        from knownface.capture.picamera import PiCamera

        return PiCamera(settings)
    return open_stream(source, settings.zoom) if "://" in source else Webcam(source, settings.zoom)


def _find_camera() -> str:
    if sys.platform != "linux":
        return "0"
    if importlib.util.find_spec("picamera2"):
        from knownface.capture.picamera import is_attached

        if is_attached():
            return "picamera"
    if webcam := find_webcam(Path("/sys/class/video4linux")):
        return webcam
    raise CameraError("missing", "no camera found; plug one in, or name one with --source or camera.source")
