"""The figures that docs/accuracy.md promises, with default settings."""

import statistics

import numpy as np
import pytest

from harness import capacity
from harness.commands import named
from harness.in_process import InProcess
from knownface.base.errors import SettingsError
from knownface.base.settings import GallerySettings, Settings
from knownface.capture.footage import Clip
from knownface.capture.frame import WIDTH
from knownface.gallery.store import recogniser_for
from knownface.recognition.presets import max_capacity, profile_for
from knownface_tools.demo import faces


@pytest.fixture(scope="module")
def everyone(footage, eyes, tmp_path_factory):
    cli = InProcess(tmp_path_factory.mktemp("everyone") / "home", eyes)
    cli.configure("[gallery]\ncapacity = 140\n")
    for folder in sorted(footage.glob("*/enroll")):
        cli("enroll", "--folder", folder)
    return cli


def test_the_standard_profile_meets_its_targets(eyes, footage, tmp_path):
    report = InProcess(tmp_path / "home", eyes).json("evaluate", footage, "--check", "--out", tmp_path)
    assert (len(report["people"]), report["not_enrolled"]) == (140, {})
    assert {kind: score["named"]["of"] for kind, score in report["visits"].items()} == {
        "same-day": 156,
        "other-day": 75,
        "undated": 10,
    }
    assert all(found["count"] == 0 < found["of"] for found in report["strangers_named"].values())
    assert set(report["empty_events"].values()) == {0}


def test_enroll_and_identify_name_the_right_people_quickly(everyone, footage):
    people, visits = everyone.names(), sorted(footage.glob("*/probe/*/*"))
    arrivals = [event for event in everyone.identify(*visits) if event["type"] == "arrived"]
    assert [event for event in arrivals if f"/probe/{event['name']}/" not in event["source"]] == []
    first = {event["source"]: event["t"] for event in reversed(arrivals)}
    for other_day, wanted in ((True, 0.98), (False, 0.99)):
        owners = [v for v in visits if v.parent.name in people and v.name.startswith("other-day") is other_day]
        assert statistics.mean(str(visit) in first for visit in owners) >= wanted
    assert statistics.median(first.values()) <= 0.3  # each visit starts with its face in view
    assert everyone.identify(footage / "empty") == []


def half_around_the_face(clip, models):
    frames = [picture for _, picture in Clip(clip).pictures()]
    centre = max(models.detector.detect(frames[0]), key=lambda face: face.score).centre.real
    left = int(np.clip(centre - WIDTH / 4, 0, WIDTH / 2))
    return [frame[:, left : left + WIDTH // 2] for frame in frames]


@pytest.mark.parametrize(
    "pair", [("desk01", "desk04"), ("fadg0", "faks0"), ("desk06", "fcft0"), ("crowd000", "crowd001")], ids="+".join
)
def test_two_visits_side_by_side_are_both_named(everyone, footage, models, tmp_path, pair):
    halves = [half_around_the_face(min(footage.glob(f"*/probe/{name}/*")), models) for name in pair]
    clip = faces.write_clip(tmp_path / "both.mp4", [np.hstack(both) for both in zip(*halves, strict=False)], fps=10)
    assert set(named(everyone.identify(clip))) == set(pair)


@pytest.mark.parametrize("name", ["desk", "studio"])
def test_the_paper_profile_meets_its_targets(cli, footage, tmp_path, name):
    report = cli.json("evaluate", footage / name, "--profile", "paper", "--check", "--out", tmp_path)
    same_day, strangers = report["visits"]["same-day"]["named"], report["strangers_named"]["left_out"]
    assert same_day["count"] >= 0.85 * same_day["of"] > 0
    assert strangers["count"] <= 0.01 * strangers["of"]


def test_nomination_costs_nothing_against_nearest_neighbour(footage, eyes):
    rows = capacity.real(footage, "standard", eyes)
    assert [row["people"] for row in rows] == [10, 100, 140]
    for row in rows:
        assert row["named_by_memory"] >= row["named_by_all"] > 0
        assert row["wrong_by_memory"] == 0


@pytest.mark.parametrize("profile", ["standard", "paper"])
def test_the_largest_gallery_of_synthetic_people_leaves_nobody_out_of_the_memory(profile):
    settings = Settings(profile, gallery=GallerySettings(max_capacity(Settings(profile)), samples=4))
    gallery, probes = capacity.synthetic_gallery(settings)
    memory = recogniser_for(gallery, profile_for(settings))
    assert [(match.person.id, match.nominated) for match in map(memory.identify, probes)] == [
        (person.id, True) for person in gallery.people
    ]


def test_a_capacity_beyond_the_papers_memory_is_refused():
    with pytest.raises(SettingsError, match="at most 576 people"):
        profile_for(Settings("paper", gallery=GallerySettings(577)))
