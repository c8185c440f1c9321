import msgspec
import numpy as np
import pytest
from scipy.stats import binom

from harness.commands import Cli
from knownface.base.arrays import unit
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.base.settings import Settings
from knownface.commands.calibration import Calibrate
from knownface.commands.request import Context
from knownface.gallery import changes, corrections
from knownface.gallery.calibration import Findings, calibrate, describe, strangers_needed, tolerated
from knownface.gallery.records import FaceSamples, Gallery, Person, Sample, pack
from knownface.gallery.store import Store, cap_of, recogniser_for
from knownface.recognition.presets import profile_for
from knownface_tools.demo import faces
from knownface_tools.evaluation.strangers import probes_of, strangers_in

PROFILE = profile_for(Settings())
AXES = np.linalg.svd(PROFILE.crowd.centres)[2][::-1]  # the first few are rare faces, square to every centre


def at(distance):
    """A face this far from Owner's."""
    along = 1 - distance**2 / 2
    return along * AXES[0] + np.sqrt(1 - along**2) * AXES[1]


def looks(distance):
    return FaceSamples(PROFILE.signature, pack(at(distance)), ["passer-by"])


@pytest.fixture
def gallery():
    return Gallery(PROFILE.signature, [Person("0" * 16, "Owner", 0, "test", [Sample("a", 0, "")], pack(AXES[0]))])


@pytest.fixture
def strangers(tmp_path, clips):
    """One stranger as a subfolder with two visits, and one as a photo."""
    folder = tmp_path / "strangers"
    (folder / "thirty").mkdir(parents=True)
    (folder / "thirty/a.mp4").symlink_to(clips.visit[30])
    (folder / "thirty/b.mp4").symlink_to(clips.enroll[30])
    (folder / "seven.pgm").symlink_to(faces.orl_photo(7, 1))
    return folder


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.1])
@pytest.mark.parametrize("count", [1, 28, 29, 298, 299, 1000, 5000])
def test_no_more_strangers_are_tolerated_than_the_binomial_bound_allows(count, rate):
    supported = [k for k in range(count) if binom.cdf(k, count, rate) <= 0.05]
    assert tolerated(count, rate) == max(supported, default=0)
    assert bool(supported) == (count >= strangers_needed(rate))


def test_a_stranger_who_was_accepted_no_longer_is(gallery):
    assert recogniser_for(gallery, PROFILE).identify(at(0.78)).accepted
    found = calibrate(gallery, PROFILE, [looks(1.2), looks(0.78)], 0.01)
    assert found == Findings(nearest_stranger=0.78, accepted_before=1, within_cap=0)
    assert not recogniser_for(gallery, PROFILE).identify(at(0.78)).accepted
    assert recogniser_for(gallery, PROFILE).identify(at(0.7)).accepted


def test_distant_strangers_never_widen_the_cap(gallery):
    calibrate(gallery, PROFILE, [looks(1.3 + n / 4000) for n in range(400)], 0.1)
    assert cap_of(gallery, PROFILE) == PROFILE.limits.cap


def test_with_enough_strangers_one_outlier_does_not_set_the_cap(gallery):
    found = calibrate(gallery, PROFILE, [looks(0.75), *(looks(0.9 + n / 5000) for n in range(49))], 0.1)
    assert found.within_cap == 1
    assert 0.85 < cap_of(gallery, PROFILE) < 0.9


def test_the_cap_goes_on_tightening_as_people_are_added(gallery):
    calibrate(gallery, PROFILE, [looks(0.85)], 0.01)
    before = cap_of(gallery, PROFILE)
    gallery.people *= 1000
    assert cap_of(gallery, PROFILE) == pytest.approx(before - PROFILE.limits.margin)


def test_calibrations_add_up_and_count_each_stranger_once(gallery):
    for distance, strangers in ((0.85, 1), (1.3, 2), (0.85, 2)):
        calibrate(gallery, PROFILE, [looks(distance)], 0.01)
        assert gallery.calibration.strangers == strangers
        assert not recogniser_for(gallery, PROFILE).identify(at(0.85)).accepted


def test_copies_of_one_stranger_bear_out_no_rate(gallery):
    assert calibrate(gallery, PROFILE, [looks(0.75), *[looks(0.9)] * 49], 0.1).within_cap == 0
    assert describe(gallery.calibration).strangers == 2


def test_a_looser_rate_undoes_nothing_and_a_stricter_one_claims_nothing_from_strangers_let_in(gallery):
    crowd = [looks(0.8), *(looks(1.2 + n / 1000) for n in range(99))]
    assert calibrate(gallery, PROFILE, crowd, 0.1).within_cap == 1
    calibrate(gallery, PROFILE, [looks(1.4)], 0.03)
    assert describe(gallery.calibration).strangers == 1
    assert calibrate(gallery, PROFILE, crowd, 0.1).within_cap == 0
    assert gallery.calibration.rate == 0.03


