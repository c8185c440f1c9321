"""The Raspberry Pi's camera modules, at their full field of view."""

import importlib
import math
import os
import threading
import weakref
from operator import attrgetter
from typing import Any

import cv2

from knownface.base.arrays import Image
from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.frame import FPS, WIDTH
from knownface.capture.picture import Pixels

_FIRST_FRAME_S = 5.0
_DETAIL = 6  # the large stream's pixels to each of the small one's
_MAX_WIDTH = 1920
_LENT = 2  # buffers: the picture that is being looked at, and the newest
_CONTINUOUS_FOCUS = 2  # libcamera's AfModeEnum.Continuous; Module 3 starts fixed at 1 m
_SHORT_EXPOSURES = 1  # libcamera's AeExposureModeEnum.Short; long ones blur a walker


def is_attached() -> bool:
    """Not through picamera2, which would keep libcamera's manager alive: only a new one reads a tuning file."""
    return _module(_load("libcamera").CameraManager.singleton()) is not None


def _module(manager: Any) -> Any:
    """picamera2's camera 0, unless that is a USB webcam, which V4L2 serves better."""
    return max((camera for camera in manager.cameras if "/usb" not in camera.id), key=attrgetter("id"), default=None)


def _obstacle() -> CameraError | None:
    """Asked first, as Picamera2() leaks a pipe whenever it fails. Raising here would keep the manager alive."""
    manager = _load("libcamera").CameraManager.singleton()
    if (camera := _module(manager)) is None:
        return CameraError("missing", "no Pi camera found; power off and reseat its ribbon cable")
    try:
        camera.acquire()
    except RuntimeError:
        return CameraError("busy", "the Pi camera is busy; stop the program that uses it")
    camera.release()
    return None


def _load(name: str) -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")  # it would fill the journal, a few lines at each retry
    try:
        return importlib.import_module(name)
    except (ImportError, ValueError) as error:  # ValueError: apt's build, under a numpy that it was not made for
        raise CameraError(
            "missing", f"{name} does not load ({error}); on a Pi, run firmware_config/install.sh"
        ) from None


def _tuning(picamera2: Any, name: str) -> Any:
    try:
        return picamera2.Picamera2.load_tuning_file(name) if name else None
    except (RuntimeError, OSError, ValueError) as error:
        raise CameraError("missing", f"cannot use {name} ({error}); correct camera.tuning") from None


def _allocator(picamera2: Any) -> Any:
    """Picamera2() makes its own only after taking the camera, and keeps the camera if that fails."""
    try:
        return picamera2.allocators.DmaAllocator()
    except (RuntimeError, OSError) as error:
        raise CameraError("denied", f"cannot open /dev/dma_heap ({error}); add this user to the video group") from None


def _sensor_mode(picamera2: Any, camera: Any) -> Any:
    """The smallest that sees the whole sensor. Left to itself, picamera2 serves a small picture from a cropped one."""
    # Listing the modes configures each, with raw buffers that are never used, and that a Zero 2 W has no room for.
    allocator, camera.allocator = camera.allocator, picamera2.allocators.Allocator()
    try:
        return min(camera.sensor_modes, key=lambda m: (-math.prod(m["crop_limits"][2:]), math.prod(m["size"])))
    finally:
        camera.allocator = allocator


class _Capture:
    """One exposure in both streams. The large one stays in the camera's buffer, unread, unless a window needs it."""

    def __init__(self, request: Any) -> None:
        self.width, self.height = request.config["main"]["size"]
        self._request, self._lock = request, threading.Lock()
        self._large: Image | None = None
        padded = cv2.cvtColor(request.make_array("lores"), cv2.COLOR_YUV2BGR_I420)
        self._small: Image = padded[:, : request.config["lores"]["size"][0]]

    def decode(self, share: float) -> Image:
        if share * self.width < self._small.shape[1] + 1:
            return self._small
        with self._lock:
            if self._large is None and self._request:
                self._large = self._request.make_array("main")
        return self._small if self._large is None else self._large

    def give_back(self) -> None:
        with self._lock:
            request, self._request = self._request, None
        request.release()


class PiCamera:
    stall_s = 2.0

    def __init__(self, settings: CameraSettings) -> None:
        picamera2 = _load("picamera2")
        if obstacle := _obstacle():
            raise obstacle
        tuning = _tuning(picamera2, settings.tuning)
        try:
            self._camera = picamera2.Picamera2(tuning=tuning, allocator=_allocator(picamera2))
        except RuntimeError as error:
            raise CameraError("busy", f"cannot open the Pi camera ({error}); stop the program that uses it") from None
        self._wait_s = _FIRST_FRAME_S
        self._lent: list[tuple[weakref.ref[Pixels], _Capture]] = []
        try:
            self._camera.configure(self._configuration(_sensor_mode(picamera2, self._camera), settings.zoom))
            self._camera.start()
        except (RuntimeError, OSError) as error:
            self.close()
            raise CameraError("stalled", f"the Pi camera does not start ({error}); check its cable") from None

    def read(self) -> Pixels:
        capture = _Capture(self._next_request())
        pixels = Pixels(capture.width, capture.height, capture.decode)
        self._lent.append((weakref.ref(pixels), capture))
        return pixels

    def skip(self) -> None:
        self._next_request().release()

    def close(self) -> None:
        self._take_back(leaving=0)
        self._camera.close()

    def _next_request(self) -> Any:
        self._take_back(leaving=_LENT)
        try:
            request = self._camera.capture_request(wait=self._wait_s)
        except TimeoutError:
            self._camera.cancel_all_and_flush()
            raise CameraError("stalled", "the Pi camera stopped sending frames; check its ribbon cable") from None
        self._wait_s = self.stall_s
        return request

    def _take_back(self, leaving: int) -> None:
        """The buffers of pictures that nobody holds, and of the oldest that somebody does, lest the camera run out."""
        kept = [loan for loan in reversed(self._lent) if loan[0]()][:leaving]
        for loan in self._lent:
            if not any(loan is other for other in kept):
                loan[1].give_back()
        self._lent = kept[::-1]

    def _configuration(self, mode: Any, zoom: float) -> Any:
        def size(width: float) -> tuple[int, int]:
            """In the sensor's own shape, or the image processor would crop it."""
            width = min(mode["size"][0], _MAX_WIDTH, 32 * math.ceil(width / 32)) // 32 * 32
            return width, 2 * round(width * mode["size"][1] / mode["size"][0] / 2)

        wanted = {"FrameRate": FPS, "AfMode": _CONTINUOUS_FOCUS, "AeExposureMode": _SHORT_EXPOSURES}
        return self._camera.create_video_configuration(
            main={"size": size(_DETAIL * WIDTH * zoom), "format": "RGB888"},  # which is BGR in memory
            lores={"size": size(WIDTH * zoom), "format": "YUV420"},  # the only kind that a Pi 4 gives
            raw=None,
            colour_space=_load("libcamera").ColorSpace.Smpte170m(),  # the YUV that OpenCV converts
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            controls={k: v for k, v in wanted.items() if k == "FrameRate" or k in self._camera.camera_controls},
            buffer_count=_LENT + 3,
            queue=False,
        )
