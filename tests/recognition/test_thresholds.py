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
from knownface.proof.attempt import strict_match
from knownface.recognition.crowd import CENTRES
from knownface.recognition.memory import Weights
from knownface.recognition.presets import profile_for
from knownface.recognition.region import strays
from knownface.recognition.tree import spanning_tree, split, thin, xi
from knownface.tracking.tracks import Track
from knownface.vision.face import Encoded
from knownface.vision.grain import towards_grain

PROFILE = profile_for(Settings())
seeds = st.integers(0, 2**32 - 1)


def cloud(rng, centre, count=12, spread=0.03):
    return unit(centre + rng.normal(0, spread, (count, 128))).astype(np.float32)


def centres(rng, count):
    return unit(rng.normal(size=(count, 128)))


def rare_face(rng):
    """Far from every centre of the crowd."""
    return min(centres(rng, 20).astype(np.float32), key=PROFILE.crowd.crowding)


def common_face(rng):
    """Like a toddler's: the tightest cluster's centre, and the rest of its length at random."""
    centre = max(PROFILE.crowd.centres, key=np.linalg.norm)
    return at_distance(rng, unit(centre), math.sqrt(2 - 2 * np.linalg.norm(centre)))


def gallery_of(clouds):
    people = [Person(f"{n:016x}", f"p{n}", 0, "", [Sample("s", 0, "")] * len(c), pack(c)) for n, c in enumerate(clouds)]
    return Gallery(people=people)


def at_distance(rng, point, distance):
    side = rng.normal(size=128)
    side = unit(side - (side @ point) * point)
    angle = 2 * math.asin(distance / 2)
    return (math.cos(angle) * point + math.sin(angle) * side).astype(np.float32)


def test_a_grainy_face_gets_a_narrower_radius():
    face = rare_face(np.random.default_rng(0))
    grainy = unit(face + (0.3 - face @ towards_grain()) * towards_grain())
    clear, narrowed = (recogniser_for(gallery_of([one[None]]), PROFILE).people[0].radius for one in (face, grainy))
    assert narrowed < clear - 0.2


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


@given(seeds, st.floats(0.005, 0.2), st.integers(1, 12))
def test_no_spread_of_samples_passes_the_cap(seed, spread, count):
    rng = np.random.default_rng(seed)
    (threshold,) = trained(gallery_of([cloud(rng, centres(rng, 1)[0], count, spread)]), PROFILE).thresholds
    assert 0 < threshold.radius <= PROFILE.limits.cap


def test_fewer_samples_give_a_wider_radius():
    rng = np.random.default_rng(0)
    own = cloud(rng, rare_face(rng), 32)
    radii = [trained(gallery_of([own[:count]]), PROFILE).thresholds[0].radius for count in (1, 4, 32)]
    assert radii[0] > radii[1] > radii[2]


@given(seeds)
def test_a_stray_sample_is_marked_and_never_widens_the_radius(seed):
    rng = np.random.default_rng(seed)
    own = cloud(rng, common_face(rng))
    spoilt = np.concatenate([own, rare_face(rng)[None]])
    clean, with_stray = (trained(gallery_of([samples]), PROFILE).thresholds[0].radius for samples in (own, spoilt))
    assert with_stray <= clean + 1e-6
    assert (strays(PROFILE, own), strays(PROFILE, spoilt)) == ([], [len(own)])


def test_the_tree_keeps_separate_looks_apart():
    rng = np.random.default_rng(0)
    usual = rare_face(rng)
    glasses = at_distance(rng, usual, 0.9)
    recogniser = recogniser_for(gallery_of([np.concatenate([cloud(rng, usual, 28), cloud(rng, glasses, 4)])]), PROFILE)
    assert max(recogniser.identify(look).distance for look in (usual, glasses)) < 0.25


def test_a_common_face_on_either_side_narrows_the_radius():
    rng = np.random.default_rng(0)
    rare, common = rare_face(rng), common_face(rng)
    adult, toddler = (recogniser_for(gallery_of([face[None]]), PROFILE) for face in (rare, common))
    assert toddler.people[0].radius < 0.7 < 0.95 < adult.people[0].radius
    assert toddler.identify(at_distance(rng, common, 0.4)).accepted
    assert not toddler.identify(common_face(rng)).accepted
    assert adult.identify(common).radius < adult.people[0].radius - 0.1


