"""A list of sources, and the modes that a webcam is asked for."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from harness.commands import until
from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture import choice, live
from knownface.capture.choice import Choice
from knownface.capture.picture import Picture, Pixels
from knownface.capture.source import open_source
from knownface.capture.webcam import Webcam


class Desk:
    """Cameras that are files, each holding the levels of the pictures that it shows in turn."""

    stall_s = 2.0

    def __init__(self, folder):
        self.folder, self.t, self.count, self.opened, self.open_now = folder, 0.0, 0, [], None
        self.settings = CameraSettings((str(folder / "first"), str(folder / "second")))
        self.choice = Choice(lambda: None, self.open, lambda: self.t)

    def plug(self, **cameras):
        for name, levels in cameras.items():
            (self.folder / name).write_bytes(bytes(levels))

    def open(self, settings):
        assert self.open_now is None
        if not (path := self.folder / settings.source).exists():
            raise CameraError("missing", f"no {path.name}")
        self.opened.append(path.name)
        self.open_now = path
        return self

    def read(self):
        if not (levels := self.open_now.read_bytes()):
            raise CameraError("stalled", "nothing comes")
        self.t, self.count = self.t + 0.05, self.count + 1
        return Pixels.of(np.full((12, 16, 3), levels[self.count % len(levels)], np.uint8))

    def close(self):
        self.open_now = None

    def watch(self, seconds):
        """The level of the last picture."""
        return [self.choice.read() for _ in range(round(seconds * 20))][-1].decode(1).max()


def test_a_docks_camera_is_taken_as_soon_as_it_is_plugged_in(tmp_path):
    desk = Desk(tmp_path)
    with pytest.raises(CameraError, match=r"no first.*no second"):
        desk.choice.open(desk.settings)
    desk.plug(second=[50])
    desk.choice.open(desk.settings)
    assert desk.watch(5) == 50
    desk.plug(first=[90])
    assert desk.watch(0.1) == 90 and desk.opened == ["second", "first"]


@pytest.mark.parametrize(
    ("levels", "opened"), [([5], ["first", "second"]), ([], ["first", "second"]), ([0, 90], ["first"])]
)
def test_a_shut_or_silent_camera_is_passed_over_but_an_infrared_one_is_not(tmp_path, levels, opened):
    desk = Desk(tmp_path)
    desk.plug(first=levels, second=[50])
    desk.choice.open(desk.settings)
    desk.watch(5)
    assert desk.opened == opened


def test_a_shut_lid_is_not_tried_every_time_and_a_dark_room_does_not_flicker(tmp_path):
    desk = Desk(tmp_path)
    desk.plug(first=[5], second=[50])
    desk.choice.open(desk.settings)
    assert desk.watch(2) == 50
    desk.choice.close()
    desk.choice.open(desk.settings)
    assert desk.watch(0.05) == 50
    desk.plug(second=[5])
    desk.opened.clear()
    desk.watch(25)
    assert len(desk.opened) == 3
    desk.plug(first=[90])
    assert desk.watch(12) == 90


def test_a_list_may_end_in_files(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.full((120, 160, 3), 77, np.uint8))
    sources = "/dev/v4l/by-id/unplugged", str(tmp_path / "gone.mp4"), str(tmp_path / "a.png")
    with closing(open_source(CameraSettings(sources))) as source:
        assert until(lambda: source.next_picture(1)).frame.min() == 77


def test_sources_that_time_out_in_turn_are_no_stall(tmp_path, monkeypatch):
    def unreachable(_settings):
        time.sleep(0.2)
        raise CameraError("missing", "no answer")

    monkeypatch.setattr(live, "_OPEN_S", 1.0)
    monkeypatch.setattr(choice, "open_camera", unreachable)
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((120, 160, 3), np.uint8))
    with closing(open_source(CameraSettings((*"1234567", str(tmp_path / "a.png"))))) as source:
        assert until(lambda: source.next_picture(0.05))


SCENE = cv2.resize(np.uint8([[[200, 0, 0], [0, 0, 200]]]), (1280, 720), interpolation=cv2.INTER_NEAREST)


class Driver:
    """OpenCV 4.11's V4L2 backend, over a camera with one format, and these frame rates at each width."""

    def __init__(self, kind, rates, padding=0):
        self.kind, self.rates, self.padding, self.asked = kind, rates, padding, {cv2.CAP_PROP_CONVERT_RGB: 1}

    def set(self, key, value):
        self.asked[key] = value
        return True

    def get(self, key):
        rate = self.rates[self.asked[cv2.CAP_PROP_FRAME_WIDTH]]
        own = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*self.kind), cv2.CAP_PROP_FPS: rate or 30}
        return float((self.asked | own).get(key, -1))

    def grab(self):
        return bool(self.rates[self.asked[cv2.CAP_PROP_FRAME_WIDTH]])

    def retrieve(self):
        image = cv2.resize(SCENE, (self.asked[cv2.CAP_PROP_FRAME_WIDTH], self.asked[cv2.CAP_PROP_FRAME_HEIGHT]))
        if self.kind == "BGR3":
            return True, np.pad(image.reshape(len(image), -1), ((0, 0), (0, self.padding))).reshape(1, -1)
        return True, image if self.asked[cv2.CAP_PROP_CONVERT_RGB] else cv2.imencode(".jpg", image)[1].reshape(1, -1)


@pytest.mark.parametrize(
    ("driver", "width"),
    [
        (Driver("MJPG", {1280: 30}), 1280),
        (Driver("YUYV", {1280: 10, 640: 30}), 640),
        (Driver("YUYV", {1280: 0, 640: 30}), 640),
        (Driver("BGR3", {1280: 30}), 1280),
        (Driver("BGR3", {1280: 30}, padding=64), 1280),
    ],
)
def test_a_webcam_gives_its_largest_mode_that_keeps_up_in_any_format(tmp_path, monkeypatch, driver, width):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    picture = Picture(Webcam(str(tmp_path), 1).read())
    assert picture.size[0] == width and driver.asked[cv2.CAP_PROP_CONVERT_RGB] == (driver.kind != "MJPG")
    assert np.allclose(picture.frame[100, [10, 150]], [[200, 0, 0], [0, 0, 200]], atol=4)
