"""The Raspberry Pi's camera modules, at their full field of view."""

import importlib
import math
import os
from operator import attrgetter
from typing import Any

from knownface.base.arrays import Image
from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.frame import FPS, WIDTH

_FIRST_FRAME_S, _FRAME_S = 5.0, 2.0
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


class PiCamera:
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
        try:
            self._camera.configure(self._configuration(settings.zoom))
            self._camera.start()
        except (RuntimeError, OSError) as error:
            self.close()
            raise CameraError("stalled", f"the Pi camera does not start ({error}); check its cable") from None

    def read(self) -> Image:
        try:
            picture: Image = self._camera.capture_array(wait=self._wait_s)
        except TimeoutError:
            self._camera.cancel_all_and_flush()
            raise CameraError("stalled", "the Pi camera stopped sending frames; check its ribbon cable") from None
        self._wait_s = _FRAME_S
        return picture

    def skip(self) -> None:
        self.read()

    def close(self) -> None:
        self._camera.close()

    def _configuration(self, zoom: float) -> Any:
        # Left to itself, picamera2 serves a small picture from a cropped sensor mode.
        mode = min(self._camera.sensor_modes, key=lambda m: (-math.prod(m["crop_limits"][2:]), math.prod(m["size"])))
        sensor_width, sensor_height = mode["size"]
        width = min(sensor_width, 32 * math.ceil(WIDTH * zoom / 32))
        wanted = {"FrameRate": FPS, "AfMode": _CONTINUOUS_FOCUS, "AeExposureMode": _SHORT_EXPOSURES}
        return self._camera.create_video_configuration(
            # The sensor's own shape, or the ISP would crop it. "RGB888" is BGR in memory.
            main={"size": (width, 2 * round(width * sensor_height / sensor_width / 2)), "format": "RGB888"},
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            controls={k: v for k, v in wanted.items() if k == "FrameRate" or k in self._camera.camera_controls},
            buffer_count=3,
            queue=False,
        )
