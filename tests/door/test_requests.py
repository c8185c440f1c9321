"""What an administrator asks of a running door: to open, and to pause."""

import time
from datetime import datetime

import pytest

from harness.commands import Cli, until
from harness.mosquitto import Listener
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.client.targets import Local
from knownface.commands.backup import Adopt
from knownface.commands.doorway import ClearWait, OpenDoor
from knownface.commands.pause import pause_left_s
from knownface.commands.request import Context
from knownface.commands.table import carry_out
from knownface.gallery.access import MAX_GROUPS
from knownface.gallery.records import Group
from knownface.gallery.store import Store


def test_a_door_opens_on_request_only_where_its_own_settings_say_so(cli, doorway):
    with doorway(threaded=True) as door:
        assert "door.remote_open = true" in cli.fails("door", "open")
        assert (door.board.pulses(door.RELAY), door.decisions()) == (0, [])
    for request in (OpenDoor(), ClearWait("Owner")):
        with pytest.raises(RefusedError, match="only an administrator"):
            carry_out(request, Context(Store(cli.open()), Caller("workstation", "a key")))
    refusals = [(entry["detail"].partition(":")[0], entry["by"] == "a key") for entry in cli.json("log")]
    assert refusals == [("open", False), ("open", True), ("clear", True)]


def test_a_remote_opening_is_logged_and_a_copy_of_it_opens_nothing(cli, doorway, mosquitto, tmp_path):
    laptop = Cli(tmp_path / "laptop")
    with Listener(mosquitto) as listener:
        with doorway(f"remote_open = true\n{mosquitto.section()}", threaded=True) as door:
            laptop("pair", cli("pairing-code", "--role", "admin"), "--broker", mosquitto.url())
            assert laptop("--device", "test", "door", "open") == "test: opened\n"
            door.shuts()
            for topic, payload in [message for message in listener.heard if message[0].endswith("in/command")]:
                listener.broker.publish(topic, payload, retain=True)
            (entry,) = laptop.json("--device", "test", "log", "--outcome", "opened")
            assert (entry["device"], entry["reason"], entry["name"]) == ("test", "remote", None) and entry["by"]
            assert (door.board.pulses(door.RELAY), door.decisions()) == (1, [("opened", None, "remote")])
        listener.heard.clear()
        with doorway(f"remote_open = true\n{mosquitto.section()}", threaded=True) as door:
            assert "replayed or late" in str(until(lambda: listener.json("/refused")))
            assert door.board.pulses(door.RELAY) == 1


def test_a_pause_outlives_a_restart_and_says_when_it_ends(cli, doorway, monkeypatch):
    with doorway(threaded=True):
        cli("pause", "30")
    with doorway(threaded=True) as door:
        until(lambda: door.daemon.camera != "starting")
        status = cli.json("status")
        assert (status["camera"], door.daemon.frames) == ("paused", 0)
        assert 1700 < datetime.fromisoformat(status["paused_until"]).timestamp() - time.time() <= 1800
        for now, left in ((0, 1800), (time.time() + 1801, 0)):
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda now=now: now)
                assert pause_left_s(cli.home) == left
        cli("resume")
    with doorway() as door:
        door.comes(None, 0.2)
        assert door.daemon.camera == "ok"
    assert [entry["what"] for entry in cli.json("log")] == ["pause", "resume"]


def test_a_restore_that_would_pass_the_limit_on_groups_adds_none(cli):
    local = Local(cli.open())
    local.call(Adopt([], None, [Group(f"old {n}") for n in range(MAX_GROUPS - 1)]))
    with pytest.raises(RefusedError, match="too many groups"):
        local.call(Adopt([], None, [Group("one"), Group("two")]))
    assert len(local.store.read().groups) == MAX_GROUPS - 1
