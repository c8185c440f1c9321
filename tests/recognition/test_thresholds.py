import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from knownface.base.arrays import unit
from knownface.base.settings import Settings
from knownface.gallery.records import Gallery, Person, Sample, pack
from knownface.gallery.store import recogniser_for, trained
from knownface.recognition.memory import Weights
from knownface.recognition.presets import profile_for
from knownface.recognition.recogniser import Recogniser
from knownface.recognition.tree import spanning_tree, split, thin, xi

PROFILE = profile_for(Settings())
seeds = st.integers(0, 2**32 - 1)


def cloud(rng, centre, count=12, spread=0.03):
    return unit(centre + rng.normal(0, spread, (count, 128))).astype(np.float32)


def centres(rng, count):
    return unit(rng.normal(size=(count, 128)))


def gallery_of(clouds):
    people = [Person(f"{n:016x}", f"p{n}", 0, "", [Sample("s", 0, "")] * len(c), pack(c)) for n, c in enumerate(clouds)]
    return Gallery(people=people)


def at_distance(rng, point, distance):
    side = rng.normal(size=128)
    side = unit(side - (side @ point) * point)
    angle = 2 * math.asin(distance / 2)
    return (math.cos(angle) * point + math.sin(angle) * side).astype(np.float32)


@given(seeds, st.integers(1, 40))
def test_the_tree_equals_scipys(seed, count):
    points = unit(np.random.default_rng(seed).normal(size=(count, 8)))
    theirs = minimum_spanning_tree(cdist(points, points)).tocoo()
    ours = spanning_tree(points)
    assert {frozenset((e.parent, e.child)) for e in ours} == set(
        map(frozenset, zip(theirs.row, theirs.col, strict=True))
    )
    assert sum(edge.length for edge in ours) == pytest.approx(theirs.sum())


@given(seeds)
def test_cutting_the_tree_finds_the_looks(seed):
    rng = np.random.default_rng(seed)
    labels = split(spanning_tree(np.concatenate([cloud(rng, centre, 5) for centre in centres(rng, 3)])), 3)
    assert sorted(len(set(group)) for group in labels.reshape(3, 5)) == [1, 1, 1]
    assert len(set(labels)) == 3


@given(seeds, st.integers(1, 3))
def test_outliers_never_widen_xi(seed, count):
    rng = np.random.default_rng(seed)
    own = cloud(rng, centres(rng, 1)[0])
    assert xi(spanning_tree(np.concatenate([own, centres(rng, count)]))) == pytest.approx(
        xi(spanning_tree(own)), abs=1e-5
    )


@given(seeds)
def test_redundant_samples_make_way_for_a_new_look(seed):
    rng = np.random.default_rng(seed)
    old, new = centres(rng, 2)
    kept = thin(np.concatenate([cloud(rng, old, 32), new[None]]), 32)
    assert len(kept) == 32
    assert 32 in kept


@given(seeds, st.integers(0, 3), st.integers(1, 12))
def test_owners_are_accepted_and_strangers_are_not_in_the_smallest_galleries(seed, people, samples):
    rng = np.random.default_rng(seed)
    *known, stranger = centres(rng, people + 1)
    recogniser = recogniser_for(gallery_of([cloud(rng, centre, samples) for centre in known]), PROFILE)
    match = recogniser.identify(cloud(rng, stranger)[0])
    assert not (match and match.accepted)
    for number, centre in enumerate(known):
        match = recogniser.identify(cloud(rng, centre)[0])
        assert (match.person.name, match.accepted) == (f"p{number}", True)


@given(seeds, st.floats(0.005, 0.2))
def test_no_spread_of_samples_passes_the_cap(seed, spread):
    rng = np.random.default_rng(seed)
    (threshold,) = trained(gallery_of([cloud(rng, centres(rng, 1)[0], spread=spread)]), PROFILE).thresholds
    assert threshold.radius == pytest.approx(min(PROFILE.limits.cap, math.hypot(threshold.xi, PROFILE.limits.drift)))


def test_look_alikes_shrink_each_others_radius_and_a_face_between_them_is_nobody():
    rng = np.random.default_rng(0)
    one = centres(rng, 1)[0].astype(np.float32)
    other = at_distance(rng, one, 0.8)
    recogniser = recogniser_for(gallery_of([one[None], other[None]]), PROFILE)
    assert all(person.radius < 0.8 for person in recogniser.people)
    assert not recogniser.identify(unit(one + other)).accepted


def test_only_those_whom_the_memory_nominates_are_consulted():
    rng = np.random.default_rng(0)
    everyone = centres(rng, 30)
    sound = recogniser_for(gallery_of([cloud(rng, centre) for centre in everyone]), PROFILE)
    inverted = Recogniser(sound.space, Weights(-sound.weights.matrix, sound.weights.step), sound.people)
    probe = cloud(rng, everyone[7])[0]
    assert sound.identify(probe).accepted
    assert not inverted.identify(probe).accepted


def test_stricter_levels_and_larger_galleries_tighten_the_cap():
    caps = [profile_for(Settings(strictness=level)).limits.cap for level in ("normal", "strict", "strictest")]
    assert caps[0] > caps[1] > caps[2]
    assert PROFILE.limits.cap_for(1) == PROFILE.limits.cap_for(100) > PROFILE.limits.cap_for(1000)


def test_a_change_of_settings_retrains():
    rng = np.random.default_rng(0)
    gallery = gallery_of([cloud(rng, centres(rng, 1)[0])])
    gallery.trained = trained(gallery, PROFILE)
    assert trained(gallery, replace(PROFILE, limits=replace(PROFILE.limits, cap=0.7))).thresholds[0].radius == 0.7
