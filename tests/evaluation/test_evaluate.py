import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy.stats import binomtest, chi2_contingency

from harness.commands import Cli
from knownface.base.settings import Settings
from knownface.vision.models import open_models
from knownface_tools.demo import faces
from knownface_tools.evaluation.cache import remembering
from knownface_tools.evaluation.dataset import pool, read_sets
from knownface_tools.evaluation.papers import rules
from knownface_tools.evaluation.papers.memory import outcome
from knownface_tools.evaluation.papers.trees import NOBODY, among
from knownface_tools.evaluation.rates import rate, z_test
from knownface_tools.evaluation.run import observe
from knownface_tools.evaluation.trial import Trial
from knownface_tools.video.replay import Player

MARKUP = '<img src=x onerror="alert(1)"> {Zoë} &amp;'


def lay_out(root, files):
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / name)
    return root


@pytest.fixture(scope="module")
def door(tmp_path_factory, clips):
    files = {
        "enroll/Five/a.mp4": clips.enroll[5],
        f"enroll/{MARKUP}/a.mp4": clips.enroll[22],
        "enroll/Thirty/a.mp4": clips.enroll[30],
        "probe/five/same-day-1.mp4": clips.visit[5],
        "probe/five/photo.pgm": faces.orl_photo(5, 9),
        f"probe/{MARKUP}/other-day-1.mp4": clips.visit[22],
        "probe/Thirty/same-day-1.mp4": clips.visit[30],
        "probe/Seven/same-day-1.mp4": clips.visit[7],
        "empty/room.mp4": clips.empty,
    }
    return lay_out(tmp_path_factory.mktemp("door"), files)


@pytest.fixture(scope="module")
def written(door, tmp_path_factory):
    """The folder that it ran in, and what it printed."""
    folder = tmp_path_factory.mktemp("out")
    return folder, Cli(folder / "home")("evaluate", door, "--check", cwd=folder)


def counts(rates):
    return {key: (found["count"], found["of"]) for key, found in rates.items()}


def test_it_counts_visits_by_kind_and_strangers_three_ways(written):
    report = json.loads((written[0] / "evaluation.json").read_text())
    named = counts({kind: score["named"] for kind, score in report["visits"].items()})
    assert named == {"same-day": (2, 2), "other-day": (1, 1), "undated": (1, 1)}
    strangers = {"never_enrolled": (0, 1), "left_out": (0, 4), "one_person_galleries": (0, 11)}
    assert counts(report["strangers_named"]) == strangers
    assert 0 < report["seconds_to_name"]["median"] <= 0.3
    assert report["decided_by_cap"]["of"] == 3
    assert report["empty_events"] == {"empty/room.mp4": 0}
    assert "2 of 2 (34.2% to 100.0%)" in written[1]


def test_it_makes_no_home(written):
    assert sorted(path.name for path in written[0].iterdir()) == ["evaluation.html", "evaluation.json"]


def test_the_page_needs_nothing_else_and_shows_names_as_text(written):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attrs: tags.append((tag, dict(attrs))), texts.append
    parser.feed((written[0] / "evaluation.html").read_text())
    assert MARKUP in texts
    assert not [tag for tag, attrs in tags if tag in ("script", "img", "link") or {"src", "href"} & set(attrs)]
    plots = [attrs["aria-label"] for tag, attrs in tags if tag == "svg"]
    assert {"False accepts against misses", f"The tree of {MARKUP}"} <= set(plots)
    assert "Tag potentials in probe/Seven/same-day-1.mp4" in plots


def test_it_pools_sets_with_the_homes_settings_and_leaves_its_gallery_alone(enrolled, clips, tmp_path):
    for name, subject in (("a", 30), ("b", 7), ("c", 5)):
        files = {f"enroll/{subject}/a.mp4": clips.enroll[subject], f"probe/{subject}/a.mp4": clips.visit[subject]}
        lay_out(tmp_path / "sets" / name, files)
    enrolled.configure('strictness = "strict"\n[gallery]\ncapacity = 2\n')
    before = enrolled.gallery_bytes()
    report = enrolled.json("evaluate", tmp_path / "sets", "--out", tmp_path / "new/folder")
    assert ([person["name"] for person in report["people"]], report["cap"]) == (["30", "5", "7"], 0.95)
    assert enrolled.gallery_bytes() == before


def test_check_fails_on_a_wrong_name_a_stranger_a_miss_or_a_face_in_empty_footage(cli, clips, tmp_path):
    files = {
        "enroll/Five/a.mp4": clips.enroll[5],
        "enroll/Faceless/a.mp4": clips.empty,
        "probe/Faceless/other-day.mp4": clips.visit[5],
        "probe/Five/same-day.mp4": clips.visit[7],
        "probe/Mislabelled/a.mp4": clips.visit[5],
        "empty/a.mp4": clips.visit[7],
    }
    arguments = "evaluate", lay_out(tmp_path / "set", files), "--out", tmp_path
    assert "Could not be enrolled" in cli(*arguments)
    result = cli.run(*arguments, "--check")
    assert result.returncode == 1
    for fault in ("1 of 1 other-day visits got a wrong", "0 of 1 same-day", "1 of 1 strangers'", "empty/a.mp4"):
        assert fault in result.stderr


