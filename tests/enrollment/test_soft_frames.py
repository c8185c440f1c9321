"""A few soft frames do not split one person in two, and hide no second person."""

import cv2
import pytest

from harness.actors import frames_of
from knownface.base.errors import RefusedError
from knownface.base.settings import Settings
from knownface.enrollment.collector import Collector
from knownface.recognition.presets import profile_for
from knownface.vision import quality
from knownface.vision.models import open_models


def collected(profile, frames):
    settings = Settings(profile=profile)
    collector = Collector(open_models(settings), profile_for(settings))
    for n, frame in enumerate(frames):
        collector.add(frame, "a clip", n / 20)
    return collector


@pytest.mark.parametrize(("person", "smear"), [("crowd005", (6, 4)), ("crowd032", (6, 4)), ("crowd089", (4, 2))])
def test_a_clip_that_ends_smeared_is_enrolled_from_the_rest(footage, person, smear):
    frames = frames_of(footage / f"crowd/enroll/{person}/enroll.mp4")
    collector = collected("paper", frames[:6] + [cv2.blur(frame, smear) for frame in frames[6:]])
    assert any(view.soft for view in collector.views)
    assert len(collector.finish().origins) >= 4
    assert collector.skipped["a clip", quality.BLURRED]


def test_a_second_person_is_noticed_although_all_their_frames_are_soft(footage):
    one, other = (frames_of(footage / f"studio/enroll/{who}/enroll.mp4")[:10] for who in ("fadg0", "mjar0"))
    soft = [cv2.GaussianBlur(frame, (0, 0), sigma / 10) for sigma in range(12, 24) for frame in other[:3]]
    soft = [soft[view.picture - 1] for view in collected("standard", soft).views if view.soft][:8]
    assert len(soft) >= 5
    with pytest.raises(RefusedError, match="more than one person"):
        collected("standard", one + soft).finish()
