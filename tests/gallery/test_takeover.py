"""No other face comes under a person's id, and so their door rule and login, without --force."""

import os
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from harness.face_space import AXES, PROFILE, at
from knownface.base.errors import RefusedError
from knownface.base.home import Home
from knownface.base.settings import Settings
from knownface.gallery import changes, corrections
from knownface.gallery.learning import Lesson, learn
from knownface.gallery.records import Calibration, FaceSamples, Gallery, pack
from knownface.gallery.store import Store, recogniser_for

STORE = Store(Home(Path(os.devnull), Settings()))
PHOTO = [AXES[0]]
CLIP = [at(0.2, way) for way in range(40, 56)]


def enroll(gallery, faces, name="Owner", **options):
    """Whatever was enrolled before is a day older afterwards."""
    for person in gallery.people:
        person.samples = [replace(sample, added_at=sample.added_at - 86400) for sample in person.samples]
    looks = FaceSamples(PROFILE.signature, pack(np.array(faces)), ["a photo"] * len(faces))
    return changes.enroll(gallery, STORE, name, looks, "test", **options)


def knowing(faces):
    enroll(gallery := Gallery(PROFILE.signature), faces)
    return gallery


def is_named(gallery, face):
    return recogniser_for(gallery, PROFILE).identify(face).accepted


@pytest.mark.parametrize(
    ("own", "replacing", "allowed", "refused"),
    [(PHOTO, False, 0.99, 1.01), (PHOTO, True, 0.94, 0.96), (CLIP, False, 0.94, 0.96), (CLIP, True, 0.89, 0.91)],
)
def test_a_look_alike_is_neither_added_nor_swapped_in(own, replacing, allowed, refused):
    enroll(knowing(own), [at(allowed)], replace=replacing)
    with pytest.raises(RefusedError, match="does not look like"):
        enroll(knowing(own), [at(refused)], replace=replacing)
    enroll(knowing(own), [at(refused)], replace=replacing, force=True)


def test_a_stranger_whom_calibration_keeps_out_is_not_enrolled_instead():
    gallery = knowing(PHOTO)
    gallery.calibration = Calibration(0.85, 1, 10, 0.01)
    with pytest.raises(RefusedError, match="does not look like"):
        enroll(gallery, [at(0.9)])


def test_small_steps_do_not_lead_to_another_face():
    gallery = knowing(PHOTO)
    for distance in (0.5, 1.0):
        enroll(gallery, [at(distance)])
    with pytest.raises(RefusedError, match="does not look like"):
        enroll(gallery, [at(1.3)])


def test_another_face_does_not_come_in_among_the_owners_photos():
    with pytest.raises(RefusedError, match="does not look like"):
        enroll(knowing(PHOTO), [at(0.3, 2), at(0.3, 3), at(1.15)])


def test_a_face_that_is_nearer_to_someone_else_is_not_added():
    gallery = knowing(PHOTO)
    enroll(gallery, [at(0.93, 2, start=at(0.98))], "Sister")
    with pytest.raises(RefusedError, match="already enrolled as 'Sister'"):
        enroll(gallery, [at(0.98)])


@pytest.mark.parametrize("replacing", [False, True])
def test_a_face_that_was_corrected_needs_force_which_undoes_the_correction(replacing):
    gallery, alike = knowing(PHOTO), at(0.93)
    correction = corrections.refute(gallery.people[0], np.array([alike]), "a photo", PROFILE)
    with pytest.raises(RefusedError, match=f"correction {correction.id}"):
        enroll(gallery, [at(0.3, 2, start=alike)], replace=replacing)
    enroll(gallery, [alike], replace=replacing, force=True)
    assert is_named(gallery, alike)


def test_enrolling_the_owner_again_keeps_a_look_alike_out():
    gallery, alike = knowing(PHOTO), at(0.93)
    corrections.refute(gallery.people[0], np.array([alike]), "a photo", PROFILE)
    enroll(gallery, [at(0.1)], replace=True)
    assert not is_named(gallery, alike)


def test_deleting_a_wrong_sample_deletes_what_was_learned_through_it():
    gallery = knowing(PHOTO)
    owner = enroll(gallery, [AXES[1]], force=True)
    learn(gallery, PROFILE, [Lesson(owner.id, at(0.8, 2, start)) for start in (AXES[0], AXES[1])])
    own, _ = owner.learned
    changes.remove_sample(owner, owner.samples[1].id, PROFILE)
    assert owner.learned == [own]
