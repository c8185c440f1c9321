"""People anywhere in a large picture, with default settings."""

import itertools
import statistics

import cv2
import numpy as np
import pytest

from harness.actors import frames_of
from harness.commands import named
from harness.reach import SIZES, Figure, film, paste, shrunk, watch
from harness.scenes import story
from knownface.base.settings import CameraSettings
from knownface.capture.footage import Clip
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels

HD = SIZES["1080p"]


def frames(reach, number, eye_px, seconds=2.0):
    """The same-day visit of the owner with this number from the end, played to and fro."""
    name = list(reach.owners)[-number]
    clip = next(clip for clip in reach.visits if clip.parent.name == name and "same" in clip.name)
    own = shrunk(frames_of(clip), eye_px, reach.models)
    return name, list(itertools.islice(itertools.cycle(own + own[::-1]), round(seconds * FPS)))


def wall(size=HD):
    return np.full((size[1], size[0], 3), 110, np.uint8)


class Searches:
    def __init__(self, real):
        self.real, self.count = real, 0

    def __getattr__(self, name):
        self.count += name in ("detect", "hints")
        return getattr(self.real, name)


def test_people_who_stand_back_are_enrolled_and_named(cli, footage):
    standing = footage.parent / "standing"
    cli("enroll", "--folder", standing / "enroll")
    clips = sorted(standing.glob("probe/*/*"))
    # A hand across the face takes the name away until it has passed, so someone may arrive twice.
    told = {(e["file"], e.get("name")) for e in cli.identify(standing / "probe")}
    assert told == {(str(clip), clip.parent.name) for clip in clips}
    assert len(clips) == 8


def test_faces_of_14_pixels_between_the_eyes_are_named_anywhere_and_soon(reach):
    reach.chance.seed(0)
    visits = [reach.visit(clip, size, 14) for size in SIZES.values() for clip in reach.chance.sample(reach.visits, 22)]
    times = [visit.named_s for visit in visits if visit.named_s is not None]
    owners = sum(visit.owner for visit in visits)
    assert len(times) >= 0.95 * owners > 40
    assert statistics.median(times) <= 0.5
    assert len(visits) - owners >= 8
    assert not any(visit.wrong for visit in visits)


@pytest.mark.parametrize("eye_px", [20, 30, 45, 70, 110])
def test_no_size_falls_between_the_tiles_and_the_whole_frame(reach, eye_px):
    reach.chance.seed(eye_px)
    name, own = frames(reach, 3, eye_px, 0.6)
    for _ in range(4):
        left, top = (reach.chance.randint(0, side - used) for side, used in zip(HD, own[0].shape[1::-1], strict=True))
        assert story(watch(reach.pipeline(), film(wall(), Figure(own, left, top)))) == [f"arrived {name}"]


def test_three_people_at_three_distances_are_named_and_placed_in_a_clip_and_in_a_photo(reach):
    reach.chance.seed(1)
    people = [
        (*frames(reach, n, eye_px), *corner)
        for n, (eye_px, corner) in enumerate([(90, (60, 300)), (32, (1100, 600)), (15, (1700, 90))], 2)
    ]
    pictures = film(reach.scene(HD), *(Figure(*person[1:]) for person in people))
    timed = watch(reach.pipeline(), itertools.islice(pictures, FPS))
    for events in ([event for _, event in timed], reach.pipeline().photo(Picture(next(pictures)))):
        by_name = {event.name: event for event in events}
        assert len(events) == 3
        for name, own, left, top in people:
            event, (rows, columns) = by_name[name], own[0].shape[:2]
            assert left < event.x * HD[0] < left + columns
            assert top < event.y * HD[1] < top + rows
            assert 0.15 * columns < event.size * HD[0] < 0.5 * columns
        assert [by_name[name].near for name, *_ in people] == [True, False, False]


@pytest.mark.parametrize(("clip", "size"), [("cars", "640x480"), ("scenes", "1080p")])
def test_empty_scenes_give_no_events_and_stay_within_the_budget(reach, models, footage, clip, size):
    detector, video = Searches(models.detector), Clip(footage / f"empty/{clip}.mp4")
    pipeline = Pipeline(FaceModels(detector, models.encoder), reach.recogniser)
    pictures = video.pictures(rest_s=pipeline.rest_s)
    assert [e for t, picture in pictures for e in pipeline.step(cv2.resize(picture, SIZES[size]), t)] == []
    assert (pipeline.finish(), pipeline.fault) == ([], None)
    assert detector.count <= 56 + 35 * video.end_s


def test_a_still_scene_is_swept_once_and_then_left_alone(reach):
    detector, rng = Searches(reach.models.detector), np.random.default_rng(0)
    pipeline, room = Pipeline(FaceModels(detector, reach.models.encoder), reach.recogniser), wall(SIZES["720p"])
    noisy = itertools.cycle([room + rng.integers(0, 20, room.shape, np.uint8) for _ in range(3)])
    for n in range(21 * FPS):
        detector.count = 0 if n == FPS else detector.count
        assert pipeline.step(next(noisy), n / FPS) == []
    assert detector.count <= 4


