"""Hours of video through the real daemon, as fast as it goes, with camera faults, broker restarts and enrollments."""

import math
import os
import random
import threading
from collections import Counter
from pathlib import Path

from harness.actors import Loop, frames_of
from harness.board import fake_board
from harness.commands import Cli, memory_kib, until
from harness.mosquitto import Mosquitto
from harness.scenes import Stage, daemon_on
from knownface.base.errors import CameraError
from knownface.capture.frame import FPS
from knownface.client.targets import Local
from knownface.commands.access import SetDoor
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove
from knownface.door.rules import Rule
from knownface_tools.bench.synthetic import still_room, synthetic_samples


def resources(home: Path) -> dict[str, int]:
    sizes = {path: path.stat().st_size for path in home.iterdir()}
    log = sum(size for path, size in sizes.items() if path.name.startswith("audit.db"))
    return {
        "private_kib": memory_kib("RssAnon:"),
        "threads": sum(not isinstance(thread, threading.Timer) for thread in threading.enumerate()),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "log_kib": log // 1024,
        "other_files_kib": (sum(sizes.values()) - log) // 1024,
    }


def soak(footage: Path, folder: Path, hours: int, hour_s: float = 3600, sets: str = "*") -> list[dict[str, int]]:
    """A row for each hour."""
    cli, chance, counts, rows = Cli(folder / "home"), random.Random(0), Counter[str](), []
    visits, room = sorted(footage.glob(f"{sets}/probe/*/*")), Loop(still_room(2), FPS)
    with Mosquitto(folder / "broker") as broker, fake_board(folder / "board"):
        door = "[door]\nrelay_pin = 17\n[prompts]\nleft_pin = 5\nright_pin = 6"
        cli.configure(f"[gallery]\ncapacity = 150\n{door}\n{broker.section()}")
        for people in footage.glob(f"{sets}/enroll"):
            cli("enroll", "--folder", people)
        local, stage = Local(cli.open()), Stage(speed=math.inf)
        local.change([SetDoor(name, Rule()) for name in cli.names()[::10]])
        with daemon_on(local.store.home, stage, threaded=False) as daemon:

            def show(actor: object, seconds: float, who: str | None = None) -> None:
                stage.actor, end = actor, stage.t + seconds
                while stage.t < end:
                    daemon.step()
                for event in daemon.events:
                    if event["type"] in ("arrived", "verified"):
                        counts["named" if event["name"] == who else "wrong"] += 1
                daemon.events.clear()

            for hour in range(1, hours + 1):
                broker.stop()
                local.change([Enroll("Passing", synthetic_samples(hour))])
                show(CameraError("missing", "unplugged"), 20)
                broker.start()
                while stage.t < hour * hour_s:
                    visit = chance.choice(visits)
                    show(Loop(frames_of(visit), FPS), chance.uniform(2, 8), visit.parent.name)
                    counts["visits"] += 1
                    if chance.random() < 0.8:  # otherwise the next face takes this one's place at once
                        show(room if chance.random() < 0.97 else CameraError("stalled", "hung"), chance.uniform(2, 35))
                local.change([Remove("Passing")])
                until(lambda: show(room, 1) or not daemon.state["faults"])
                rows.append({"hour": hour, "wrong": 0, **counts, **resources(cli.home)})
    return rows


def check(rows: list[dict[str, int]]) -> None:
    settled, last = rows[len(rows) // 2 - 1], rows[-1]
    assert last["wrong"] == 0
    assert last["named"] > last["visits"] / 2
    assert last["private_kib"] < settled["private_kib"] + 8192
    assert last["threads"] <= settled["threads"]
    assert last["descriptors"] <= settled["descriptors"] + 2  # the journal may be in the middle of a write
    assert last["other_files_kib"] < settled["other_files_kib"] + 50
    # The log takes an entry or so a visit, and would need years of them to reach its limit.
    assert last["log_kib"] < settled["log_kib"] + 50 + 0.1 * (last["visits"] - settled["visits"])
