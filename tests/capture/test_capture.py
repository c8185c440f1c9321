import subprocess
import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import need, until
from knownface.base.errors import CameraError, FootageError
from knownface.base.settings import CameraSettings
from knownface.capture import live
from knownface.capture.footage import Clip
from knownface.capture.picture import Picture, Pixels
from knownface.capture.webcam import Webcam, find_webcam


@given(st.integers(100, 2000), st.integers(100, 2000), st.sampled_from([0, 90, 180, 270]), st.floats(1, 2))
def test_a_circle_stays_round_in_any_picture(width, height, rotation, zoom):
    picture = np.zeros((height, width, 3), np.uint8)
    cv2.circle(picture, (width // 2, height // 2), min(width, height) // 5, (255, 255, 255), -1)
    frame = Picture(picture, CameraSettings(rotation=rotation, zoom=zoom)).frame
    assert frame.shape == (120, 160, 3)
    _, _, across, down = cv2.boundingRect((frame[..., 0] > 60).astype(np.uint8))
    assert abs(across - down) <= 2


def test_zoom_crops_the_middle_and_rotation_is_clockwise():
    picture = np.zeros((480, 640, 3), np.uint8)
    picture[120:360, 160:480] = 255
    assert Picture(picture, CameraSettings(zoom=2)).frame.min() == 255
    top = np.zeros((160, 120, 3), np.uint8)
    top[:20] = 255
    assert Picture(top, CameraSettings(rotation=90)).frame[:, -10:].min() == 255


def ffmpeg(*arguments):
    subprocess.run([need("ffmpeg"), "-v", "error", *map(str, arguments)], check=True)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.mov"])
def test_a_clip_that_is_cut_short_is_an_error_in_any_container(clips, tmp_path, name):
    ffmpeg("-i", clips.visit[5], "-g", 1, "-movflags", "+faststart", tmp_path / name)
    assert len(list(Clip(tmp_path / name).pictures())) == 30
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(FootageError, match="cut short"):
        list(Clip(tmp_path / name).pictures())


def test_clips_as_phones_save_them(clips, tmp_path):
    first = next(Clip(clips.visit[5]).pictures())[1]
    ffmpeg("-i", clips.visit[5], "-vf", "transpose=1", "-g", 100, tmp_path / "sideways.mp4")
    ffmpeg("-i", tmp_path / "sideways.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "upright: 100%d.mp4")
    assert np.abs(next(Clip(tmp_path / "upright: 100%d.mp4").pictures())[1] - first.astype(int)).mean() < 5
    ffmpeg("-ss", 1, "-i", tmp_path / "sideways.mp4", "-c", "copy", tmp_path / "trimmed.mp4")
    assert len(list(Clip(tmp_path / "trimmed.mp4").pictures())) == 10


def test_long_sound_and_oblong_pixels_change_nothing(clips, tmp_path):
    ffmpeg("-i", clips.visit[5], "-f", "lavfi", "-i", "sine=d=4", "-vf", "scale=320:120,setsar=1/2", tmp_path / "a.mkv")
    pictures = [Picture(picture).frame for _, picture in Clip(tmp_path / "a.mkv").pictures()]
    assert len(pictures) == 30
    assert np.abs(pictures[0] - next(Clip(clips.visit[5]).pictures())[1].astype(int)).mean() < 5


def test_the_webcam_is_found_among_codec_and_metadata_nodes(tmp_path):
    (tmp_path / "class").mkdir()
    for name, bus, index in (("video0", "platform", 0), ("video3", "usb1", 1), ("video2", "usb1", 0)):
        (tmp_path / bus / name).mkdir(parents=True)
        (tmp_path / bus / name / "index").write_text(f"{index}\n")
        (tmp_path / "class" / name).symlink_to(tmp_path / bus / name)
    assert find_webcam(tmp_path / "class") == "/dev/video2"


def test_a_by_id_link_follows_a_renumbered_webcam(tmp_path, monkeypatch):
    opened, real = [], cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda name, api: opened.append(name) or real())
    link = tmp_path / "by-id"
    for node in ("video0", "video2"):
        (tmp_path / node).touch()
        link.unlink(missing_ok=True)
        link.symlink_to(node)
        with pytest.raises(CameraError) as busy:
            Webcam(str(link), 1)
        assert busy.value.state == "busy"
    assert opened == [str(tmp_path / "video0"), str(tmp_path / "video2")]


class Counting:
    """A camera whose frames are numbered, and come only when allowed."""

    stall_s = 2.0

    def __init__(self):
        self.allowed, self.count, self.opened, self.fault = threading.Semaphore(0), 0, 0, None

    def open(self, _settings):
        if self.fault:
            raise self.fault
        self.opened += 1
        return self

    def read(self):
        self.allowed.acquire()
        if self.fault:
            raise self.fault
        self.count += 1
        return Pixels.of(np.full((120, 160, 3), self.count, np.uint8))

    def close(self):
        self.opened -= 1


def state_of(source):
    try:
        return "ok" if source.next_picture(0.01) is not None else None
    except CameraError as error:
        return error.state


@pytest.fixture
def camera():
    camera = Counting()
    with closing(live.LiveSource(CameraSettings(), camera.open)) as camera.source:
        assert camera.source.next_picture(0) is None
        yield camera
        camera.source.release()
        camera.allowed.release()


def test_a_slow_reader_gets_the_newest_frame_and_no_backlog(camera):
    camera.allowed.release(51)
    until(lambda: camera.count == 51)
    assert camera.source.next_picture(5).frame[0, 0, 0] >= 50


def test_an_unplugged_camera_is_a_named_state_that_heals(camera):
    camera.fault = CameraError("missing", "gone")
    camera.allowed.release()
    until(lambda: state_of(camera.source) == "missing")
    assert camera.opened == 0
    camera.fault = None
    camera.allowed.release(2)
    until(lambda: state_of(camera.source) == "ok")


def test_a_drivers_own_exception_is_a_fault_like_any_other(camera):
    camera.fault = OSError("no buffers")
    camera.allowed.release()
    until(lambda: state_of(camera.source) == "stalled")
    camera.fault = None
    camera.allowed.release(2)
    assert until(lambda: state_of(camera.source) == "ok")


def test_a_capture_that_hangs_misses_its_deadline(camera):
    camera.allowed.release()
    until(lambda: state_of(camera.source) == "stalled")
    assert camera.source.stuck_s() >= 2


def test_a_released_camera_is_closed_for_other_programs(camera):
    until(lambda: camera.opened)
    camera.source.release()
    camera.allowed.release()
    assert until(lambda: camera.opened == 0)


def test_a_new_aim_applies_to_the_next_picture_and_a_new_zoom_reopens_the_camera():
    opened, camera = [], Counting()
    camera.allowed.acquire = lambda: time.sleep(0.005)
    with closing(live.LiveSource(CameraSettings(), lambda s: opened.append(s.zoom) or camera.open(s))) as source:
        until(lambda: source.next_picture(1))
        source.aim(CameraSettings(rotation=90))
        assert source.next_picture(5).camera.rotation == 90 and opened == [1]
        source.aim(CameraSettings(zoom=2))
        assert source.next_picture(5).detail == 0.5
        until(lambda: opened == [1, 2])
