"""A club's administration through the installed commands, over TLS, on two doors whose logs are full.

Import a sheet while one door is off, end a membership, replace a door, and export last Tuesday's openings.

    python -m benchmarks.club FOOTAGE [--people 80]
"""

import argparse
import csv
import os
import resource
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from datetime import date, datetime, timedelta
from pathlib import Path

from harness.commands import BIN, Cli, until
from harness.mosquitto import Mosquitto
from knownface.audit.database import AuditLog
from knownface.audit.entries import KEPT, Entry
from knownface.base.home import Home
from knownface.gallery.store import Store
from knownface_tools.cli.output import print_table
from knownface_tools.demo.faces import empty_frames, write_clip

_ACL = Path(__file__).parents[1] / "firmware_config/mosquitto/acl"
_EVERY_S = 300  # so that a full shelf is about a year
_ALL = ("--device", "all")


class Club:
    def __init__(self, folder: Path, broker: Mosquitto, stack: ExitStack) -> None:
        self.folder, self.broker, self.laptop = folder, broker, Cli(folder / "laptop")
        self.rows: list[dict[str, object]] = []
        self._room = write_clip(folder / "room.mp4", empty_frames(1))
        self._running = {door: stack.enter_context(ExitStack()) for door in ("front", "back")}
        self._pids: dict[str, int] = {}
        self._marked: dict[str, float] = {}
        self._full_log = _fill_log(folder)

    def install(self, door: str) -> None:
        shutil.rmtree(self.folder / door, ignore_errors=True)
        cli = Cli(self.folder / door)
        settings = "[gallery]\ncapacity = 1000\n[door]\ntrust_clock = true\n"
        cli.configure(f'device_id = "{door}"\n{settings}{self.broker.section(door)}')
        shutil.copy(self._full_log, cli.home)
        self.start(door)
        code = cli("pairing-code", "--role", "admin")
        self.command(f"Pair {door}", "pair", code, "--broker", self.broker.url("companion"))

    def start(self, door: str) -> None:
        daemon = Cli(self.folder / door).daemon("--source", self._room, "--loop")
        self._pids[door] = self._running[door].enter_context(daemon).pid

    def stop(self, door: str) -> None:
        self._running[door].close()
        del self._pids[door]

    def allowed(self, door: str) -> dict[str, str]:
        people = Store(Home.open(self.folder / door)).read().people
        return {person.id: f"{person.name} {person.door.describe()}" for person in people if person.door}

    def mark(self, step: str | None = None, running: int | None = None) -> None:
        """Note what was spent since the last mark. `running` is a command that has not ended."""
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        laptop_s = usage.ru_utime + usage.ru_stime + (_cpu_s(running) if running else 0)
        now = {"wall_s": time.monotonic(), "laptop_cpu_s": laptop_s}
        now |= {f"{door}_cpu_s": _cpu_s(pid) for door, pid in self._pids.items()}
        if step:
            spent = {key: value - self._marked[key] for key, value in now.items()}
            self.rows.append({"step": step, "load": os.getloadavg()[0]} | spent)
        self._marked = now

    def command(self, step: str, *arguments: object, status: int = 0) -> str:
        self.mark()
        result = self.laptop.run(*arguments)
        self.mark(step)
        assert result.returncode == status, result.stderr
        return str(result.stdout)


def _cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _fill_log(folder: Path) -> Path:
    log, now = AuditLog(folder), int(time.time())
    kinds = [("opened", "0" * 16, "challenge"), ("allow", "0" * 16, "any time"), ("denied", "0" * 16), ("denied",)]
    log.write([Entry(*kind, time=now - n * _EVERY_S, clock_set=True) for n in range(KEPT, 0, -1) for kind in kinds])
    return log.path


def _write_sheet(folder: Path, faces: Path, people: int) -> Path:
    """Its last row has no photo. That error is printed as the encoding ends, and so marks the moment."""
    (folder / "photos").mkdir()
    lines = ["name,group,until,hours"]
    for n, photo in enumerate(sorted(faces.glob("*.jpg"))[:people]):
        shutil.copy(photo, folder / f"photos/Member {n}.jpg")
        lines.append(f"Member {n},{('Members', 'Juniors')[n % 2]},{date.today().year + 1}-12-31,weekdays 8am-6pm")
    (sheet := folder / "club.csv").write_text("\n".join([*lines, "No Photo,,,"]))
    return sheet


def _import(club: Club, sheet: Path) -> None:
    arguments = [*_ALL, "people", "import", sheet, "--photos", club.folder / "photos", "--allow"]
    club.mark()
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "env": club.laptop.environment()}
    with subprocess.Popen([BIN / "knownface", *arguments], text=True, **options) as process:
        for line in process.stderr:
            if "'No Photo'" in line:
                club.mark("Import, one door off: start and encode", process.pid)
    club.mark("Import, one door off: the rest")
    until(lambda: not club.laptop.json("--device", "front", "devices")[0]["behind"], 120)
    # A few of the photos are unusable, or show one person twice.
    enrolled = {"name", *(row.partition(" Mon")[0] for row in club.allowed("front").values())}
    sheet.write_text("\n".join(line for line in sheet.read_text().splitlines() if line.split(",")[0] in enrolled))
    again = club.command("Import again", *arguments, status=1)  # the first still waits for the door that is off
    assert again.startswith("0 changed"), again


def run(folder: Path, faces: Path, people: int) -> None:
    users = ["front", "back", "companion"]
    with Mosquitto(folder / "broker", users, _ACL.read_text()) as broker, ExitStack() as stack:
        club = Club(folder, broker, stack)
        for door in ("front", "back"):
            club.install(door)
        club.stop("back")
        _import(club, _write_sheet(folder, faces, people))
        roster = club.allowed("front")
        club.start("back")
        club.mark()
        until(lambda: time.sleep(0.1) or club.allowed("back") == roster, 120)
        club.mark("The door that was off catches up")
        leaver = next(iter(roster))
        club.command("End one membership", *_ALL, "door", "allow", leaver, "--until", "yesterday")
        assert club.command("Check it", *_ALL, "door", "check", leaver, status=1).count("access has ended") == 2
        club.stop("back")
        club.install("back")
        club.command("Fill the replaced door", "devices", "align", "--from", "front", "--yes")
        assert club.allowed("back") == club.allowed("front") != roster
        day = ("--since", "last tuesday", "--until", "last tuesday", "--outcome", "opened", "--csv")
        rows = list(csv.DictReader(club.command("Export last Tuesday's openings", *_ALL, "log", *day).splitlines()))
        assert {datetime.fromisoformat(row["time"]).weekday() for row in rows} == {1}
        assert len(rows) == 2 * timedelta(1).total_seconds() / _EVERY_S
        year = club.command("Export a year's openings", "--device", "front", "log", "--outcome", "opened", "--csv")
        assert year.count("\n") == KEPT + 1
    print(f"{len(roster)} of {people} people enrolled; a log of {(folder / 'audit.db').stat().st_size >> 20} MiB")
    print_table(club.rows, ("step", "wall_s", "laptop_cpu_s", "front_cpu_s", "back_cpu_s", "load"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="stills/ lies beside it")
    parser.add_argument("--people", type=int, default=80)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        run(Path(temporary), options.footage.absolute().parent / "stills/population/adults", options.people)
