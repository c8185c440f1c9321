"""One face, one name, told as timelines of made-up templates at exact distances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.face_space import AXES, at, knowing
from knownface.base.arrays import unit
from knownface.recognition.evidence import Evidence
from knownface.recognition.probe import summed
from knownface.vision.face import Encoded

OWNER = AXES[0]
GALLERY = knowing(OWNER)


def named(face=OWNER, recogniser=GALLERY):
    evidence = Evidence()
    for t in (-0.1, -0.05, 0.0):
        evidence.add(t, Encoded(face), recogniser)
    assert evidence.match
    return evidence


def lost_at(evidence, faces, recogniser=GALLERY):
    """One face for each twentieth of a second."""
    for n, face in enumerate(faces, 1):
        evidence.add(n / 20, Encoded(face), recogniser)
        if evidence.has_lost_name(n / 20):
            return n / 20
    return None


@given(st.floats(1.04, 1.3), st.lists(st.integers(1, 4), min_size=1, max_size=12), st.integers(0, 2**32 - 1))
def test_no_rhythm_of_cuts_moves_a_name_or_mixes_a_probe(distance, cuts, seed):
    rng, other, evidence = np.random.default_rng(seed), at(distance), named()
    shown = [n % 2 for n, frames in enumerate(cuts) for _ in range(frames)] + [0] * 8
    owner_at = 0.0
    for n, is_owner in enumerate(shown, 1):
        view = unit((OWNER if is_owner else other) + rng.normal(0, 0.01, 128))
        evidence.add(n / 20, Encoded(view), GALLERY)
        owner_at = n / 20 if is_owner else owner_at
        assert evidence.vouched == bool(is_owner) != evidence.suspended
        assert unit(summed(evidence.probe).template) @ OWNER > 0.98
        assert evidence.has_lost_name(n / 20) == (n / 20 - owner_at > 0.29)


def test_a_face_cannot_creep_away_with_the_name():
    assert lost_at(named(), [at(distance) for distance in np.linspace(0, 1.02, 200)] + [at(1.02)] * 6) is not None


def test_a_look_alike_whom_one_frame_flatters_does_not_become_the_anchor():
    assert lost_at(named(), [at(0.94), *[at(1.03)] * 10]) == 0.35


def test_two_look_alikes_are_not_named_by_their_mean():
    one, other, evidence = at(1.02, way=1), at(1.02, start=OWNER, way=2), Evidence()
    other = unit(other + 0.45 * one - 0.16 * OWNER)
    assert GALLERY.identify(unit(one + other)).accepted
    assert not (GALLERY.identify(one).accepted or GALLERY.identify(other).accepted)
    for n in range(40):
        evidence.add(n / 20, Encoded((one, other)[n % 2]), GALLERY)
    assert evidence.match is None


def test_an_owner_at_the_edge_of_their_radius_keeps_the_name():
    assert lost_at(named(at(0.98)), [at(0.98), at(1.1), at(1.05)] * 40) is None


def test_a_correction_takes_the_name_from_a_twin_who_is_near_the_anchor():
    twin = at(0.5)
    recogniser = knowing(OWNER, refuted=twin)
    assert lost_at(named(OWNER, recogniser), [twin] * 10, recogniser) == 0.3


@pytest.mark.parametrize(("refuted", "lost"), [(None, None), (at(0.98), 0.3)])
def test_a_new_gallery_keeps_the_anchor_only_if_it_accepts_it(refuted, lost):
    evidence, changed = named(at(0.98)), knowing(OWNER, refuted=refuted)
    evidence.review(changed, 0.0)
    assert lost_at(evidence, [at(1.02)] * 30, changed) == lost


@pytest.mark.parametrize(
    ("smooth", "turned", "lasts_s"), [(False, False, 0.85), (False, True, 0.85), (True, False, 0.85), (True, True, 1.5)]
)
def test_views_that_show_nothing_end_a_name_after_a_break(smooth, turned, lasts_s):
    """Only a head that has turned too far for a proof gets longer."""
    evidence = named()
    evidence.doubt.interrupt(0.05, since=0.0, smooth=smooth)
    for t in (n / 20 for n in range(1, 40)):
        evidence.wait(t, turned)
        assert evidence.has_lost_name(t) == (t >= lasts_s)


def test_without_a_break_they_leave_it_alone():
    evidence = named()
    for t in range(1, 60):
        evidence.wait(t, turned=True)
    assert not (evidence.suspended or evidence.has_lost_name(60))
