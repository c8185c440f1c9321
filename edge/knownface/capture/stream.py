"""Network cameras: whatever FFmpeg plays, and pictures over HTTP."""

from typing import TYPE_CHECKING

import cv2

from knownface.base.errors import CameraError
from knownface.capture.url import Url
from knownface.capture.video_camera import VideoCamera

if TYPE_CHECKING:
    from knownface.capture.web_pictures import WebPictures

_TIMEOUT_MS = 5000


def open_stream(address: str, zoom: float) -> "Stream | WebPictures":
    url = Url.of(address)
    try:
        return Stream(url, zoom)
    except CameraError:
        if url.scheme not in ("http", "https"):
            raise
    from knownface.capture.web_pictures import WebPictures  # TLS costs memory

    return WebPictures(url, zoom)


class Stream(VideoCamera):
    def __init__(self, url: Url, zoom: float) -> None:
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS]
        # Decoder threads would each hold a frame back.
        video = cv2.VideoCapture(url.text(), cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
        super().__init__(video, url.name, zoom)
        self._keep_jpeg_compressed(cv2.CAP_PROP_FORMAT, -1)
        if not (video.grab() and video.grab()):  # to FFmpeg, a snapshot is a video of one picture
            self.close()
            raise CameraError("missing", f"cannot open {url.name}; check its address, user and password")
