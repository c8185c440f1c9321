"""One photo, small children and relatives, with default settings. No face here helped to fit the crowd's centres."""

from itertools import combinations

import pytest

from harness import stills as sets
from harness.commands import named
from harness.in_process import InProcess
from harness.visits import learning_run
from knownface.capture.footage import read_photo


@pytest.fixture(scope="module")
def stills(footage):
    return footage.parent / "stills"


@pytest.mark.parametrize(("photos", "wanted"), [(1, 0.85), (3, 0.95)])
def test_adults_are_named_from_few_photos_and_strangers_are_not(eyes, stills, photos, wanted):
    owners, strangers = (sets.play(eyes, trial(stills, photos)) for trial in (sets.owners, sets.adult_strangers))
    assert owners.right >= wanted * owners.probes > 300
    assert owners.wrong == 0
    assert strangers.wrong <= strangers.probes / 1000 > 0.7


def test_one_frame_at_a_desk_is_enough_on_other_days(eyes, footage, tmp_path):
    for sitting in sets.desk_from_one_frame(footage, tmp_path):
        visits = sets.play(eyes, sitting)
        assert visits.right >= 0.85 * visits.probes > 25
        assert visits.wrong == 0


def test_children_are_seldom_named_as_their_parent_and_never_verified(eyes, stills):
    children = sets.play(eyes, *sets.families(stills))
    assert children.probes > 400
    assert children.wrong <= 0.005 * children.probes
    assert children.sure == 0


@pytest.mark.parametrize(("band", "allowed"), [("age00-03", 0.02), ("age04-07", 0.04)])
def test_small_children_can_be_enrolled_and_are_told_apart(eyes, stills, band, allowed):
    draws = [sets.play(eyes, sets.age_band(stills, band, seed)) for seed in range(3)]
    assert min(draw.enrolled for draw in draws) >= 40
    assert sum(draw.wrong for draw in draws) <= allowed * sum(draw.probes for draw in draws)


def test_enrolling_a_toddler_warns_and_another_cannot_replace_them(cli, stills):
    one, other = sets.population(stills, "age00-03", fitted=False)[:2]
    assert "too common a face" in cli.run("enroll", "Toddler", one).stderr
    assert "does not look like" in cli.fails("enroll", "Toddler", other, "--replace")
    assert named(cli.identify(one, other)) == ["Toddler"]
    assert cli.run("enroll", "Adult", stills / "photos/enroll/photo000").stderr == ""


def test_no_child_replaces_their_parent_and_most_owners_can_add_a_photo(eyes, stills):
    kin, own = (sets.takeovers(eyes, *sittings) for sittings in (sets.families(stills), [sets.owners(stills, 1)]))
    assert kin["replace"] == 0
    assert kin["add"] <= 0.005 * kin["tried"] > 2
    assert own["add"] >= 0.85 * own["tried"] > 300


def test_two_toddlers_who_pass_for_one_person_are_marked(eyes, stills, tmp_path):
    photos = sets.population(stills, "age00-03", fitted=False)[:12]
    faces = {photo: face for photo in photos if (face := sets.template_of(eyes, read_photo(photo))) is not None}
    nearest = max(combinations(faces, 2), key=lambda pair: faces[pair[0]] @ faces[pair[1]])
    cli = InProcess(tmp_path / "home", eyes)
    assert "do not belong with the rest" in cli.run("enroll", "Toddler", *nearest).stderr
    assert "does not belong" in cli("people", "show", "Toddler")


def test_a_thousand_visits_teach_nothing_that_lets_in_someone_who_was_kept_out(eyes, stills):
    run = learning_run(eyes, stills)
    assert run["looks learned"] > 50
    assert run["owners named with learning"] > run["owners named as enrolled"]
    assert run["let in from beyond a margin"] == 0
    assert run["others named with learning"] == run["others named as enrolled"]
