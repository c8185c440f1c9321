"""Stands in for the parts of a Pi that libcamera's virtual camera lacks. The rest of picamera2 runs as it is."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import cv2

_CAMERAS = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
_SIZES = ((160, 120), (640, 480), (960, 722))
# A Camera Module 2's sizes, and the part of the sensor that each one sees.
_MODES = {
    (640, 480): (1000, 752, 1280, 960),
    (1640, 1232): (0, 0, 3280, 2464),
    (1920, 1080): (680, 692, 1920, 1080),
    (3280, 2464): (0, 0, 3280, 2464),
}


def attach(jpegs: Path) -> None:
    formats = "".join(f"  - width: {width}\n    height: {height}\n" for width, height in _SIZES)
    camera = f"Virtual0:\n  supported_formats:\n{formats}  frames:\n    path: {jpegs}\n"
    _CAMERAS.parent.mkdir(parents=True, exist_ok=True)
    _CAMERAS.write_text(camera)


def detach() -> None:
    _CAMERAS.unlink()


def patch_picamera2() -> SimpleNamespace:
    """Gives lists that gain each configuration that is `asked` for, buffer `allocated`, and stream that is `read`."""
    seen = SimpleNamespace(asked=[], allocated=[], read=[])
    sys.modules["kms"] = MagicMock()
    import libcamera
    from picamera2 import CompletedRequest, Picamera2
    from picamera2.allocators import dmaallocator
    from picamera2.dma_heap import UniqueFD

    class Heap:
        def alloc(self, name: str, size: int) -> Any:
            seen.allocated.append(size)
            descriptor = os.memfd_create(name)
            os.ftruncate(descriptor, size)
            return UniqueFD(descriptor)

        def close(self) -> None:
            """It holds no device."""

    def two_planes(whole: list[Any]) -> Any:
        """NV12's brightness and colour, which the virtual camera wants apart."""
        brightness, colour, third = whole[0], libcamera.FrameBuffer.Plane(), whole[0].length // 3
        brightness.length = 2 * third
        colour.fd, colour.offset, colour.length = brightness.fd, 2 * third, third
        return libcamera.FrameBuffer([brightness, colour])

    two_planes.__dict__["Plane"] = libcamera.FrameBuffer.Plane
    dmaallocator.libcamera = SimpleNamespace(FrameBuffer=two_planes)
    dmaallocator.DmaHeap = Heap
    dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)

    # The virtual camera has no raw stream, gives only NV12, and does not set a frame's status.
    create, make_array = Picamera2.create_video_configuration, CompletedRequest.make_array

    def create_and_note(camera: Any, **options: Any) -> Any:
        seen.asked.append(options)
        return create(camera, **options)

    def sensor_modes(camera: Any) -> list[dict[str, Any]]:
        for _ in _MODES:  # as picamera2 does, to learn each one's crop
            camera.configure(camera.create_preview_configuration())
        return [{"size": size, "crop_limits": crop, "bit_depth": 10} for size, crop in _MODES.items()]

    def as_asked(request: Any, stream: str) -> Any:
        seen.read.append(stream)
        picture = cv2.cvtColor(make_array(request, stream), cv2.COLOR_YUV2BGR_NV12)
        if seen.asked[-1][stream]["format"] == "RGB888":
            return picture
        padded = cv2.copyMakeBorder(
            picture, 0, 0, 0, -picture.shape[1] % 64, cv2.BORDER_CONSTANT
        )  # as a Pi's lines are
        return cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420)

    Picamera2._get_raw_modes = lambda _: [{"format": "SRGGB10", "size": size} for size in _MODES]
    Picamera2.sensor_modes = property(sensor_modes)
    Picamera2.create_video_configuration = create_and_note
    CompletedRequest.make_array = as_asked
    libcamera.FrameMetadata.status = libcamera.FrameMetadata.Status.Success
    return seen
