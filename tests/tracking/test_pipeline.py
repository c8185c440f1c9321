"""Timelines of real faces, with no camera and no sleep."""

import cv2
import numpy as np
import pytest

from harness.scenes import EMPTY, play, story
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface.client.targets import Local
from knownface.commands.people import Remove
from knownface.gallery.store import Store
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels
from knownface_tools.demo.faces import carphone_frames, empty_frames, orl_frames


class Counted:
    def __init__(self, real):
        self.real, self.calls = real, []

    def __getattr__(self, name):
        if callable(getattr(self.real, name)):
            self.calls.append(name)
        return getattr(self.real, name)


@pytest.fixture
def pipeline(enrolled, models):
    counted = FaceModels(Counted(models.detector), Counted(models.encoder))
    pipeline = Pipeline(counted, Store(enrolled.open()).recogniser())
    pipeline.searches = lambda: sum(call in ("detect", "hints") for call in counted.detector.calls)
    pipeline.encodings = lambda: len(counted.encoder.calls)
    return pipeline


def visit(subject, seconds=2):
    return orl_frames(subject, [9], round(seconds * FPS))


def shifted(frame, x):
    return cv2.warpAffine(frame, np.array([[1.0, 0, x], [0, 1, 0]]), (160, 120))


def test_a_visit_is_one_arrival_and_one_departure(pipeline):
    timed = play(pipeline, visit(5, 10) + empty_frames(2))
    assert story(timed) == ["arrived Five", "left Five"]
    assert timed[0][0] <= 0.15
    assert timed[0][1].distance < timed[0][1].radius
    assert pipeline.encodings() <= 3 + 2 * 10


def test_a_stranger_is_announced_once(pipeline):
    assert story(play(pipeline, visit(30, 10) + empty_frames(2))) == ["stranger", "left"]


def test_one_glimpse_gives_no_name(pipeline):
    assert play(pipeline, visit(5)[:2] + empty_frames(2)) == []


@pytest.mark.parametrize("seconds", [1.0, 1.15, 1.3, 1.45])
@pytest.mark.parametrize(("other", "then"), [(30, "stranger"), (22, "arrived Twenty-two")])
def test_a_swapped_face_loses_the_name_within_a_second(pipeline, seconds, other, then):
    timed = play(pipeline, visit(5, seconds) + visit(other, 4))
    assert story(timed) == ["arrived Five", "left Five", then]
    assert timed[1][0] - seconds <= 1
    assert timed[2][1].track != timed[0][1].track


def test_a_face_too_poor_to_judge_cannot_inherit_a_name(pipeline):
    tiny = [
        Picture(cv2.copyMakeBorder(frame, 130, 130, 170, 170, cv2.BORDER_REPLICATE)).frame for frame in visit(30, 3)
    ]
    assert story(play(pipeline, visit(5) + tiny))[:2] == ["arrived Five", "left Five"]


def test_a_known_face_that_follows_a_stranger_gets_its_own_track(pipeline):
    timed = play(pipeline, visit(30, 3) + visit(5))
    assert story(timed) == ["stranger", "left", "arrived Five"]
    assert timed[2][1].track != timed[0][1].track


def test_names_stay_with_their_faces_when_two_people_cross(pipeline):
    five, other = visit(5)[0], visit(22)[0]
    expected = {}
    for n, x in enumerate([-40] * 10 + list(range(-40, 41, 2)) + [40] * 30):
        frame = shifted(other, -x)
        frame[20:98, 48 + x : 112 + x] = five[20:98, 48:112]
        pipeline.step(frame, n / FPS)
        expected = {"Five": 80 + x, "Twenty-two": 80 - x}
        for track in pipeline.tracks:
            assert not track.named or abs(track.face.centre.real - expected[track.person.name]) < 22
    assert {track.person.name for track in pipeline.tracks if track.named} == set(expected)


def test_a_still_noisy_room_is_hardly_searched_yet_a_newcomer_is_named_at_once(pipeline):
    rng = np.random.default_rng(0)
    room = [(EMPTY + rng.normal(0, 6, EMPTY.shape)).clip(0, 255).astype(np.uint8) for _ in range(10 * FPS + 7)]
    assert play(pipeline, room) == []
    assert pipeline.searches() <= 6
    start = len(room) / FPS
    assert play(pipeline, visit(5), start)[0][0] - start <= 0.4


@pytest.mark.parametrize(("dark_first", "darkness"), [(0, 16), (1, 16), (1, 255)])
def test_an_infrared_cameras_dark_frames_are_not_absence(pipeline, dark_first, darkness):
    frames = [frame if n % 2 == dark_first else frame // darkness for n, frame in enumerate(visit(5, 6))]
    assert story(play(pipeline, frames)) == ["arrived Five"]


def test_a_face_that_stays_too_small_is_asked_closer_once(pipeline):
    far = [
        Picture(cv2.copyMakeBorder(frame, 75, 75, 100, 100, cv2.BORDER_CONSTANT)).frame
        for frame in carphone_frames()[:20] * 5
    ]
    assert [event.prompt for _, event in play(pipeline, far)] == ["closer"]


def test_presence_expires_by_the_clock_when_frames_stop(pipeline):
    play(pipeline, visit(5))
    assert pipeline.expire(2.5) == []
    assert [event.type for event in pipeline.expire(4)] == ["left"]


def test_a_removed_person_leaves_at_once_and_is_then_a_stranger(pipeline, enrolled):
    play(pipeline, visit(5))
    local = Local(enrolled.open())
    local.change([Remove("Five")])
    assert [event.type for event in pipeline.use(local.store.recogniser(), 2)] == ["left"]
    assert story(play(pipeline, visit(5), 2)) == ["stranger"]


@pytest.mark.parametrize("hidden_s", [0.5, 1.0])
def test_an_owner_who_comes_back_into_view_blurred_has_not_left(pipeline, hidden_s):
    blurred = [cv2.blur(frame, (12, 1)) for frame in visit(5, 0.2)]
    assert story(play(pipeline, visit(5) + empty_frames(hidden_s) + blurred + visit(5))) == ["arrived Five"]
