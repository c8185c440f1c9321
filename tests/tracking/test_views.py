"""Poor and turned views of real faces, on both sides: as visits and as enrollments."""

import cv2
import numpy as np
import pytest

from harness.actors import frames_of
from harness.commands import named
from harness.poor_views import TURNED, UNFIT, grainy, spoilt
from harness.reach import watch
from harness.scenes import story
from harness.spoilt_gallery import both_sides
from harness.stills import enrolled, template_of
from knownface.base.settings import CameraSettings
from knownface.capture.frame import turn
from knownface.capture.picture import Picture
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels
from knownface_tools.demo.faces import write_clip
from knownface_tools.video.replay import Player


@pytest.fixture(scope="module")
def visits(reach):
    """A few frames of every fifth person, on another day if there is one."""
    clips = {clip.parent.name: clip for clip in reversed(reach.visits)}
    return {who: frames_of(clips[who])[:5] for who in sorted(clips)[::5]}


@pytest.fixture(scope="module")
def owners(reach, visits):
    return [who for who in visits if who in reach.owners]


def events_of(reach, frames):
    """At the end of a visit, three good views that fit nobody are a stranger."""
    pipeline = reach.pipeline()
    return [event for _, event in watch(pipeline, frames)] + pipeline.finish()


@pytest.mark.parametrize("view", UNFIT)
def test_an_unfit_view_makes_no_stranger_and_no_wrong_name_and_is_not_enrolled(reach, visits, view):
    for who, clean in visits.items():
        frames = spoilt(clean[:3], UNFIT[view], reach.models.detector)
        assert {event.name for event in events_of(reach, frames)} <= {who}
        assert template_of(reach.models, frames[0]) is None


def test_a_soft_and_grainy_camera_names_no_stranger_from_its_own_enrollments(footage, models):
    assert both_sides(footage, models, lambda frame, _: grainy(frame, 2.5, 5), frames=6)["wrong"] == 0


def test_the_same_strangers_in_good_views_are_announced(reach, visits):
    strangers = [frames[:3] for who, frames in visits.items() if who not in reach.owners]
    assert [events_of(reach, frames)[0].type for frames in strangers] == ["stranger"] * len(strangers) != []


@pytest.mark.parametrize("view", TURNED)
def test_a_turned_head_is_levelled_for_naming_and_for_enrolling(reach, visits, view):
    for who, clean in list(visits.items())[::2]:
        frames = spoilt(clean, TURNED[view], reach.models.detector)
        assert events_of(reach, frames)[0].name == (who if who in reach.owners else None)
        assert np.linalg.norm(template_of(reach.models, frames[0]) - template_of(reach.models, clean[0])) < 0.6


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("mounted", "configured"), [(90, 0), (180, 0), (270, 0), (0, 90), (90, 180)])
def test_a_turned_camera_is_a_fault_whose_advice_cures_it(reach, visits, owners, mounted, configured, mirrored):
    who = owners[-1]
    frames, pipeline = [turn(frame, mounted) for frame in visits[who] * 2], reach.pipeline()
    camera = CameraSettings(rotation=configured, mirrored=mirrored)
    assert story(watch(pipeline, (Picture(frame, camera) for frame in frames))) == [f"arrived {who}"]
    assert pipeline.fault.endswith(f"set camera.rotation = {-mounted % 360}")
    pipeline.step(Picture(frames[0], CameraSettings(rotation=-mounted % 360, mirrored=mirrored)), 1.0)
    assert pipeline.fault is None


def test_a_photo_held_upside_down_before_an_upright_camera_is_no_fault(reach, visits, owners):
    frames, pipeline = visits[owners[-1]] * 2, reach.pipeline()
    watch(pipeline, frames + [turn(frame, 180) for frame in frames] * 4)
    assert pipeline.fault is None


def test_upside_down_footage_enrolls_and_names_the_right_people(cli, footage, tmp_path):
    def flipped(clip, count):
        frames = [turn(frame, 180) for frame in frames_of(clip)[:count]]
        return write_clip(tmp_path / clip.parts[-3] / f"{clip.parent.name}.mp4", frames)

    people = sorted(folder.name for folder in footage.glob("studio/enroll/*"))
    for who in people[:3]:
        assert "upright" in cli.run("enroll", who, flipped(footage / f"studio/enroll/{who}/enroll.mp4", 8)).stderr
    visits = [flipped(footage / f"studio/probe/{who}/same-day-1.mp4", 6) for who in people]
    assert [(e["source"], e["name"]) for e in cli.identify(*visits) if e["type"] == "arrived"] == [
        (str(clip), clip.stem) for clip in visits[:3]
    ]
    assert named(cli.identify(footage / f"studio/probe/{people[0]}/same-day-1.mp4")) == people[:1]


def test_an_owner_who_leans_half_out_of_the_frame_is_no_stranger(reach, footage):
    recogniser = enrolled(reach.models, {"Woman": [footage / "together/woman.mp4"]})[1]
    events = [e for m in Player(reach.models, recogniser).play(footage / "together/both.mp4") for e in m.events]
    assert [event.x > 0.5 for event in events if event.type == "stranger"] == [True]  # the man, on the right
    assert all(event.x < 0.5 for event in events if event.name)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_photo_is_read_any_way_up_at_one_encoding_a_face(reach, visits, owners, rotation):
    class Counting:
        calls = 0

        def encode(self, frame, face):
            self.calls += 1
            return reach.models.encoder.encode(frame, face)

    people, encoder = owners[-3:], Counting()
    photo = cv2.resize(np.hstack([visits[who][0] for who in people]), None, fx=2, fy=2)
    pipeline = Pipeline(FaceModels(reach.models.detector, encoder), reach.recogniser)
    assert sorted(event.name for event in pipeline.photo(Picture(turn(photo, rotation)))) == people
    assert encoder.calls == 3
