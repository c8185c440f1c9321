"""The half of picamera.sh that runs in its chroot. Usage: virtual_camera.py CLIP NAME_OF_WHO_IS_IN_IT"""

import gc
import os
import sys
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import cv2
import libcamera
import virtual_sensor

from knownface.base.errors import CameraError
from knownface.base.home import Home
from knownface.base.settings import CameraSettings
from knownface.capture.camera import open_camera
from knownface.capture.footage import Clip
from knownface.capture.picamera import PiCamera, is_attached
from knownface.capture.picture import MIDDLE, Picture
from knownface.capture.source import open_source
from knownface.gallery.store import Store
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import open_models

PI = CameraSettings("picamera")


def fault(action: Callable[[], object]) -> CameraError:
    try:
        action()
    except CameraError as error:
        return error
    raise AssertionError("there was no fault")


def descriptors() -> int:
    gc.collect()
    return len(os.listdir("/proc/self/fd"))


def names_seen() -> list[str | None]:
    home = Home.open()
    pipeline = Pipeline(open_models(home.settings), Store(home).recogniser())
    end = time.monotonic() + 5
    with closing(open_source(CameraSettings())) as source:
        pictures = (source.next_picture(1.0) for _ in iter(lambda: time.monotonic() < end, False))
        events = [event for picture in pictures if picture for event in pipeline.step(picture, time.monotonic())]
    return [event.name for event in events if event.type in ("arrived", "stranger")]


def check_two_streams(seen: SimpleNamespace) -> None:
    seen.allocated.clear()
    with closing(PiCamera(PI)) as camera:
        asked = seen.asked[-1]
        assert asked["sensor"]["output_size"] == (1640, 1232)
        assert (asked["lores"]["size"], asked["main"]["size"]) == ((160, 120), (960, 722))
        assert set(seen.allocated) == {160 * 120 * 3 // 2, 960 * 722 * 3 // 2}, "listing the modes allocated buffers"
        seen.read.clear()
        hoarded = [Picture(camera.read()) for _ in range(20)]  # more than there are buffers
        assert {picture.frame.shape for picture in hoarded} == {(120, 160, 3)} and set(seen.read) == {"lores"}
        picture = Picture(camera.read())
        for _ in range(20):  # while the reader is slow
            camera.read()
        windows = [picture.window(MIDDLE, zoom).frame for zoom in (2, 6)]
        assert seen.read.count("main") == 1
        assert cv2.absdiff(cv2.resize(windows[0], (80, 60)), picture.frame[30:90, 40:120]).mean() < 8
    assert hoarded[0].window(MIDDLE, 6).frame.shape == (120, 160, 3)


def check_busy_camera() -> None:
    with closing(PiCamera(PI)):
        before = descriptors()
        assert {fault(partial(PiCamera, PI)).state for _ in range(20)} == {"busy"}
        assert descriptors() <= before


def check_stall_and_reopening() -> None:
    with closing(PiCamera(PI)) as camera:
        camera.read()
        camera._camera.stop()
        assert fault(camera.read).state == "stalled"
    before = descriptors()
    for _ in range(20):
        with closing(open_camera(PI)) as again:
            assert Picture(again.read()).frame.shape == (120, 160, 3)
    assert descriptors() <= before + 2, (before, descriptors())


def check_missing_camera() -> None:
    virtual_sensor.detach()
    gc.collect()
    manager = libcamera.CameraManager.singleton()
    missing = fault(partial(PiCamera, PI))
    assert missing.state == "missing" and not is_attached()
    alive = weakref.ref(manager)
    del manager
    assert alive() is None, "looking for a camera kept the manager alive, so a tuning file would be ignored"


def main(clip: Path, name: str, jpegs: Path) -> None:
    for number, (_, picture) in enumerate(Clip(clip).pictures()):
        cv2.imwrite(str(jpegs / f"{number:04}.jpg"), picture)
    virtual_sensor.attach(jpegs)
    seen = virtual_sensor.patch_picamera2()

    assert set(names_seen()) == {name}
    print(f"found the camera, and recognised {name}")
    check_two_streams(seen)
    print("both streams see the whole sensor, and the large one is read only for a window")

    check_busy_camera()
    check_stall_and_reopening()
    assert "camera.tuning" in str(fault(partial(PiCamera, CameraSettings(tuning="nothing.json"))))
    check_missing_camera()
    print("a busy, stalled or missing camera is named, and reopening leaks no descriptors")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2], Path(folder))
