"""A laptop and a device, through real Mosquitto with TLS and the ACL that we ship."""

import json
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.actors import Loop
from harness.commands import Cli, named, until
from harness.mosquitto import Listener, Mosquitto
from harness.scenes import Stage, daemon_on
from knownface.base.errors import RefusedError
from knownface.client.fleet import Fleet
from knownface.commands.aim import ShowView
from knownface.commands.enroll import Enroll, EnrollAtCamera
from knownface.gallery.records import FaceSamples
from knownface.gallery.store import Store
from knownface.keys import records
from knownface.keys.envelope import MAX_BYTES
from knownface.mqtt.messages import Parcel
from knownface_tools.bench.synthetic import synthetic_samples
from knownface_tools.demo import faces

ACL = (Path(__file__).parents[2] / "firmware_config/mosquitto/acl").read_text() + "\nuser spy\ntopic readwrite #\n"
DOOR = ("--device", "door")


@pytest.fixture
def site(tmp_path):
    with (
        Mosquitto(tmp_path / "broker", users=["door", "companion", "spy"], acl=ACL) as broker,
        Listener(broker, "spy") as spy,
    ):
        device, laptop, stage = Cli(tmp_path / "device"), Cli(tmp_path / "laptop"), Stage(speed=1)
        device.configure(f'device_id = "door"\n{broker.section("door")}')

        @contextmanager
        def running():
            with daemon_on(device.open(), stage) as daemon:
                until(lambda: spy.state().get("online"))
                yield daemon
            until(lambda: not spy.state()["online"])

        def pair(companion=laptop, role="admin"):
            return companion("pair", device("pairing-code", "--role", role), "--broker", broker.url("companion"))

        yield SimpleNamespace(**locals())


def retained(site):
    with Listener(site.broker, "spy") as late:
        late.broker.publish("end", b".")
        until(lambda: ("end", b".") in late.heard)
        return dict(late.heard)


def test_pair_enroll_be_named_on_another_day_remove_and_be_a_stranger(site, footage):
    with site.device.daemon("--source", footage / "desk/probe/desk04/other-day-3104.mp4", "--loop") as daemon:
        until(lambda: site.spy.state().get("strangers"))
        site.pair()
        site.laptop(*DOOR, "enroll", "Zoë/#+", footage / "desk/enroll/desk04/enroll.mp4")
        with site.laptop.background("watch", "--json") as watch:
            until(lambda: named(site.spy.json("/event")) == ["Zoë/#+"])
            assert site.laptop.json(*DOOR, "status")["present"] == ["Zoë/#+"]
            site.laptop(*DOOR, "people", "remove", "Zoë/#+", "--yes")
            until(lambda: named(watch.events(), "stranger"))
        assert [event["type"] for event in daemon.events()][-3:] == ["arrived", "left", "stranger"]


def test_every_local_operation_works_remotely(site, clips, tmp_path):
    laptop = site.laptop
    laptop.env = {"KNOWNFACE_PASSPHRASE": "a long passphrase"}
    with site.running():
        site.pair()
        assert "door: enrolled Five, a new person, with 24 samples" in laptop(*DOOR, "enroll", "Five", clips.enroll[5])
        assert "already enrolled as 'Five'" in laptop.fails(*DOOR, "enroll", "Alias", clips.visit[5])
        site.stage.actor, site.stage.speed = Loop(faces.orl_frames(22, range(1, 9), 6), 20), 4
        assert "Turn your head" in laptop.run(*DOOR, "enroll", "李雷", "--at-device").stderr
        laptop(*DOOR, "people", "rename", "Five", "<b>O'Neil</b>")
        laptop(*DOOR, "door", "allow", "李雷", "--hours", "Mon 09:00-10:00")
        assert laptop.names(*DOOR) == site.device.names() == ["<b>O'Neil</b>", "李雷"]
        assert site.device.json("door", "list")[0]["door"] == "Mon 09:00-10:00"
        key = laptop.json(*DOOR, "keys", "list")[0]["key"]
        assert key in json.loads(laptop(*DOOR, "people", "export", "李雷"))["enrolled_by"]
        assert "李雷" in laptop(*DOOR, "calibrate")
        assert [entry["what"] for entry in laptop.json(*DOOR, "log") if key in (entry["by"] or "")] == [
            *("pair", "enroll", "refused", "enroll", "rename", "allow", "calibrate")
        ]
        laptop(*DOOR, "backup", tmp_path / "backup")
        laptop(*DOOR, "people", "remove", "李雷", "--yes")
    for name in ("gallery.bin", "keys.bin"):  # a new card
        (site.device.home / name).unlink()
    with site.running():
        assert "pair again" in laptop.fails(*DOOR, "people", "list")
        site.pair()
        laptop(*DOOR, "restore", tmp_path / "backup")
        assert site.device.names() == ["<b>O'Neil</b>"]
        with closing(Fleet(laptop.home, ["door"])) as fleet:
            assert "never leave" in str(fleet.ask(ShowView(picture=True))[0].error)


