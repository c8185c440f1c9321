"""The states that a track goes through, as timelines of real faces."""

from itertools import groupby

import cv2
import pytest

from knownface.capture.frame import FPS
from knownface.gallery.store import Store
from knownface.tracking.pipeline import Pipeline
from knownface.tracking.schedule import INTERVALS
from knownface.tracking.tracks import State
from knownface_tools.demo.faces import orl_frames

FIVE, STRANGER = (orl_frames(subject, [9], 1)[0] for subject in (5, 30))


def test_every_state_has_its_intervals():
    assert set(INTERVALS) == set(State)


@pytest.mark.parametrize(
    ("frames", "states"),
    [
        ([FIVE] * 40, "UNDECIDED SETTLED"),
        ([STRANGER] * 80, "UNDECIDED STRANGER POSTER"),
        ([FIVE] * 40 + [STRANGER] * 40, "UNDECIDED SETTLED DOUBTED UNDECIDED STRANGER"),
        ([cv2.GaussianBlur(STRANGER, (0, 0), 4)] * 80, "HIDDEN POSTER"),
    ],
    ids=["an owner", "a poster", "a swap", "a blur"],
)
def test_the_way_from_state_to_state(enrolled, models, frames, states):
    pipeline, seen = Pipeline(models, Store(enrolled.open()).recogniser()), []
    for n, frame in enumerate(frames):
        pipeline.step(frame, n / FPS)
        seen += [track.state.name for track in pipeline.tracks]
    assert " ".join(state for state, _ in groupby(seen)) == states