def test_no_centre_of_the_crowd_is_the_mean_of_few_faces():
    rows = np.loadtxt(CENTRES)
    assert rows.shape[1] == 1 + PROFILE.size
    assert rows[:, 0].min() >= 30
    assert np.linalg.norm(PROFILE.crowd.centres, axis=1).max() < 0.9  # one face's template has length 1


def test_the_runner_up_need_not_be_nominated():
    rng = np.random.default_rng(0)
    one = rare_face(rng)
    other = at_distance(rng, one, 0.8)
    recogniser = recogniser_for(gallery_of([one[None], other[None]]), PROFILE)
    assert recogniser.nearest(one, nominees=[0]).accepted
    assert not recogniser.nearest(unit(1.02 * one + other), nominees=[0]).accepted
    assert not recogniser.nearest(unit(one + 1.5 * other), nominees=[0]).accepted


def proves(recogniser, template):
    """Whether a track that is named from this face would do for `verified`."""
    track = Track(1, None, 0.0)
    for t in (0.0, 0.1, 0.2):
        track.evidence.add(t, Encoded(template), recogniser)
    assert track.person
    return strict_match(track, recogniser, since=-1) is not None


@pytest.mark.parametrize(("samples", "inside"), [(1, 0.08), (12, 0.03)])
def test_verified_needs_a_stricter_radius(samples, inside):
    rng = np.random.default_rng(0)
    face = rare_face(rng)
    recogniser = recogniser_for(gallery_of([cloud(rng, face, samples, spread=0.001)]), PROFILE)
    radius = recogniser.people[0].radius
    assert proves(recogniser, at_distance(rng, face, radius - inside - 0.01))
    assert not proves(recogniser, at_distance(rng, face, radius - inside + 0.01))


def test_verified_needs_a_wider_lead():
    rng = np.random.default_rng(0)
    one = rare_face(rng)
    other = at_distance(rng, one, 0.9)
    recogniser = recogniser_for(gallery_of([one[None], other[None]]), PROFILE)
    narrow, wide = unit(1.2 * one + other), unit(1.4 * one + other)
    assert 0.05 < recogniser.identify(narrow).lead < 0.1 < recogniser.identify(wide).lead
    assert (proves(recogniser, narrow), proves(recogniser, wide)) == (False, True)


def test_look_alikes_shrink_each_others_radius_and_a_face_between_them_is_nobody():
    rng = np.random.default_rng(0)
    one = centres(rng, 1)[0].astype(np.float32)
    other = at_distance(rng, one, 0.8)
    recogniser = recogniser_for(gallery_of([one[None], other[None]]), PROFILE)
    assert all(person.radius < 0.8 for person in recogniser.people)
    assert not recogniser.identify(unit(one + other)).accepted


def test_only_those_whom_the_memory_nominates_are_accepted():
    rng = np.random.default_rng(0)
    everyone = centres(rng, 30)
    recogniser = recogniser_for(gallery_of([cloud(rng, centre) for centre in everyone]), PROFILE)
    probe = cloud(rng, everyone[7])[0]
    assert recogniser.identify(probe).accepted
    recogniser.weights = Weights(-recogniser.weights.matrix, recogniser.weights.step)
    assert not recogniser.identify(probe).accepted


def test_stricter_levels_and_larger_galleries_tighten_the_cap():
    caps = [profile_for(Settings(strictness=level)).limits.cap for level in ("normal", "strict", "strictest")]
    assert caps[0] > caps[1] > caps[2]
    assert PROFILE.limits.cap_for(1) == PROFILE.limits.cap_for(100) > PROFILE.limits.cap_for(1000)


def test_a_change_of_settings_retrains():
    rng = np.random.default_rng(0)
    gallery = gallery_of([cloud(rng, rare_face(rng))])
    gallery.trained = trained(gallery, PROFILE)
    assert trained(gallery, replace(PROFILE, limits=replace(PROFILE.limits, cap=0.7))).thresholds[0].radius == 0.7
