"""What goes over the broker. checks/home_assistant.py tries it on Home Assistant itself."""

import json
import re
import time
from datetime import datetime

import pytest

from harness.commands import until
from harness.mosquitto import Listener
from harness.pages import NAMES

CONFIG = "homeassistant/device/test/config"
DELETED = {"platform": "binary_sensor"}


@pytest.fixture
def heard(enrolled, mosquitto, clips):
    """By a subscriber who came after the daemon had announced itself."""
    with Listener(mosquitto) as first, enrolled.daemon("--source", clips.empty, "--loop", "--broker", mosquitto.url()):
        until(lambda: first.json(CONFIG) and first.state().get("camera") == "ok")
        with Listener(mosquitto) as listener:
            until(lambda: listener.json(CONFIG) and listener.state())
            yield listener


def components(listener):
    return listener.json(CONFIG)[-1]["components"]


def test_discovery_is_retained_with_an_entity_for_each_person(heard):
    names = sorted(component["name"] for component in components(heard).values())
    assert names == [
        *["Camera", "Event", "Five", "Five last seen"],
        *["Present", "Stranger", "Twenty-two", "Twenty-two last seen"],
    ]
    assert {"opened", "denied"} <= set(components(heard)["event"]["event_types"])
    assert len({component["unique_id"] for component in components(heard).values()}) == len(names)


def test_discovery_and_state_are_sent_again_when_home_assistant_starts(heard):
    before = components(heard)
    heard.heard.clear()
    heard.broker.publish("homeassistant/status", b"online")
    until(lambda: heard.json(CONFIG) and heard.state())
    assert components(heard) == before
    assert heard.state()["online"]


def test_a_removed_persons_entity_goes_even_if_home_assistant_was_off(heard, enrolled, mosquitto):
    person = enrolled.json("people", "show", "Five")["person"]
    enrolled("people", "remove", "Five", "--yes")
    until(lambda: components(heard)[person] == DELETED)
    heard.heard.clear()
    heard.broker.publish("homeassistant/status", b"online")
    until(lambda: len(heard.json(CONFIG)) == 5)
    for key, name in ((person, "Removed"), (f"{person}_seen", "Removed last seen")):
        sent = [config["components"][key] for config in heard.json(CONFIG) if key in config["components"]]
        assert [component.get("name") for component in sent] == [None, name, None]
    with Listener(mosquitto) as later:
        retained = json.dumps(until(lambda: later.json(CONFIG)))
    assert "Twenty-two" in retained
    assert "Five" not in retained


def test_a_last_seen_time_is_retained_until_the_person_is_removed(enrolled, mosquitto, clips):
    def retained():
        with Listener(mosquitto) as late:
            late.broker.publish("end", b".")
            until(lambda: ("end", b".") in late.heard)
            return {topic: payload for topic, payload in late.heard if "/seen/" in topic}

    person = enrolled.json("people", "show", "Five")["person"]
    with enrolled.daemon("--source", clips.visit[5], "--loop", "--broker", mosquitto.url()):
        ((topic, seen),) = until(retained).items()
        assert topic == f"knownface/test/seen/{person}"
        assert abs(datetime.fromisoformat(seen.decode()).timestamp() - time.time()) < 60
        enrolled("people", "remove", "Five", "--yes")
        until(lambda: not retained())


def test_a_name_is_only_ever_a_value(heard, enrolled):
    person = enrolled.json("people", "show", "Five")["person"]
    before = components(heard)[person]
    for name in (*NAMES, "{{ 1 + 1 }}' or true"):
        enrolled("people", "rename", person, name)
        until(lambda name=name: components(heard)[person]["name"] == name)
        assert components(heard)[person] == before | {"name": name}
    assert all(re.fullmatch(r"[a-z/]+", topic) for topic, _ in heard.heard)


def test_discovery_can_be_turned_off(cli, mosquitto, clips):
    cli.configure(f"{mosquitto.section()}home_assistant = false\n")
    with Listener(mosquitto) as listener, cli.daemon("--source", clips.empty, "--loop"):
        until(lambda: listener.state().get("camera") == "ok")
    assert listener.json("/config") == []
