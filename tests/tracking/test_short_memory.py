"""Someone who stays costs few encodings, and a look-alike who takes their place still loses the name."""

import itertools

import cv2
import numpy as np
import pytest

from harness.actors import frames_of
from harness.scenes import play, story
from knownface.base.home import Home
from knownface.base.settings import CameraSettings, PaperSettings
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface.client.targets import Local
from knownface.commands.enroll import Enroll
from knownface.enrollment.collector import Collector
from knownface.gallery.store import Store
from knownface.tracking.pipeline import Pipeline
from knownface.vision.face import similarity
from knownface.vision.pixels import Pixels
from knownface_tools.demo.faces import orl_frames


def test_someone_who_keeps_still_is_encoded_every_three_seconds(enrolled, models):
    pipeline = Pipeline(models, Store(enrolled.open()).recogniser())
    assert story(play(pipeline, orl_frames(5, [9], 10 * FPS))) == ["arrived Five"]
    assert pipeline.tracks[0].evidence.encodings <= 3 + 1 + 3


def test_a_new_aim_is_looked_at_even_during_a_rest(enrolled, models):
    pipeline, frames = Pipeline(models, Store(enrolled.open()).recogniser()), orl_frames(5, [9], 4)
    play(pipeline, frames)
    assert pipeline.rest_s(0.2)
    pipeline.step(Picture(frames[0], CameraSettings(mirrored=True)), 0.2)
    assert pipeline.tracks[0].seen_at == 0.2


def test_someone_who_speaks_needs_few_encodings(footage, models, tmp_path):
    frames = frames_of(footage / "turns/fadg0/sa1.mp4")
    local = Local(Home.open(tmp_path))
    collector = Collector(models, local.store.profile)
    collector.add_paths([footage / "studio/enroll/fadg0"])
    local.change([Enroll("Owner", collector.finish())])[0][0].result()
    pipeline = Pipeline(models, local.store.recogniser())
    assert story(play(pipeline, (frames + frames[::-1]) * 2)) == ["arrived Owner"]
    assert pipeline.tracks[0].evidence.encodings <= 16


def put_on(frame, face, other, others_face):
    """The other face in this one's place, size and light, with the same hair, clothes and room."""
    (left, right), (other_left, other_right) = face.landmarks[:2], others_face.landmarks[:2]
    gain = (right - left) / (other_right - other_left)
    moved = cv2.warpAffine(other, similarity(gain, left - gain * other_left), (160, 120)).astype(np.float32)
    moved *= frame[face.box()].mean(axis=(0, 1)) / moved[face.box()].mean(axis=(0, 1))
    mask = np.zeros((120, 160), np.float32)
    cv2.ellipse(mask, ((face.centre.real, face.centre.imag), (face.width, face.height), 0), 1, -1)
    mask = cv2.GaussianBlur(mask, (0, 0), 1)[..., None]
    return (mask * moved + (1 - mask) * frame).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def look_alikes(footage, models):
    """Of a hundred people in one booth, the pairs whose bits are nearest."""
    seen = []
    for folder in sorted(footage.glob("crowd/enroll/*")):
        frame = frames_of(min(folder.iterdir()))[0]
        seen += [(folder, frame, face) for face in models.detector.detect(frame)[:1]]
    bits = {folder: Pixels(PaperSettings()).encode(frame, face).template for folder, frame, face in seen}
    return sorted(itertools.combinations(seen, 2), key=lambda pair: -bits[pair[0][0]] @ bits[pair[1][0]])


@pytest.mark.parametrize("rank", range(12))
def test_a_look_alike_in_the_same_place_loses_the_name_within_a_second(look_alikes, models, tmp_path, rank):
    (_, frame, face), (_, *other) = look_alikes[rank]
    local = Local(Home.open(tmp_path))
    collector = Collector(models, local.store.profile)
    collector.add(frame, "a frame")
    local.change([Enroll("Owner", collector.finish())])[0][0].result()
    stay = 2 * FPS + rank
    timed = play(Pipeline(models, local.store.recogniser()), [frame] * stay + [put_on(frame, face, *other)] * 2 * FPS)
    assert story(timed)[:2] == ["arrived Owner", "left Owner"]
    assert timed[1][0] - stay / FPS <= 1
