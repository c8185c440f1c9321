"""Aiming and doctor, from a laptop, through a real broker."""

import json
import math
from contextlib import closing, contextmanager

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import Cli, until
from harness.mosquitto import Listener, Mosquitto
from harness.scenes import Stage, daemon_on
from knownface.base.errors import RefusedError, SettingsError
from knownface.base.home import Home
from knownface.base.settings import CameraSettings
from knownface.base.settings_edit import edit_settings
from knownface.capture.picture import Picture
from knownface.checkup.camera import Glimpse, check_camera
from knownface.checkup.view import Aim, View, ViewedFace
from knownface.client.fleet import Fleet
from knownface.client.targets import Local
from knownface.commands.aim import SetAim, SharePictures, ShowView
from knownface_tools.demo import faces
from knownface_tools.diagram import diagram

DOOR = ("--device", "door")
AIM = Aim.of(CameraSettings())


class UpsideDown(Stage):
    """A 640x480 camera, mounted upside down, with someone in the top left of what it should show."""

    def __init__(self):
        super().__init__(speed=2)
        scene = np.full((480, 640, 3), 110, np.uint8)
        scene[:240, :320] = cv2.resize(faces.orl_frames(5, [9], 1)[0], (320, 240))
        self.image, self.camera = cv2.rotate(scene, cv2.ROTATE_180), CameraSettings()

    def aim(self, settings):
        self.camera = settings

    def next_picture(self, timeout_s, rest_s=0):
        super().next_picture(timeout_s, rest_s)
        return Picture(self.image, self.camera)


@contextmanager
def paired(device, tmp_path):
    with Mosquitto(tmp_path / "broker", users=["door", "companion", "spy"]) as broker, Listener(broker, "spy") as spy:
        device.configure(f'device_id = "door" # by the porch\n{broker.section("door")}')
        laptop, stage = Cli(tmp_path / "laptop"), UpsideDown()
        with daemon_on(device.open(), stage):
            until(lambda: spy.state().get("online"))
            laptop("pair", device("pairing-code", "--role", "admin"), "--broker", broker.url("companion"))
            with closing(Fleet(laptop.home, ["door"])) as fleet:
                yield laptop, stage, lambda request: fleet.ask(request)[0].result()


def test_a_camera_is_checked_and_aimed_from_a_laptop(enrolled, tmp_path):
    with paired(enrolled, tmp_path) as (laptop, stage, ask):
        assert "rotation 180" in laptop(*DOOR, "aim", "--rotation", 180)
        assert stage.camera.rotation == 180
        (face,) = until(lambda: [face for face in ask(ShowView()).faces if face.name])
        assert face.name == "Five" and face.near and 60 < face.light < 220
        assert math.dist((face.x, face.y), (0.25, 0.25)) < 0.06
        assert "111" in laptop(*DOOR, "aim")
        report = laptop.run(*DOOR, "doctor").stdout
        assert "pixels between the eyes" in report and "2 of 100 people" in report
        assert ask(SetAim(masks=((0, 0, 0.5, 0.5),))).rotation == 180
        until(lambda: not ask(ShowView()).faces)

        with pytest.raises(RefusedError, match="only at the device"):
            ask(SharePictures(5))
        with pytest.raises(RefusedError, match="never leave"):
            ask(ShowView(picture=True))
        assert ask(ShowView()).jpeg is None
        Local(enrolled.open()).call(SharePictures(5))
        laptop(*DOOR, "aim", "--snapshot", tmp_path / "view.png")
        assert cv2.imread(str(tmp_path / "view.png")).shape == (480, 640, 3)
        stage.t += 300
        with pytest.raises(RefusedError, match="never leave"):
            ask(ShowView(picture=True))
    assert enrolled.open().settings.camera == CameraSettings(rotation=180, masks=((0, 0, 0.5, 0.5),))
    assert "# by the porch" in (enrolled.home / "config.toml").read_text()
    assert {"aim", "share"} <= {entry["what"] for entry in json.loads(enrolled("log", "--json"))}


