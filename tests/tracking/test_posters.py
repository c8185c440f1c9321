"""A face on the wall soon costs no encodings, and is looked at again as soon as there is a reason."""

import cv2
import numpy as np
import pytest

from harness.reach import Figure, film, paste
from harness.scenes import play, story
from knownface.capture.frame import FPS
from knownface.gallery.store import Store
from knownface.tracking.pipeline import MAX_TRACKS, Pipeline
from knownface_tools.demo.faces import orl_frames, write_clip

STRANGER, WAIT_S = 12, 5


def filmed(picture, seconds):
    rng = np.random.default_rng(0)
    return [(picture + rng.normal(0, 3, picture.shape)).clip(0, 255).astype(np.uint8) for _ in range(seconds * FPS)]


@pytest.fixture
def poster():
    return orl_frames(STRANGER, [1], 1)[0]


@pytest.fixture
def pipeline(enrolled, models):
    return Pipeline(models, Store(enrolled.open()).recogniser())


@pytest.mark.parametrize("blur", [0.1, 2.5])
def test_a_poster_is_left_alone_and_is_announced_at_most_once(pipeline, poster, blur):
    poster = cv2.GaussianBlur(poster, (0, 0), blur)
    assert story(play(pipeline, filmed(poster, WAIT_S))) == ["stranger"] * (blur < 1)
    (track,) = pipeline.tracks
    weighed_at = track.weighed_at
    assert not play(pipeline, filmed(poster, 20), WAIT_S)
    assert (pipeline.tracks, track.weighed_at) == ([track], weighed_at)


def test_an_owner_in_its_very_place_is_named_at_once(pipeline, poster):
    play(pipeline, filmed(poster, WAIT_S))
    assert story(play(pipeline, orl_frames(5, [9], FPS), WAIT_S)) == ["left", "arrived Five"]


@pytest.mark.parametrize("light", [1, 0.3])
def test_it_is_named_once_its_person_is_enrolled(pipeline, poster, enrolled, tmp_path, light):
    poster = poster * light
    play(pipeline, filmed(poster, WAIT_S))
    enrolled("enroll", "Twelve", write_clip(tmp_path / "twelve.mp4", orl_frames(STRANGER, [1, 2, 3], 4)))
    pipeline.use(Store(enrolled.open()).recogniser(), WAIT_S)
    assert story(play(pipeline, filmed(poster, 1), WAIT_S))[-1:] == ["arrived Twelve"]


def test_a_wall_of_photos_keeps_nobody_out(pipeline):
    wall = np.full((480, 640, 3), 110, np.uint8)
    for place, subject in enumerate(range(10, 18)):
        paste(wall, orl_frames(subject, [1], 1)[0], 160 * (place % 4), 120 * (place // 4))
    play(pipeline, [wall] * WAIT_S * FPS)
    assert len(pipeline.tracks) == MAX_TRACKS
    visit = film(wall, Figure(orl_frames(5, [9], FPS), 240, 300))
    assert story(play(pipeline, visit, WAIT_S)) == ["arrived Five"]