@pytest.mark.parametrize("profile", ["standard", "paper"])
def test_the_shortcuts_give_what_playing_every_pair_afresh_gives(door, clips, tmp_path, profile):
    shutil.copytree(door / "enroll", tmp_path / "enroll")
    lay_out(tmp_path, {f"probe/Someone/{subject}.mp4": clip for subject, clip in clips.enroll.items()})
    dataset, settings = pool(tmp_path, read_sets(tmp_path)), Settings(profile)
    models = open_models(settings)
    trial = Trial(dataset, settings, remembering(models))
    afresh = {
        (trial.label(visit.path), name)
        for person in trial.gallery.people
        for visit in dataset.visits
        for name in observe(Player(models, trial.knowing([person])), visit.path).named_at
    }
    pairs, played = trial.one_at_a_time()
    assert {(found.file, name) for found in played for name in found.names} == afresh
    assert 0 < len(afresh) <= len(played) < pairs


def test_leaving_one_out_gives_what_playing_each_visit_gives(door, eyes, clips, tmp_path):
    shutil.copytree(door, tmp_path, dirs_exist_ok=True)
    lay_out(tmp_path, {"probe/Thirty/impostor.mp4": clips.visit[5]})
    trial = Trial(pool(tmp_path, read_sets(tmp_path)), Settings(), eyes)
    outcomes = list(trial.leaving_one_out())
    for found in outcomes:
        others = trial.knowing([person for person in trial.gallery.people if person.name != found.person])
        assert found.names == sorted(trial.play(others, tmp_path / found.file).named_at)
    assert sorted(found.names for found in outcomes) == [[]] * 4 + [["Five"]]


def test_papers_sets_each_table_beside_the_published_one(cli, tmp_path):
    for subject in (5, 22, 30):
        frames = faces.orl_frames(subject, (1, 2), 8)
        faces.write_clip(tmp_path / f"set/enroll/{subject}/a.mp4", frames[::2])
        faces.write_clip(tmp_path / f"set/probe/{subject}/a.mp4", frames[1::2])
    report = cli.json("evaluate", tmp_path / "set", "--profile", "paper", "--papers", "--out", tmp_path)
    variants, weights, decisions, closed, opened = (table["rows"] for table in report["papers"])
    assert (variants[0]["N"], variants[0]["published"]) == (1739, "1972 24 82 318 25 (81.5%)")
    assert variants[0]["S10"] > 0 == variants[1]["S10"]
    assert weights[0]["S10"] == weights[1]["S10"] > 0
    assert len(decisions) == 7
    assert {row["frames"] for row in closed} == {"ordered", "unordered"}
    assert opened[0]["strangers_refused"]["count"] == 0 < opened[2]["strangers_refused"]["count"]
    assert "The footage differs" in (tmp_path / "evaluation.html").read_text()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "No such file"),
        ({"a.mp4": "face"}, "has no enroll folder"),
        ({"enroll/A/a.mp4": "face"}, "probe is missing or empty"),
        ({"enroll/a.mp4": "face", "probe/A/a.mp4": "face"}, "belongs to nobody"),
        ({"enroll/A\x1b/a.mp4": "face", "probe/A/a.mp4": "face"}, "control character"),
        ({"enroll/A/a.mp4": "empty", "probe/A/a.mp4": "face"}, "nobody could be enrolled"),
        ({"enroll/A/a.mp4": "face", "probe/A/a.mp4": "text"}, "not a video or photo"),
    ],
)
def test_a_bad_folder_gets_one_line(cli, clips, tmp_path, files, said):
    sources = {"face": clips.visit[5], "empty": clips.empty, "text": __file__}
    folder = lay_out(tmp_path / "set", {name: sources[kind] for name, kind in files.items()})
    assert said in cli.fails("evaluate", folder, "--out", tmp_path)


@pytest.mark.parametrize(("count", "of"), [(0, 291), (75, 75), (7, 20)])
def test_intervals_are_wilsons(count, of):
    found = rate(count, of)
    assert (found.low, found.high) == pytest.approx(binomtest(count, of).proportion_ci(method="wilson"), abs=1e-5)


def test_z_is_the_root_of_chi_squared():
    chi_squared = chi2_contingency([[95, 5], [182, 18]], correction=False).statistic
    assert z_test(rate(95, 100), rate(182, 200)) == pytest.approx(chi_squared**0.5)
    assert z_test(rate(5, 5), rate(9, 9)) == z_test(rate(0, 0), rate(1, 2)) == 0


def test_the_five_outcomes_of_a_frame():
    fired = {"S10": (1, 0, 0), "S11": (1, 1, 1), "S01": (0, 1, 0), "S02": (0, 1, 1), "S00": (0, 0, 0)}
    assert [outcome(np.array(tags) - 0.5, 0) for tags in fired.values()] == list(fired)
    assert outcome(np.array([0.5, -0.5]), None) == "S01"


def test_a_nearer_person_loses_to_one_whose_radius_holds_the_frame():
    rho = np.array([[0.2, 0.3], [0.5, 0.6]])
    assert among(np.array([0.1, 0.4]) - rho, rho).tolist() == [1, NOBODY]


def test_widrow_hoff_is_the_plain_rule_and_tends_to_the_projection():
    patterns = np.random.default_rng(0).choice([-1.0, 1.0], (6, 40))
    plain = np.zeros((40, 40))
    for pattern in patterns:
        plain += np.outer(pattern - plain @ pattern, pattern) / 40
    assert np.allclose(rules.widrow_hoff(patterns), plain)
    assert np.allclose(rules.widrow_hoff(patterns, 100), rules.projection(patterns), atol=1e-4)


@pytest.mark.parametrize("rule", rules.RULES)
def test_every_rule_recalls_a_few_unrelated_patterns(rule):
    patterns = np.random.default_rng(0).choice(np.float32([-1, 1]), (3, 200))
    damaged = patterns * np.where(np.arange(200) < 20, -1, 1)
    assert np.array_equal(np.sign(rules.recall(rules.RULES[rule](patterns), damaged, 0.1)), patterns)
