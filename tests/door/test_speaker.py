"""Spoken prompts, through the real aplay. ALSA's file device stands in for the sound card."""

import wave
from importlib.resources import files

import pytest

from harness.commands import named, need, until
from harness.scenes import Stage, daemon_on


def recording(kind):
    with wave.open(str(files("knownface.door") / f"sounds/{kind}.wav")) as sound:
        return sound.readframes(sound.getnframes())


@pytest.fixture(autouse=True)
def aplay():
    need("aplay", "alsa-utils")


def test_someone_who_only_listens_passes(cli, turners, tmp_path):
    played, words = tmp_path / "played", {kind: recording(kind) for kind in ("front", "left", "right")}
    cli.configure(f'[prompts]\non_arrival = true\nsound = "file:FILE={played},FORMAT=raw"')
    stage = Stage(speed=2)

    def listen():
        sound = played.read_bytes() if played.exists() else b""
        return next((kind for kind, word in words.items() if sound.startswith(word)), None)

    with daemon_on(cli.open(), stage) as daemon:
        stage.cue, stage.actor = listen, turners.owner
        until(lambda: named(daemon.events, "verified"))
        until(lambda: played.read_bytes().startswith(recording("verified")))


def test_a_dead_loudspeaker_asks_for_no_turn_and_charges_nothing(cli, turners):
    cli.configure('[prompts]\non_arrival = true\nsound = "unplugged"')
    with daemon_on(cli.open(), Stage(turners.owner, speed=8)) as daemon:
        until(lambda: any(event.get("prompt") == "failed" for event in daemon.events))
        until(lambda: any("cannot play sound on unplugged" in fault for fault in daemon.state["faults"]))
        assert [event["prompt"] for event in daemon.events if "prompt" in event] == ["front", "failed"]
        assert daemon.audit.failures == {}