def test_a_near_miss_among_common_faces_leaves_rare_ones_their_room(gallery):
    centre = max(PROFILE.crowd.centres, key=np.linalg.norm)
    toddler, another = (centre + np.sqrt(1 - centre @ centre) * side for side in (AXES[2], unit(AXES[2] + AXES[3])))
    gallery.people.append(Person("1" * 16, "Toddler", 0, "test", [Sample("b", 0, "")], pack(toddler)))
    found = calibrate(gallery, PROFILE, [FaceSamples(PROFILE.signature, pack(another), ["cousin"])], 0.01)
    recogniser = recogniser_for(gallery, PROFILE)
    assert (found.accepted_before, recogniser.identify(another).accepted) == (1, False)
    assert found.nearest_stranger < 0.6 < 0.85 < recogniser.people[0].radius


def test_a_true_look_alike_passes_once_corrected(gallery):
    with pytest.raises(RefusedError, match="'passer-by' is almost surely 'Owner'"):
        calibrate(gallery, PROFILE, [looks(0.6)], 0.01)
    corrections.refute(gallery.people[0], at(0.6)[None], "twin", PROFILE, force=True)
    assert calibrate(gallery, PROFILE, [looks(0.6)], 0.01).accepted_before == 0
    assert cap_of(gallery, PROFILE) == PROFILE.limits.cap


def test_probes_are_unit_vectors_and_fit_the_message(strangers):
    found = probes_of(strangers_in([strangers, strangers / "seven.pgm"]), Settings(), 4000, print)
    assert [stranger.origins[0] for stranger in found] == ["seven.pgm", "thirty"]
    assert len(msgspec.msgpack.encode(Calibrate(found))) < 4000
    probes = changes.templates_of(found[1], PROFILE)
    assert len(probes) > 1
    assert np.allclose(probes, unit(probes), atol=1e-3)


def test_it_shows_each_persons_thresholds(enrolled):
    reply = enrolled.json("calibrate")
    assert (reply["strictness"], reply["calibration"]) == ("normal", None)
    assert [(row["name"], row["nearest"]) for row in reply["people"]] == [
        ("Five", "Twenty-two"),
        ("Twenty-two", "Five"),
    ]
    assert all(0 < row["xi"] < row["radius"] <= reply["cap"] for row in reply["people"])
    assert enrolled("calibrate").split()[:6] == ["name", "samples", "xi", "radius", "decided", "by"]


def test_weak_enrollments_and_look_alikes_are_flagged(enrolled):
    enrolled("enroll", "Twin", faces.orl_photo(5, 9), "--force")
    twin = next(line for line in enrolled("calibrate").splitlines() if line.startswith("Twin"))
    assert "weak" in twin
    assert "looks like Five" in twin


def test_a_stricter_level_is_named_and_narrows_every_radius(enrolled):
    enrolled.configure('strictness = "strictest"')
    reply = enrolled.json("calibrate")
    assert (reply["strictness"], reply["cap"]) == ("strictest", 0.9)
    assert all(row["radius"] <= 0.82 for row in reply["people"])


def test_too_few_strangers_are_said_to_be_until_a_reset(enrolled, strangers, clips):
    said = enrolled("calibrate", "--strangers", strangers, "--strangers", clips.empty, "--rate", "0.05")
    assert "calibrated on 2 strangers" in said
    assert "too few strangers for 5%: that takes 59" in said
    assert "too few strangers" in enrolled("calibrate")
    assert "the cap is as it was" in enrolled("calibrate", "--strangers", strangers)
    assert enrolled.json("calibrate", "--reset")["calibration"] is None


def test_it_says_what_changed(gallery, cli):
    cli("init")
    store = Store(cli.open())
    store.file.write(gallery)
    reply = Calibrate([looks(0.85)]).run(Context(store, Caller("admin", "test")))
    assert (reply.cap_before, reply.cap, reply.narrowed, reply.widened) == (1.0, 0.8, 1, 0)
    assert "the cap was 0.800; this widened 1 of 1 radii" in cli("calibrate", "--reset")


def test_it_works_on_a_paired_device(enrolled, strangers, clips, mosquitto, tmp_path):
    laptop = Cli(tmp_path / "laptop")
    with enrolled.daemon("--source", clips.empty, "--loop", "--broker", mosquitto.url()):
        laptop("pair", enrolled("pairing-code", "--role", "admin").strip(), "--broker", mosquitto.url())
        reply = laptop.json("--device", "test", "calibrate", "--strangers", strangers)
    assert reply["device"] == "test"
    assert enrolled.json("calibrate")["calibration"]["strangers"] == 2


def test_bad_input_gets_one_line_and_changes_nothing(enrolled, clips, tmp_path):
    (tmp_path / "nobody").mkdir()
    assert "almost surely 'Five'" in enrolled.fails("calibrate", "--strangers", clips.enroll[5])
    assert "empty" in enrolled.fails("calibrate", "--strangers", tmp_path / "nobody")
    assert "No such file" in enrolled.fails("calibrate", "--strangers", tmp_path / "missing")
    assert "no usable face" in enrolled.fails("calibrate", "--strangers", clips.empty)
    assert "--strangers" in enrolled.fails("calibrate", "--rate", "0.01")
    for rate in ("0", "5", "nan"):
        assert "for 1%, give 0.01" in enrolled.fails("calibrate", "--strangers", clips.visit[7], "--rate", rate)


def test_strangers_mean_nothing_to_an_empty_gallery(cli, clips):
    assert cli.json("calibrate")["people"] == []
    assert "nobody is enrolled" in cli.fails("calibrate", "--strangers", clips.visit[7])
