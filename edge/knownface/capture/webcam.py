"""Webcams and network streams, through OpenCV."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

import cv2

from knownface.base.arrays import Image
from knownface.base.errors import CameraError
from knownface.capture.frame import FPS, HEIGHT, WIDTH, square_pixels

_TIMEOUT_MS = 5000


def find_webcam(sysfs: Path) -> str | None:
    """The first USB capture node. A webcam's later nodes are metadata, and a Pi's platform nodes are codecs."""
    for node in sorted(sysfs.glob("video*"), key=lambda node: (len(node.name), node.name)):
        if "/usb" in str(node.resolve()) and (node / "index").read_text().strip() == "0":
            return f"/dev/{node.name}"
    return None


class _Capture:
    def __init__(self, video: cv2.VideoCapture, name: str) -> None:
        self._video = video
        self._name = name

    def read(self) -> Image:
        self.skip()
        ok, picture = self._video.retrieve()
        if not ok:
            raise CameraError("stalled", f"{self._name} sends frames that cannot be decoded; check its format")
        return square_pixels(self._video, picture)

    def skip(self) -> None:
        if not self._video.grab():
            raise CameraError("stalled", f"{self._name} stopped sending frames; check its cable or network")

    def close(self) -> None:
        self._video.release()


class Webcam(_Capture):
    def __init__(self, source: str, zoom: float) -> None:
        if sys.platform == "linux":
            source = f"/dev/video{source}" if source.isdecimal() else source
            if not os.path.exists(source):
                raise CameraError("missing", f"there is no camera at {source}; plug it in, or change camera.source")
            if not os.access(source, os.R_OK | os.W_OK):
                raise CameraError("denied", f"no permission to open {source}; add this user to the video group")
            # Resolved at every opening, so that a by-id or by-path link follows a renumbered camera.
            video = cv2.VideoCapture(os.path.realpath(source), cv2.CAP_V4L2)
        else:
            video = cv2.VideoCapture(int(source) if source.isdecimal() else source)
        super().__init__(video, f"camera {source}")
        # Many webcams crop their smallest mode, so ask for twice what we need.
        video.set(cv2.CAP_PROP_FRAME_WIDTH, 2 * WIDTH * zoom)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, 2 * HEIGHT * zoom)
        video.set(cv2.CAP_PROP_FPS, FPS)
        if not video.grab():
            self.close()
            raise CameraError("busy", f"camera {source} is busy, or is not a camera; close the program that uses it")


class Stream(_Capture):
    def __init__(self, url: str) -> None:
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS]
        # Decoder threads would each hold a frame back.
        video = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
        super().__init__(video, f"the stream at {_host(url)}")
        if not video.isOpened():
            raise CameraError("missing", f"cannot open {self._name}; check its address, user and password")


def _host(url: str) -> str:
    """Only this much of a URL is safe to log: cameras take passwords before the host and in the path."""
    return urlsplit("//" + url.partition("://")[2].rpartition("@")[2].replace("[", "").replace("]", "")).netloc
