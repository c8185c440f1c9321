"""The Raspberry Pi's camera modules, at their full field of view."""

import math
from typing import Any

from knownface.arrays import Image
from knownface.capture.frame import FPS, WIDTH
from knownface.errors import CameraError
from knownface.settings import CameraSettings

_FIRST_FRAME_S, _FRAME_S = 5.0, 2.0
_CONTINUOUS_FOCUS = 2  # libcamera's AfModeEnum.Continuous; Module 3 starts fixed at 1 m
_SHORT_EXPOSURES = 1  # libcamera's AeExposureModeEnum.Short; long ones blur a walker


def is_attached() -> bool:
    """libcamera lists USB webcams too, but V4L2 serves those better."""
    return any("usb" not in camera["Id"] for camera in _picamera2().global_camera_info())


def _picamera2() -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: apt's build, under a numpy that it was not made for
        raise CameraError("missing", f"picamera2 does not load ({error}); run the installer again") from None
    return Picamera2


class PiCamera:
    def __init__(self, settings: CameraSettings) -> None:
        picamera2 = _picamera2()
        if not is_attached():
            raise CameraError("missing", "no Pi camera found; power off and reseat its ribbon cable")
        try:
            tuning = picamera2.load_tuning_file(settings.tuning) if settings.tuning else None
            self._camera = picamera2(tuning=tuning)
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
