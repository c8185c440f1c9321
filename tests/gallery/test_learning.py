import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.actors import Follower, public_stills
from harness.face_space import AXES, PROFILE, at
from harness.scenes import Stage, daemon_on
from harness.stills import template_of
from knownface.base.arrays import unit
from knownface.gallery import changes, corrections
from knownface.gallery.learning import MAX_LEARNED, Lesson, learn
from knownface.gallery.records import Gallery, Person, Sample, pack
from knownface.gallery.store import Store, recogniser_for

OWNER = "0" * 16


def one_photo():
    return Gallery(PROFILE.signature, [Person(OWNER, "Owner", 0, "test", [Sample("a", 0, "")], pack(AXES[0]))])


def teach(gallery, template):
    return learn(gallery, PROFILE, [Lesson(OWNER, template)])


def test_a_learned_look_names_a_visit_that_was_just_missed():
    gallery = one_photo()
    assert not recogniser_for(gallery, PROFILE).identify(at(1.03)).accepted
    assert teach(gallery, at(0.85)) == [OWNER]
    recogniser = recogniser_for(gallery, PROFILE)
    match = recogniser.identify(at(1.03))
    assert (match.accepted, match.sample) == (True, gallery.people[0].learned[0].id)
    assert not recogniser.identify(at(1.03, way=2)).accepted


def test_only_a_new_look_that_the_enrolled_samples_would_verify_is_kept():
    gallery = one_photo()
    assert [bool(teach(gallery, at(distance))) for distance in (0.4, 0.95, 0.9, 0.88, 0.95)] == [0, 0, 1, 0, 0]
    assert learn(gallery, PROFILE, [Lesson("1" * 16, at(0.85, way=2))]) == []


@given(st.integers(0, 2**32 - 1))
def test_a_face_that_creeps_away_drags_nothing_with_it(seed):
    rng, gallery = np.random.default_rng(seed), one_photo()
    for distance in np.linspace(0.7, 1.4, 15):
        face = unit(at(distance) + rng.normal(0, 0.01, 128)).astype(np.float32)
        before, now = (recogniser_for(known, PROFILE).identify(face) for known in (one_photo(), gallery))
        assert not now.accepted or before.distance <= before.radius + PROFILE.limits.margin + 1e-6
        teach(gallery, face)


def test_learned_looks_are_bounded_and_push_out_no_sample():
    gallery = one_photo()
    for way in range(1, 20):
        teach(gallery, at(0.85, way))
    (person,) = gallery.people
    assert (len(person.learned), person.templates) == (MAX_LEARNED, pack(AXES[0]))
    changes.remove_sample(person, person.learned[0].id, PROFILE)
    assert (len(person.learned), len(person.samples)) == (MAX_LEARNED - 1, 1)
    corrections.refute(person, at(0.98)[None], "cousin", PROFILE)
    assert person.learned == []


@pytest.mark.parametrize("learns", [True, False])
def test_the_daemon_writes_one_look_once_a_verified_visit_is_over(cli, models, learns):
    cli.configure(f"[prompts]\non_arrival = true\n[gallery]\nlearn = {str(learns).lower()}\n")
    stills = public_stills(39, models)
    store, stage = Store(cli.open()), Stage(Follower(stills, random.Random(1)), speed=math.inf)
    with store.edit() as gallery:  # as if from a photo of years ago, so that the visit has something to teach
        gallery.people = one_photo().people
        today = unit(sum(template_of(models, stills[angle]) for angle in (-30, 0, 30)))
        gallery.people[0].templates = pack(unit(today + 0.8 * AXES[0]))
    untouched = store.file.stamp()
    with daemon_on(cli.open(), stage, threaded=False) as daemon:
        while stage.t < 12:
            daemon.step()
        assert "verified" in [event["type"] for event in daemon.events]
        assert store.file.stamp() == untouched
        stage.actor = None
        while stage.t < 15:
            daemon.step()
    samples = cli.json("people", "show", "Owner")["sample_list"]
    assert [sample["learned"] for sample in samples] == [False] + [True] * learns
    assert ("learn" in [entry["what"] for entry in cli.json("log")]) is learns
    assert (store.file.stamp() != untouched) is learns
