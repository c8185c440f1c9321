import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

import knownface
from harness.actors import Loop
from harness.commands import Cli, until
from harness.scenes import Stage, daemon_on
from knownface_tools.demo import faces

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text(), re.DOTALL)


def run_example(code, cli, folder):
    options = {"cwd": folder, "env": cli.environment(), "text": True, "timeout": 120}
    return subprocess.check_output([sys.executable, "-c", code], **options).splitlines()


def story(events):
    return [(event.type, event.name) for event in events]


def test_the_gallery_example_runs(cli, clips, tmp_path):
    assert len(EXAMPLES) == 2
    shutil.copy(clips.enroll[5], tmp_path / "enroll.mp4")
    shutil.copy(clips.visit[5], tmp_path / "visit.mp4")
    cv2.imwrite(str(tmp_path / "photo.png"), cv2.imread(str(faces.orl_photo(5, 9))))
    assert run_example(EXAMPLES[0], cli, tmp_path)[1:] == ["arrived NAME", "arrived NAME", "left NAME"]
    assert cli.names() == ["NAME"]


def test_the_daemon_example_runs(cli, turners, tmp_path):
    with daemon_on(cli.open(), Stage(turners.owner)) as daemon:
        until(lambda: daemon.state["present"])
        said = run_example(EXAMPLES[1], cli, tmp_path)
    assert (said[0], said[-1]) == ("Look at the camera", "verified Owner")


def test_importing_changes_no_environment_and_loads_nothing_until_it_is_used():
    script = (
        "import os, sys; before = dict(os.environ); import knownface; assert 'numpy' not in sys.modules\n"
        "assert os.environ == before; import cv2; before = dict(os.environ)\n"  # OpenCV's loader sets one of its own
        "[getattr(knownface, name) for name in knownface.__all__]; assert os.environ == before"
    )
    subprocess.run([sys.executable, "-c", script], env={}, check=True)


def test_a_gallery_takes_grey_pictures_and_follows_the_changes_of_others(enrolled):
    gallery = knownface.Gallery(enrolled.home)
    photos = [cv2.imread(str(faces.orl_photo(7, number)), cv2.IMREAD_GRAYSCALE) for number in (1, 2, 3)]
    assert story(gallery.identify(photos[2])) == [("stranger", None)]
    assert gallery.enroll("Seven", *photos[:2]).samples == 2
    assert story(gallery.identify(faces.orl_photo(7, 3))) == [("arrived", "Seven")]

    def frames():
        yield from faces.orl_frames(7, [3], 20)
        knownface.Gallery(enrolled.home).remove("Seven")
        yield from faces.orl_frames(7, [3], 60)

    assert [kind for kind, _ in story(gallery.follow(frames(), fps=20))] == ["arrived", "left", "stranger", "left"]
    assert [person.name for person in gallery.people()] == ["Five", "Twenty-two"]


@pytest.mark.parametrize(
    "picture",
    [
        None,
        np.zeros((9, 9, 3)),
        np.zeros((0, 9, 3), np.uint8),
        np.zeros((9, 9, 4), np.uint8),
        "missing.jpg",
        "",
        ["a.jpg"],
    ],
)
def test_what_is_not_a_picture_is_refused(enrolled, picture):
    gallery = knownface.Gallery(enrolled.home)
    for call in (gallery.identify, lambda bad: gallery.enroll("New", bad), lambda bad: list(gallery.follow([bad]))):
        with pytest.raises(knownface.KnownfaceError, match="; "):
            call(picture)


@pytest.mark.parametrize("name", [7, None, Path("me.jpg"), b"Five"])
def test_a_name_that_is_not_text_is_refused(enrolled, clips, name):
    gallery = knownface.Gallery(enrolled.home)
    for call in (lambda: gallery.enroll(name, clips.enroll[7]), lambda: gallery.remove(name)):
        with pytest.raises(knownface.KnownfaceError, match=r"must be text|malformed"):
            call()
    assert len(gallery.people()) == 2


def test_honest_slips_name_their_fix(enrolled, clips, tmp_path):
    gallery = knownface.Gallery(enrolled.home)
    for call, fix in (
        (lambda: list(gallery.follow(clips.visit[5])), "give its frames"),
        (lambda: list(gallery.follow([], fps="10")), "frames a second"),
        (lambda: gallery.identify(clips.visit[5]), "to follow"),
        (lambda: knownface.Daemon(home=tmp_path / "typo").state(), "start knownfaced"),
    ):
        with pytest.raises(knownface.KnownfaceError, match=fix):
            call()
    assert not (tmp_path / "typo").exists()
    assert gallery.enroll(np.str_("Seven"), clips.enroll[7]).name == "Seven"


def test_one_picture_is_not_a_stream(enrolled):
    with pytest.raises(knownface.KnownfaceError, match="give it to identify"):
        list(knownface.Gallery(enrolled.home).follow(faces.orl_frames(5, [9], 1)[0]))


def test_a_paired_daemons_events_start_with_who_is_present_and_outlive_its_restart(enrolled, mosquitto, tmp_path):
    enrolled.configure(f'device_id = "test"\n{mosquitto.section()}')
    laptop, stage = Cli(tmp_path / "laptop"), Stage(Loop(faces.orl_frames(5, [9], 30), 20))
    with daemon_on(enrolled.open(), stage) as running:
        laptop("pair", enrolled("pairing-code", "--role", "admin"), "--broker", mosquitto.url())
        until(lambda: running.state["present"])
        daemon = knownface.Daemon("test", laptop.home)
        events = daemon.events()
        heard = [next(events)]
        assert daemon.state().present == ["Five"]
    stage.actor = Loop(faces.orl_frames(22, [9], 30), 20)
    with closing(daemon), daemon_on(enrolled.open(), stage):
        heard += [next(events), next(events)]
    assert story(heard) == [("arrived", "Five"), ("left", "Five"), ("arrived", "Twenty-two")]


def test_with_no_daemon_there_is_an_error_and_no_wait(cli):
    with pytest.raises(knownface.KnownfaceError, match="start knownfaced"):
        next(knownface.Daemon(home=cli.home).events())
