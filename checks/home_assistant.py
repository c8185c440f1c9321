"""Run Home Assistant's own integrations against Mosquitto and a real daemon. See docs/home-assistant.md."""

import asyncio
import logging
import logging.handlers
import os
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from pathlib import Path
from types import MappingProxyType

from homeassistant import bootstrap, config_entries, const, core, loader
from homeassistant.helpers import entity_registry
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / "bin"
VISITOR = "{{ 1 + 1 }} <b>O'Neil</b>"
NAMES = {5: VISITOR, 22: "Zoë/#+", 30: "李雷"}
MAKE_CLIPS = """
from pathlib import Path
from harness.board import Board
from knownface_tools.demo.faces import empty_frames, orl_frames, write_clip
for n in (5, 22, 30):
    write_clip(Path(f"{n}.mp4"), orl_frames(n, range(1, 9), 3))
gap = empty_frames(2)
write_clip(Path("visits.mp4"), gap + orl_frames(5, (9, 10), 20) + gap + orl_frames(7, (9, 10), 30))
write_clip(Path("empty.mp4"), gap)
Board(Path("board"))
"""


async def knownface(*arguments: str) -> None:
    await asyncio.to_thread(subprocess.run, [BIN / "knownface", *arguments], check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running(*command: str | Path) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


async def expect(what: str, holds: Callable[[], object]) -> None:
    for _ in range(600):
        if holds():
            print(f"ok: {what}")
            return
        await asyncio.sleep(0.05)
    raise SystemExit(f"failed: {what}")


@asynccontextmanager
async def home_assistant(port: int) -> AsyncIterator[core.HomeAssistant]:
    hass = core.HomeAssistant(os.getcwd())
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.config.components.update({"http", "file_upload", "websocket_api"})  # no web server is wanted
    example = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/home-assistant.md").read_text(), re.DOTALL)[0]
    try:
        for domain in ("homeassistant", "persistent_notification", "mqtt", "automation"):
            assert await async_setup_component(hass, domain, {"automation": [parse_yaml(example)]}), domain
        if not hass.config_entries.async_entries("mqtt"):
            await hass.config_entries.async_add(broker_entry(port))
        await hass.async_start()
        yield hass
    finally:
        await hass.async_stop(force=True)


def broker_entry(port: int) -> config_entries.ConfigEntry:
    return config_entries.ConfigEntry(
        domain="mqtt",
        title="broker",
        data={"broker": "127.0.0.1", "port": port},
        options={},
        source="user",
        version=1,
        minor_version=2,
        unique_id=None,
        discovery_keys=MappingProxyType({}),
        subentries_data=None,
    )


def registered(hass: core.HomeAssistant) -> dict[str | None, str]:
    """Entity ids by name."""
    return {entry.original_name: entry.entity_id for entry in entity_registry.async_get(hass).entities.values()}


async def check_visits(hass: core.HomeAssistant) -> None:
    said: list[str] = []
    hass.bus.async_listen(const.EVENT_CALL_SERVICE, lambda call: said.append(call.data["service_data"]["message"]))
    state, events = hass.states.is_state, []
    async_track_state_change_event(
        hass, "event.porch_event", core.callback(lambda change: events.append(change.data["new_state"].attributes))
    )
    with running(BIN / "knownfaced", "--source", "visits.mp4", "--loop"):
        await expect("each person has an entity, named as written", lambda: {*NAMES.values()} <= {*registered(hass)})
        await expect("the camera is ok", lambda: state("sensor.porch_camera", "ok"))
        await expect("the stranger sensor comes on", lambda: state("binary_sensor.porch_stranger", "on"))
        await expect("a stranger is nobody", lambda: state("sensor.porch_present", "nobody"))
        await expect("the visitor is present, by name", lambda: state("sensor.porch_present", VISITOR))
        await expect("their sensor is on", lambda: state(registered(hass)[VISITOR], "on"))
        await expect("another person's is off", lambda: state(registered(hass)["李雷"], "off"))
        seen = {name: hass.states.get(registered(hass)[f"{name} last seen"]) for name in (VISITOR, "李雷")}
        await expect("they have a last-seen time", lambda: datetime.fromisoformat(seen[VISITOR].state).tzinfo)
        await expect("one who never came has none", lambda: seen["李雷"].state == "unknown")
        await expect("the automation names them", lambda: set(said) == {f"{VISITOR} is at the porch"})
        denials = {("denied", "stranger"), ("denied", "no_rule")}
        await expect(
            "denials have reasons", lambda: denials <= {(e.get("event_type"), e.get("reason")) for e in events}
        )
    await expect("a stopped daemon is unavailable", lambda: state("event.porch_event", "unavailable"))


async def check_changes(hass: core.HomeAssistant) -> None:
    before = registered(hass)
    await expect("it is back with the daemon", lambda: hass.states.is_state("sensor.porch_present", "nobody"))
    seen = hass.states.get(before[f"{VISITOR} last seen"])
    await expect("a last-seen time outlives both restarts", lambda: datetime.fromisoformat(seen.state))
    await knownface("door", "open")
    await expect(
        "an opening is an event", lambda: hass.states.get("event.porch_event").attributes.get("reason") == "remote"
    )
    await knownface("people", "rename", "李雷", "Renamed")
    await expect("a renamed person keeps their entity", lambda: registered(hass).get("Renamed") == before["李雷"])
    await knownface("people", "remove", "Renamed", "--yes")
    await expect("a removed person's entity goes", lambda: before["李雷"] not in registered(hass).values())
    await expect("and its state", lambda: hass.states.get(before["李雷"]) is None)


async def check(port: int) -> None:
    subprocess.run([BIN / "python", "-c", MAKE_CLIPS], check=True)
    Path("configuration.yaml").touch()
    Path("home").mkdir()
    door = "[door]\nrelay_pin = 17\nremote_open = true\n[prompts]\nscreen = true\n"
    Path("home/config.toml").write_text(f'device_id = "porch"\n[mqtt]\nbroker = "mqtt://127.0.0.1:{port}"\n{door}')
    for subject, name in NAMES.items():
        await knownface("enroll", name, f"{subject}.mp4")
    async with home_assistant(port) as hass:
        await check_visits(hass)
    with running(BIN / "knownfaced", "--source", "empty.mp4", "--loop"):
        async with home_assistant(port) as hass:
            await check_changes(hass)
            absent = registered(hass)["Zoë/#+"]
        await knownface("people", "remove", "Zoë/#+", "--yes")
        await asyncio.sleep(2)
        async with home_assistant(port) as hass:
            await expect("state is right after a restart", lambda: hass.states.is_state("sensor.porch_camera", "ok"))
            await expect("one removed while it was off goes too", lambda: absent not in registered(hass).values())
            await asyncio.sleep(1)
            others = {"Event", "Present", "Camera", "Stranger", VISITOR, f"{VISITOR} last seen"}
            await expect("the others stay, and no more", lambda: {*registered(hass)} - {"Say who arrived"} == others)


def main() -> None:
    complaints = logging.handlers.BufferingHandler(10_000)
    logging.basicConfig(level=logging.WARNING)
    for reader in ("components", "helpers.template"):  # those that read our payloads and the automation
        logging.getLogger(f"homeassistant.{reader}").addHandler(complaints)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mosquitto = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin") or "mosquitto"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["KNOWNFACE_HOME"] = f"{folder}/home"
        os.environ |= {"FAKE_GPIO": f"{folder}/board", "PYTHONPATH": f"{ROOT}/harness/fake_gpio:{ROOT}"}
        with running(mosquitto, "-p", str(port)):  # with no configuration, it listens on loopback only
            asyncio.run(check(port))
    if complaints.buffer:
        raise SystemExit("failed: Home Assistant logged the warnings above")
    print(f"passed with Home Assistant {const.__version__}")


if __name__ == "__main__":
    main()
