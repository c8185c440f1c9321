"""Footage that only just passes the limits brings look-alikes near enough for a name, and must not verify them."""

import json

import msgspec
import pytest

from harness.actors import frames_of
from harness.face_space import PROFILE
from harness.poor_views import MARGINAL, spoilt
from harness.spoilt_gallery import enrolled_spoilt, people_of, visit
from knownface.gallery.store import recogniser_for
from knownface_tools.demo.faces import write_clip


@pytest.mark.parametrize("stored", [True, False], ids=["with its clarity", "as an earlier release stored it"])
@pytest.mark.parametrize(
    ("view", "owner", "other"),
    [
        ("a little soft and grainy", "fadg0", "fjre0"),
        ("a little soft and grainy", "fjre0", "fadg0"),
        ("in blocks", "faks0", "fcmh0"),
        ("in blocks", "fjwb0", "fcft0"),
    ],
)
def test_a_look_alike_may_be_named_but_is_never_verified(footage, models, view, owner, other, stored):
    people = people_of(footage)
    gallery = enrolled_spoilt(models, [people[owner]], MARGINAL[view])
    (person,) = gallery.people
    person.samples = [sample if stored else msgspec.structs.replace(sample, clarity=None) for sample in person.samples]
    assert visit(models, recogniser_for(gallery, PROFILE), people[other], MARGINAL[view]) == ({owner}, set())


def test_the_owner_is_still_verified_through_the_same_camera(footage, models):
    folder, spoiler = people_of(footage)["fadg0"], MARGINAL["a little soft and grainy"]
    recogniser = recogniser_for(enrolled_spoilt(models, [folder], spoiler), PROFILE)
    assert visit(models, recogniser, folder, spoiler).sure == {"fadg0"}


def test_an_unclear_enrollment_is_pointed_out_until_it_is_replaced(cli, footage, models, tmp_path):
    clip = footage / "studio/enroll/fjre0/enroll.mp4"
    frames = spoilt(frames_of(clip), MARGINAL["a little soft and grainy"], models.detector)
    assert "enroll again with --replace" in cli.run("enroll", "Owner", write_clip(tmp_path / "soft.mp4", frames)).stderr
    assert "the samples are unclear" in cli.json("people", "list")[0]["warnings"][0]
    assert "unclear" not in cli.run("enroll", "Owner", clip, "--replace", "--force").stderr
    assert cli.json("people", "list")[0]["warnings"] == []
    assert min(sample["clarity"] for sample in json.loads(cli("people", "export", "Owner"))["sample_list"]) > 9