def test_a_camera_that_opens_on_demand_stays_open_between_looks(cli):
    cli.configure("[camera]\non_demand = true")
    with daemon_on(cli.open(), stage := Stage(speed=20)):
        Local(cli.open()).call(ShowView())
        looked_at = stage.t
        until(lambda: not stage.open)
        assert 2 < stage.t - looked_at < 4


@pytest.mark.parametrize(
    "change",
    [
        SetAim(rotation=45),
        SetAim(zoom=math.nan),
        SetAim(near=2.0),
        SetAim(masks=((0.5, 0, 0.2, 1),)),
        SetAim(masks=((0, 0, 1, 1),) * 33),
    ],
)
def test_a_bad_aim_changes_nothing(tmp_path, change):
    home = Home.open(tmp_path)
    with pytest.raises(RefusedError, match="camera"):
        Local(home).call(change)
    assert Home.open(tmp_path) == home


@pytest.mark.parametrize(
    "text",
    [
        "# mine",
        '\ufeff[camera] # mine\r\nzoom = 3\r\nsource = "0"\r\n\r\n[gallery]\r\ncapacity = 7',
        'camera.source = "0" # mine\n[gallery]\ncapacity = 7\n',
        'camera = { source = "0" } # mine\n',
        "[camera]\n# mine\nmasks = [\n  [0, 0, 1, 1],\n]\n",
    ],
)
def test_an_aim_is_saved_into_a_config_however_it_is_written(tmp_path, text):
    (tmp_path / "real.toml").write_bytes(text.encode())
    (tmp_path / "real.toml").chmod(0o640)
    (tmp_path / "config.toml").symlink_to("real.toml")
    before = Home.open(tmp_path).settings
    edit_settings(tmp_path / "config.toml", "camera", {"zoom": 2.0, "masks": ((0, 0.5, 1, 1),)})
    after = Home.open(tmp_path).settings
    assert after.camera == CameraSettings(before.camera.source, zoom=2, masks=((0, 0.5, 1, 1),))
    assert after.gallery == before.gallery and "# mine" in (tmp_path / "real.toml").read_text()
    assert (tmp_path / "config.toml").is_symlink() and (tmp_path / "real.toml").stat().st_mode & 0o777 == 0o640


def test_a_config_with_a_slip_in_it_is_not_rewritten(tmp_path):
    (tmp_path / "config.toml").write_text("camera = 3")
    with pytest.raises(SettingsError, match="bad value for camera"):
        edit_settings(tmp_path / "config.toml", "camera", {"zoom": 2.0})


@pytest.mark.parametrize(
    ("light", "busy", "cpu", "advice"),
    [
        (120, 0.95, 0.1, "processor"),
        (120, 0.2, 0.9, "processor"),
        (50, 0.9, 0.9, "processor"),
        (50, 0.1, 0.1, "add light"),
        (120, 0.1, 0.1, "frame rate"),
    ],
)
def test_a_low_frame_rate_is_blamed_on_its_cause(light, busy, cpu, advice):
    view = View(AIM, 640, 480, light, [])
    level, text = next(check_camera(Glimpse(view, n / 4, n, busy * n / 4, cpu * n / 4) for n in range(20)))
    assert level == "warning" and text.startswith("4 frames") and advice in text
    assert ("light" in text) == (advice == "add light")


@given(st.integers(1, 2000), st.integers(1, 2000), st.floats(0, 1), st.floats(0, 1), st.floats(0, 2))
def test_every_face_shows_in_the_diagram(width, height, x, y, size):
    face = ViewedFace(x, y, size, 20, 100, False, None, "\x1b[2JAnn")
    text = diagram(View(AIM, width, height, 100, [face]))
    assert any("1" in line for line in text.splitlines() if line.startswith("|")) and "\x1b" not in text
