"""How long each feature takes through the command line, MQTT, Python and PAM, on small and large inputs.

python -m benchmarks.interfaces FOOTAGE
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

import knownface
from benchmarks.speed import compile_sources, pam_helper_ms
from harness.actors import frames_of
from harness.commands import BIN, Cli, memory_kib, named, until
from harness.mosquitto import Mosquitto
from knownface.client.fleet import Fleet
from knownface.client.targets import Local
from knownface.commands.enroll import Enroll
from knownface.commands.status import Status
from knownface.vision.models import open_models
from knownface_tools.bench.synthetic import synthetic_samples
from knownface_tools.cli.enroll import looks_from
from knownface_tools.cli.output import print_table
from knownface_tools.demo.faces import write_clip


def timed(cli: Cli, *arguments: object) -> str:
    """Through GNU time, as a child of this process would inherit its peak memory."""
    report = cli.home.parent / "time"
    command = ["/usr/bin/time", "-f", "%e %U %S %M", "-o", report, BIN / "knownface", *map(str, arguments)]
    environment = os.environ | {"KNOWNFACE_HOME": str(cli.home), "KNOWNFACE_PASSPHRASE": "a long passphrase"}
    ran = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if ran.returncode:
        return f"failed: {ran.stderr.strip()[-80:]}"
    wall_s, user_s, system_s, kib = map(float, report.read_text().split())
    return f"{wall_s:.2f} s (CPU {user_s + system_s:.2f}) {kib // 1024:.0f} MiB"


def by_python(cli: Cli, footage: Path) -> Iterator[tuple[str, str]]:
    gallery, frames = knownface.Gallery(cli.home), frames_of(footage / "seated/desk06.mp4")
    for work, run in {
        "enroll a clip, loading the models": lambda: gallery.enroll("Seated", footage / "desk/enroll/desk06"),
        "people": gallery.people,
        "identify a picture, loading the gallery": lambda: gallery.identify(frames[-1]),
        "identify another": lambda: gallery.identify(frames[-2]),
        "follow 25 s": lambda: list(gallery.follow(frames, fps=20)),
        "remove": lambda: gallery.remove("Seated"),
    }.items():
        start = time.monotonic()
        run()
        yield f"Python: {work}", f"{time.monotonic() - start:.3f} s"


def by_gallery(footage: Path, folder: Path, people: int) -> Iterator[tuple[str, str]]:
    cli, laptop, remote = Cli(folder / "device"), Cli(folder / "laptop"), ("--device", "bench")
    clip, visit = footage / "studio/enroll/fjem0", footage / "studio/probe/fjem0/other-day-2.mp4"
    with Mosquitto(folder / "broker", users=["bench"]) as broker:
        cli.configure(f'device_id = "bench"\n[gallery]\ncapacity = {max(people, 100)}\n{broker.section("bench")}')
        cli.open().config.chmod(0o600)  # or doctor objects to the password in it
        Local(cli.open()).change([Enroll(str(n), synthetic_samples(n), force=True) for n in range(people - 1)])
        yield from by_python(cli, footage)
        yield "enroll a clip", timed(cli, "enroll", "Someone", clip)
        yield "identify a visit", timed(cli, "identify", visit)
        yield "people list", timed(cli, "people", "list")
        yield "people show", timed(cli, "people", "show", "Someone")
        yield "people export", timed(cli, "people", "export", "Someone")
        yield "people not", timed(cli, "people", "not", "Someone", footage / "studio/enroll/fadg0")
        yield "door allow", timed(cli, "door", "allow", "Someone", "--hours", "weekdays 8am-6pm")
        yield "door check", timed(cli, "door", "check", "Someone", "--at", "2027-01-05 12:00")
        yield "log", timed(cli, "log", "--csv")
        yield "people rename", timed(cli, "people", "rename", "Someone", "Other")
        yield "calibrate", timed(cli, "calibrate")
        yield "calibrate with strangers", timed(cli, "calibrate", "--strangers", footage / "poses/probe")
        yield "backup", timed(cli, "backup", folder / "backup")
        yield "people remove", timed(cli, "people", "remove", "Other", "--yes")
        yield "restore", timed(cli, "restore", folder / "backup")
        with cli.daemon("--source", visit, "--loop") as daemon:
            until(lambda: Local(cli.open()).call(Status()).frames)
            yield (
                "MQTT: pair",
                timed(laptop, "pair", cli("pairing-code", "--role", "admin"), "--broker", broker.url("bench")),
            )
            with closing(Fleet(laptop.home, ["bench"])) as fleet:
                settings = fleet.settings()
                looks, start = looks_from([clip], open_models(settings), settings), time.monotonic()
                fleet.change([Enroll("Someone", looks)])
                until(lambda: named(daemon.events()))
                yield "MQTT: from templates to a name", f"{time.monotonic() - start:.2f} s"
            yield "status", timed(cli, "status")
            yield "doctor, with its 2 s of watching", timed(cli, "doctor")
            yield "MQTT: aim", timed(laptop, *remote, "aim", "--near", "0.1")
            yield "MQTT: door allow", timed(laptop, *remote, "door", "allow", "Someone")
            yield "MQTT: log", timed(laptop, *remote, "log", "--csv")
            yield "MQTT: devices diff", timed(laptop, "devices", "diff")
            yield "MQTT: people list", timed(laptop, *remote, "people", "list")
            yield "MQTT: backup", timed(laptop, *remote, "backup", folder / "remote-backup")
            yield "MQTT: people remove", timed(laptop, *remote, "people", "remove", "Someone", "--yes")
            yield "PAM: the helper's overhead", f"{pam_helper_ms(cli.open().socket, folder):.0f} ms"
            peak = memory_kib("VmHWM:", daemon.pid)
            yield "the daemon's peak, after all that", f"{peak // 1024} MiB"


def by_footage(footage: Path, folder: Path) -> Iterator[tuple[str, str]]:
    cli = Cli(folder / "home")
    cli("enroll", "--folder", footage / "studio/enroll")
    visits = [frames_of(path) for path in sorted(footage.glob("studio/probe/*/same-day*"))]
    four = [
        np.vstack([np.hstack([visit[n % 20][15:105, 20:140] for visit in pair]) for pair in (visits[:2], visits[2:4])])
        for n in range(400)
    ]
    yield "identify four faces, 20 s", timed(cli, "identify", write_clip(folder / "four.mp4", four))
    large = write_clip(folder / "large.mp4", [cv2.resize(frame[15:105], (1920, 1080)) for frame in visits[0]] * 29, 30)
    yield "identify 1080p, 20 s", timed(cli, "identify", large)
    yield "enroll 1080p, 20 s", timed(cli, "enroll", "fadg0", large)
    long = write_clip(folder / "long.mp4", [visits[n // 200 % 20][n % 20] for n in range(12_000)])
    yield "identify 10 minutes", timed(cli, "identify", long)
    yield (
        "the same, with --annotate and --timeline",
        timed(cli, "identify", long, "--annotate", folder / "out.mp4", "--timeline", folder / "out.csv"),
    )
    (folder / "photos").mkdir()
    grain = np.random.default_rng(0).integers(0, 12, (3024, 4032, 3), np.uint8)
    for n in range(500):
        path = folder / f"photos/{n}.jpg"
        if n < 20:
            cv2.imwrite(str(path), cv2.add(cv2.resize(visits[0][n], (4032, 3024)), grain))
        else:
            path.hardlink_to(folder / f"photos/{n % 20}.jpg")
    yield "enroll 500 photos of 12 megapixels", timed(cli, "enroll", "fadg0", folder / "photos")
    yield "identify them", timed(cli, "identify", folder / "photos")
    yield "identify 395 small photos", timed(cli, "identify", footage.parent / "stills/photos/probe")
    yield (
        "enroll 79 people from three photos each",
        timed(cli, "enroll", "--folder", footage.parent / "stills/photos/enroll"),
    )
    yield "identify the standing clips", timed(cli, "identify", footage.parent / "standing/probe")


def main(footage: Path) -> None:
    compile_sources()
    rows: dict[str, dict[str, str]] = {}
    for people in (1, 100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            for work, cost in by_gallery(footage, Path(folder), people):
                rows.setdefault(work, {"work": work})[str(people)] = cost
    print_table(list(rows.values()), ("work", "1", "100", "1000"))
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            [{"work": work, "cost": cost} for work, cost in by_footage(footage, Path(folder))], ("work", "cost")
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