def test_enrolling_at_a_device_can_be_cancelled(site):
    def cancel(_step):
        raise RefusedError("the page has gone")

    with site.running():
        site.pair()
        site.stage.actor = Loop(faces.orl_frames(22, range(1, 9), 6), 20)
        with closing(Fleet(site.laptop.home, ["door"])) as fleet:
            assert "page has gone" in str(fleet.ask(EnrollAtCamera("Bob"), cancel)[0].error)  # so the device confirmed
    assert Store(site.device.open()).read().people == []


def test_a_spy_sees_no_template_and_replaying_all_that_it_saw_changes_nothing(site, clips):
    with site.running():
        site.pair()
        for subject in (5, 22):
            site.laptop(*DOOR, "enroll", f"s{subject}", clips.enroll[subject])
        templates = b"".join(person.templates for person in Store(site.device.open()).read().people)
        site.laptop.run(*DOOR, "enroll", "Alias", clips.visit[5])  # refused now, and would be accepted later
        site.laptop(*DOOR, "door", "allow", "s22")
        site.laptop(*DOOR, "door", "deny", "s22")
        site.laptop(*DOOR, "calibrate")
        site.laptop(*DOOR, "people", "remove", "s5", "--yes")
        seen = list(site.spy.heard)
        everything = b"".join(payload for _, payload in seen)
        assert not any(templates[start : start + 12] in everything for start in range(0, len(templates), 256))
        assert [len(payload) < 400 for topic, payload in retained(site).items() if "/record/" in topic] == [True]
        assert b"\xa2s5" not in (site.laptop.home / "companion.bin").read_bytes()  # as MessagePack writes the name

        def replay():
            files = [site.device.home / name for name in ("gallery.bin", "keys.bin")]
            before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in files]
            for topic, payload in seen + seen[::-1]:
                if "/in/" in topic:
                    site.spy.broker.publish(topic, payload, retain=True)
            until(lambda: site.laptop.run(*DOOR, "people", "list").returncode == 0)
            assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in files] == before

        replay()
        assert any(topic.endswith("/gone") for topic in retained(site))
    with site.running():
        replay()


def test_a_device_that_was_off_catches_up_and_a_removal_outlasts_an_old_gallery(site, clips):
    laptop = site.laptop
    with site.running():
        site.pair()
        site.device("enroll", "Local", clips.enroll[22])
        until(lambda: laptop.json("devices")[0]["people"] == 1)
    old = site.device.gallery_bytes()
    assert "nothing has changed" in laptop.fails(*DOOR, "people", "list")
    for command in (
        ("enroll", "Five", clips.enroll[5]),
        ("people", "rename", "Five", "Cinq"),
        ("enroll", "Alias", clips.visit[5]),
        ("people", "remove", "Local", "-y"),
    ):
        assert "offline, so not done yet" in laptop.fails(*DOOR, *command)
    assert [(row["online"], row["behind"]) for row in laptop.json("devices")] == [(False, 3)]
    with site.running():
        (row,) = until(lambda: [row for row in laptop.json("devices") if not row["behind"]])
    assert site.device.names() == ["Cinq"]
    assert row["refused"][0].startswith("Alias")
    (site.device.home / "gallery.bin").write_bytes(old)
    with site.running():
        until(lambda: site.device.names() == [])


