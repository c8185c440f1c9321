"""What webcams and streams share: reading from OpenCV."""

import cv2

from knownface.base.errors import CameraError
from knownface.capture.frame import FPS, square_pixels
from knownface.capture.picture import Pixels

_JPEG = (cv2.VideoWriter.fourcc(*"MJPG"), cv2.VideoWriter.fourcc(*"JPEG"))


class VideoCamera:
    stall_s = 2.0

    def __init__(self, video: cv2.VideoCapture, name: str, zoom: float) -> None:
        self._video, self._name, self._zoom = video, name, zoom
        self._compressed = False

    def read(self) -> Pixels:
        for _ in range(FPS):
            self.skip()
            if pixels := self._retrieve():
                return pixels
        raise CameraError("stalled", f"{self._name} sends frames that cannot be decoded; check its format")

    def skip(self) -> None:
        if not self._video.grab():
            raise CameraError("stalled", f"{self._name} stopped sending frames; check its cable or network")

    def close(self) -> None:
        self._video.release()

    def _keep_jpeg_compressed(self, option: int, value: int) -> None:
        """OpenCV would decode every pixel of every frame. Each of its backends has its own option to stop that."""
        self._compressed = self._video.get(cv2.CAP_PROP_FOURCC) in _JPEG and self._video.set(option, value)

    def _retrieve(self) -> Pixels | None:
        try:
            ok, image = self._video.retrieve()
        except cv2.error:  # a frame that was cut short
            return None
        if not ok or image is None:  # a stream's empty part
            return None
        if self._compressed:
            from knownface.capture.jpeg import pixels_of  # Pillow costs memory

            return pixels_of(image.tobytes(), self._zoom)
        if image.ndim == 2:  # OpenCV 4.11 gives BGR24 as one row of bytes, with each line's padding
            width, height = (int(self._video.get(key)) for key in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
            if not 0 < 3 * width * height <= image.size:
                return None
            lines = image.ravel()[: image.size // height * height].reshape(height, -1)
            image = lines[:, : 3 * width].reshape(height, width, 3)
        return Pixels.of(square_pixels(self._video, image))