def test_someone_who_walks_by_or_comes_closer_is_one_arrival(reach):
    name, own = frames(reach, 3, 60, 3)
    for eye_px, left in ((lambda t: 16, lambda t: 100 + 350 * t), (lambda t: 14 * 1.7**t, lambda t: 500 - 80 * t)):
        pipeline, events = reach.pipeline(), []
        for n, frame in enumerate(own):
            picture, scale = wall(SIZES["720p"]), eye_px(n / FPS) / 60
            paste(picture, cv2.resize(frame, None, None, scale, scale, cv2.INTER_AREA), round(left(n / FPS)), 200)
            events += pipeline.step(picture, n / FPS)
        assert [(event.type, event.name) for event in events] == [("arrived", name)]
        assert [track.named for track in pipeline.tracks] == [True]


@pytest.mark.parametrize("speed", [2, 6])
def test_a_name_stays_with_its_face_when_distant_people_cross(reach, speed):
    (one, first), (other, second) = frames(reach, 3, 16), frames(reach, 4, 16)
    heads, pipeline = {one: first[0][:, 25:-25], other: second[0][:, 25:-25]}, reach.pipeline()
    for n, x in enumerate([-150] * 12 + list(range(-150, 151, speed)) + [150] * 20):
        picture, middles = wall(SIZES["720p"]), {one: 640 + x, other: 640 - x}
        for name, head in heads.items():
            paste(picture, head, middles[name] - head.shape[1] // 2, 300)
        pipeline.step(picture, n / FPS)
        for track in pipeline.tracks:
            if track.named and track.seen_at == n / FPS:
                assert abs(track.place.x * 1280 - middles[track.person.name]) < 20
    assert {track.person.name for track in pipeline.tracks if track.named} == {one, other}


def test_a_distant_face_that_is_swapped_loses_its_name_within_a_second(reach):
    (one, first), (other, second) = frames(reach, 3, 16, 1), frames(reach, 4, 16)
    timed = watch(reach.pipeline(), film(wall(), Figure(first + second, 1500, 700)))
    assert story(timed)[0] == f"arrived {one}"
    assert sorted(story(timed)[1:]) == [f"arrived {other}", f"left {one}"]
    assert next(t for t, event in timed if event.type == "left") <= 2


def test_how_near_is_near_is_a_setting(reach):
    picture = next(film(wall(), Figure(frames(reach, 3, 40)[1], 900, 300)))
    events = [
        reach.pipeline().photo(Picture(picture, camera)) for camera in (CameraSettings(), CameraSettings(near=0.04))
    ]
    assert [event.near for (event,) in events] == [False, True]


def test_a_mask_hides_a_face_at_any_distance_and_takes_effect_at_once(reach):
    people = [(*frames(reach, 3, 90, 4), 100, 300), (*frames(reach, 4, 16, 4), 1500, 100)]
    left, right = (CameraSettings(masks=(mask,)) for mask in ((0, 0, 0.5, 1), (0.5, 0, 1, 0.5)))
    pictures = film(wall(), *(Figure(*person[1:]) for person in people))
    timed = watch(reach.pipeline(), (Picture(image, left if n < FPS else right) for n, image in enumerate(pictures)))
    near, far = (person[0] for person in people)
    assert story(timed) == [f"arrived {far}", f"arrived {near}", f"left {far}"]
    assert timed[1][0] >= 1


def test_a_distant_crowd_does_not_keep_out_someone_at_the_door(reach):
    crowd = [Figure(frames(reach, 4, 16, 3)[1], 900 + 200 * (n % 5), 100 + 300 * (n // 5)) for n in range(10)]
    name, own = frames(reach, 3, 90, 1)
    pipeline, absent = reach.pipeline(), [wall(own[0].shape[1::-1])] * 2 * FPS
    timed = watch(pipeline, film(wall(), *crowd, Figure(absent + own, 50, 300)))
    assert next(t for t, event in timed if event.name == name) <= 2.5
    assert len(pipeline.tracks) == 8


def test_a_distant_face_is_enrolled_from_a_clip_but_not_at_the_camera(cli, reach, tmp_path):
    clip = str(tmp_path / "far.avi")
    writer = cv2.VideoWriter(clip, cv2.VideoWriter.fourcc(*"MJPG"), FPS, SIZES["720p"])
    for picture in film(wall(SIZES["720p"]), Figure(frames(reach, 3, 18, 0.6)[1], 1000, 80)):
        writer.write(picture)
    writer.release()
    assert "too far from the camera" in cli.run("enroll", "Far", "--source", clip).stderr
    cli("enroll", "Far", clip)
    assert named(cli.identify(clip)) == ["Far"]
