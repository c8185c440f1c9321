"""Webcams, in a mode large enough for windows to reach across a room."""

import os
import sys
from pathlib import Path

import cv2

from knownface.base.errors import CameraError
from knownface.capture.frame import FPS
from knownface.capture.video_camera import VideoCamera

_LARGE, _ZOOMED, _SMALL = (1280, 720), (1920, 1080), (640, 480)
_SLOW_FPS = 14


def find_webcam(sysfs: Path) -> str | None:
    """The first USB capture node. A webcam's later nodes are metadata, and a Pi's platform nodes are codecs."""
    for node in sorted(sysfs.glob("video*"), key=lambda node: (len(node.name), node.name)):
        if "/usb" in str(node.resolve()) and (node / "index").read_text().strip() == "0":
            return f"/dev/{node.name}"
    return None


def device_of(source: str) -> str:
    return f"/dev/video{source}" if source.isdecimal() else source


class Webcam(VideoCamera):
    def __init__(self, source: str, zoom: float) -> None:
        if sys.platform == "linux":
            source = device_of(source)
            if not os.path.exists(source):
                raise CameraError("missing", f"there is no camera at {source}; plug it in, or change camera.source")
            if not os.access(source, os.R_OK | os.W_OK):
                raise CameraError("denied", f"no permission to open {source}; add this user to the video group")
            # Resolved at every opening, so that a by-id or by-path link follows a renumbered camera.
            video = cv2.VideoCapture(os.path.realpath(source), cv2.CAP_V4L2)
        else:
            video = cv2.VideoCapture(int(source) if source.isdecimal() else source)
        super().__init__(video, f"camera {source}", zoom)
        # USB 2 carries a large mode at full rate only as JPEG. A camera without it keeps the format that it has.
        video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        self._choose(*(_ZOOMED if zoom >= 1.5 else _LARGE))
        # A port that is shared with other devices may have no room for it, and then gives no frame.
        if 0 < video.get(cv2.CAP_PROP_FPS) < _SLOW_FPS or not video.grab():
            self._choose(*_SMALL)
        if not video.grab():
            self.close()
            raise CameraError(
                "busy", f"camera {source} is busy, or gives no video that OpenCV reads; close the program that uses it"
            )
        if sys.platform == "linux":
            self._keep_jpeg_compressed(cv2.CAP_PROP_CONVERT_RGB, 0)

    def _choose(self, width: int, height: int) -> None:
        """The driver takes its nearest mode."""
        self._video.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        self._video.set(cv2.CAP_PROP_FPS, FPS)
