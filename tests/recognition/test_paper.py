import cv2
import numpy as np
import pytest

from harness.commands import named
from harness.scenes import play, story
from knownface.base.settings import GallerySettings, PaperSettings, Settings
from knownface.gallery.store import Store
from knownface.recognition.presets import profile_for
from knownface.tracking.pipeline import Pipeline
from knownface.vision.haar import Haar
from knownface.vision.models import open_models
from knownface_tools.demo import faces


@pytest.mark.parametrize(
    ("variant", "neurons"),
    [
        ({}, 1739),
        ({"gradients": False}, 587),
        ({"face_px": 26}, 2039),
        ({"trim": True}, 1586),
        ({"void_neurons": 10}, 1749),
    ],
)
def test_the_networks_have_the_papers_sizes(variant, neurons):
    settings = Settings(profile="paper", gallery=GallerySettings(capacity=11), paper=PaperSettings(**variant))
    assert profile_for(settings).layout.neurons == neurons


@pytest.mark.parametrize(
    "variant",
    [
        "",
        'binarisation = "local"',
        "gradients = false",
        "face_px = 26\ntrim = true\nshift_rows = -1",
        "undo_rotation = false\nalign_eyes = false",
        'space = "fourier"',
        "void_neurons = 10\ncarry_outcome = true\ndamping = 1.0",
        *(f'decision = "{mode}"' for mode in ("threshold", "largest", "vote", "average")),
    ],
)
def test_each_variant_names_its_people_and_no_stranger_without_any_model(cli, tmp_path, variant):
    cli.env = {"KNOWNFACE_MODELS": str(tmp_path / "none")}
    cli.configure(f'profile = "paper"\n[paper]\n{variant}\n')
    for subject in (9, 38, 30):
        frames = faces.orl_frames(subject, [1], 48)
        faces.write_clip(tmp_path / f"visits/{subject}.mp4", frames[1::2])
        if subject != 30:
            faces.write_clip(tmp_path / f"people/{subject}/enroll.mp4", frames[::2])
    cli("enroll", "--folder", tmp_path / "people")
    arrivals = {(e["file"], e["name"]) for e in cli.identify(tmp_path / "visits") if e["type"] == "arrived"}
    assert arrivals == {(str(tmp_path / f"visits/{subject}.mp4"), str(subject)) for subject in (9, 38)}


@pytest.mark.parametrize(
    ("tint", "found"),
    [((1, 1, 1), 1), ((0.3, 0.35, 0.45), 1), ((1.3, 1, 0.8), 1), (None, 1), ("green face", 0)],
    ids=["light skin", "dark skin", "blue light", "infrared", "green face"],
)
def test_the_colour_check_turns_away_only_what_no_skin_looks_like(tint, found):
    frame = faces.carphone_frames()[0]
    if tint is None:
        frame = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    elif tint == "green face":
        frame[25:80, 55:105, 2] //= 2
        assert Haar(PaperSettings(skin_check=False)).detect(frame)
    else:
        frame = (frame * np.array(tint)).clip(0, 255).astype(np.uint8)
    assert len(Haar(PaperSettings()).detect(frame)) == found


def test_a_poster_is_ignored_but_someone_who_sits_still_after_moving_stays(cli, tmp_path):
    frames = faces.orl_frames(9, [1], 20)
    cli("init", "--profile", "paper")
    cli("enroll", "Nine", faces.write_clip(tmp_path / "nine.mp4", frames))
    home = cli.open()
    pipeline = Pipeline(open_models(home.settings), Store(home).recogniser())
    assert play(pipeline, [frames[0]] * 100) == []
    assert story(play(pipeline, frames + [frames[-1]] * 200, start=5)) == ["arrived Nine"]
    assert named(cli.identify(faces.orl_photo(9, 1), tmp_path / "nine.mp4"))[-1] == "Nine"
    assert "never verifies" in cli.fails("identify", "--proof", "turn", tmp_path / "nine.mp4")