def test_a_stale_roster_does_not_misdirect_a_removal(site, clips):
    with site.running():
        site.pair()
        site.laptop(*DOOR, "enroll", "Five", clips.enroll[5])
        stale = next(item for item in retained(site).items() if item[0].endswith("/roster"))
        site.laptop(*DOOR, "people", "remove", "Five", "--yes")
        site.laptop(*DOOR, "enroll", "Five", clips.enroll[5])
        site.spy.broker.publish(*stale, retain=True)
        until(lambda: site.spy.heard.count(stale) == 2)
        site.laptop(*DOOR, "people", "remove", "Five", "--yes")
    assert site.device.names() == []


def test_a_code_works_once_expires_and_pins_the_brokers_certificate(site, tmp_path, monkeypatch):
    url, other = site.broker.url("companion"), Cli(tmp_path / "other")
    with site.running():
        code = site.device("pairing-code", "--role", "admin").strip()
        assert "whole pairing code" in other.fails("pair", code[:-9] + "AAAAAAAAA", "--broker", url)
        assert "over TLS" in other.fails("pair", code, "--broker", url.replace("mqtts", "mqtt"))
        with Mosquitto(tmp_path / "impostor", users=["companion"]) as impostor:
            assert "certificate differs" in other.fails("pair", code, "--broker", impostor.url("companion"))
        site.laptop("pair", code, "--broker", url.replace("127.0.0.1", "localhost"))  # a name not in the certificate
        assert site.laptop.names(*DOOR) == []
        assert "used or expired" in other.fails("pair", code, "--broker", url)
        code = site.device("pairing-code", "--role", "admin")
        monkeypatch.setattr(records, "INVITATION_S", 0)
        assert "used or expired" in other.fails("pair", code, "--broker", url)


def test_a_workstation_cannot_enroll_and_a_revoked_key_can_do_nothing(site, clips):
    with site.running():
        site.pair(role="workstation")
        assert "--role admin" in site.laptop.fails(*DOOR, "enroll", "Five", clips.enroll[5])
        assert "administrator" in site.laptop.fails(*DOOR, "people", "list")
        with closing(Fleet(site.laptop.home, ["door"])) as fleet:  # past the companion's own courtesy check
            person = "0" * 16
            fleet.links["door"].send(Parcel([(1, Enroll("x", synthetic_samples(0), person=person))], 1, 1), "record")
            until(lambda: "only ask for proof" in str(site.spy.json("/refused")))
        site.pair()
        site.device("keys", "revoke", site.device.json("keys", "list")[0]["key"])
        assert "revoked" in site.laptop.fails(*DOOR, "people", "list")
    assert site.device.names() == []


def test_bad_templates_are_refused_with_a_reason(site):
    good = synthetic_samples(0, 1)
    with site.running():
        site.pair()
        with closing(Fleet(site.laptop.home, ["door"])) as fleet:
            for looks, reason in (
                (FaceSamples("paper", good.templates, good.origins), "profile"),
                (FaceSamples("standard", good.templates[:-1], good.origins), "wrong size"),
                (FaceSamples("standard", bytes(256), good.origins), "unit vectors"),
            ):
                assert reason in str(fleet.change([Enroll("x", looks)])[0][0].error)
    assert site.device.names() == []


def test_a_flood_of_bad_messages_does_not_stop_recognition(site, clips):
    site.device("enroll", "Five", clips.enroll[5])
    with site.running():
        site.pair()
        site.laptop(*DOOR, "status")
    genuine = next(payload for topic, payload in site.spy.heard if topic.endswith("/command"))
    junk = [b"{}", genuine, bytes(64) + genuine[64:]] * 30 + [bytes(MAX_BYTES + 1)]
    with site.device.daemon("--source", clips.visit[5], "--loop") as daemon:
        until(lambda: site.spy.state().get("present"))
        site.spy.broker.publish("knownface/door/in/command", junk[-1])
        until(lambda: "oversized" in daemon.err())
        before = site.device.json("status")["frames"]
        for payload in junk * 100:
            site.spy.broker.publish("knownface/door/in/command", payload)
        until(lambda: site.device.json("status")["frames"] > before + 60)
        until(lambda: site.laptop.run(*DOOR, "status").returncode == 0, 60)
        assert [event["type"] for event in daemon.events()] == ["arrived"]
    assert len(daemon.err().splitlines()) < 200
