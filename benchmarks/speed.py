"""knownface beside OpenCV 5's face loop, in one run, on one thread each. Needs Mosquitto and the converted models.

python -m benchmarks.speed FOOTAGE
"""

import compileall
import getpass
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from harness.actors import frames_of
from harness.board import fake_board
from harness.commands import BIN, Cli, memory_kib, until
from harness.float_models import as_floats
from harness.mosquitto import Mosquitto
from harness.originals import CACHE, originals
from knownface.base.settings import Settings
from knownface.capture.frame import FPS
from knownface.client.targets import Local
from knownface.commands.accounts import Login
from knownface.commands.enroll import Enroll
from knownface.commands.status import Status
from knownface.tracking.pipeline import Pipeline
from knownface_tools.bench.synthetic import still_room, synthetic_samples
from knownface_tools.bench.timing import Bench, cpu_ms
from knownface_tools.cli.output import print_table
from knownface_tools.login import mapping
from knownface_tools.models.pull import SFACE, YUNET
from knownface_tools.video.replay import Player

Row = tuple[str, float, float]  # the work, our figure, and the one to set it against


def peer_command(script: str, folder: Path) -> list[Path]:
    """Runs a script of this folder with OpenCV 5 and its two models."""
    python = CACHE.parent / "opencv5/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "opencv-python-headless>=5"], check=True)
    models = originals() / YUNET.file, as_floats(originals() / SFACE.file, folder / "sface.onnx")
    return [python, Path(__file__).with_name(script), *models]


def run_peer(clip: Path, folder: Path) -> dict:
    np.save(folder / "room.npy", still_room(10))
    command = [*peer_command("peer_speed.py", folder), clip, folder / "room.npy"]
    return json.loads(subprocess.check_output(command))


def seated_ms(bench: Bench, clip: Path) -> float:
    """Decoding included, as for the peer."""
    player = Player(bench.models, bench.recogniser)
    return cpu_ms(lambda: sum(1 for _ in player.play(clip))) * FPS / len(frames_of(clip))


def in_process(footage: Path, clip: Path, peer: dict) -> Iterator[Row]:
    frames = frames_of(clip)
    bench = Bench(Settings(), frames)
    stages, seated = bench.stages(), seated_ms(bench, clip)
    yield "seated, ms a second; peer on every frame", seated, peer["seated"] * FPS
    yield "seated, ms a second; peer on 5 frames a second", seated, peer["seated_every_4"] * FPS
    speaking = frames_of(footage / "turns/fadg0/sa1.mp4")
    speaking = (speaking + speaking[::-1]) * 2
    yield (
        "someone who sits still and speaks, undecoded, ms a second",
        Bench(Settings(), speaking).scene(speaking),
        peer["face"] * FPS,
    )
    yield "empty room, ms a frame", bench.scene(still_room(20)) / FPS, peer["empty"]
    yield "a frame with a new face, ms", stages["a frame with a new face"], peer["face"]
    yield "recall and thresholds, ms; against one encoding", stages["recall and thresholds"], stages["encode"]
    pipeline, room = Pipeline(bench.models, bench.recogniser), still_room(5.35)
    named = next(n for n, frame in enumerate(room + frames[-40:]) if pipeline.step(frame, n / FPS))
    yield "a newcomer to that room is named, s; against 0.4", (named - len(room)) / FPS, 0.4
    encodings = pipeline.tracks[0].evidence.encodings
    yield (
        "from their first frame to their name, ms",
        encodings * stages["a frame with a new face"],
        encodings * peer["face"],
    )
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")
    haar = cpu_ms(lambda: [cascade.detectMultiScale(frame) for frame in frames_of(clip)]) / len(frames)
    paper = seated_ms(Bench(Settings(profile="paper"), frames[-100:]), clip)
    yield "paper, seated, ms a second; against Haar on every frame", paper, haar * FPS


def compile_sources() -> None:
    """As an installation does. Otherwise each program may spend time and memory on that as it starts."""
    for folder in ("edge", "tools"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)


def wall_ms(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.monotonic()
        work()
        return 1000 * (time.monotonic() - start)

    return statistics.median(once() for _ in range(9))


def command_ms(*command: object, **environment: str) -> float:
    return wall_ms(lambda: subprocess.run(command, env=os.environ | environment, stdout=subprocess.DEVNULL))


def pam_helper_ms(socket: str, folder: Path) -> float:
    """The daemon refuses an unknown person at once, which leaves only the overhead."""
    login = Login(str(folder / "login.toml"))
    login.socket, login.daemon_uid, login.services = socket, os.getuid(), ["login"]
    login.accounts[getpass.getuser()] = "0" * 16
    mapping.save(login)
    pam = {"PAM_TYPE": "auth", "PAM_SERVICE": "login", "PAM_TTY": "tty1", "PAM_USER": getpass.getuser()}
    return command_ms(sys.executable, "-I", "-m", "knownface_tools.login.pam_helper", login.path, **pam)


def whole_programs(footage: Path, clip: Path, folder: Path, peer: dict) -> Iterator[Row]:
    cli = Cli(folder / "home")
    cli("enroll", "seated", footage / "desk/enroll" / clip.stem)
    local = Local(cli.open())
    local.change([Enroll(str(n), synthetic_samples(n), force=True) for n in range(99)])
    imports, socket = command_ms(sys.executable, "-c", "import numpy, cv2"), cli.open().socket
    with Mosquitto(folder / "broker", users=["device"]) as broker:
        cli.configure(broker.section("device"))
        starts = []
        for _ in range(5):
            start = time.monotonic()
            with cli.daemon("--source", clip, "--loop"):
                until(lambda: local.call(Status()).frames)
                starts.append(1000 * (time.monotonic() - start))
        yield "daemon start to first frame, ms; against importing numpy and cv2", statistics.median(starts), imports
        yield "knownface --help, ms; against the same", command_ms(BIN / "knownface", "--help"), imports
        with cli.daemon("--source", clip, "--loop") as daemon:
            yield "PAM helper, ms; against the same", pam_helper_ms(socket, folder), imports
            before = local.call(Status())
            time.sleep(25)
            after = local.call(Status())
            cpu = 1000 * (after.cpu_s - before.cpu_s) / (after.uptime_s - before.uptime_s)
            yield "the whole daemon in real time, seated, ms a second", cpu, peer["seated"] * FPS
            mib = memory_kib("RssAnon:", daemon.pid) / 1024
            yield "the whole daemon's private memory with 100 people and MQTT over TLS, MiB", mib, peer["RssAnon:"]
        cli.configure("[door]\nrelay_pin = 17\n[prompts]\nscreen = true\n" + broker.section("device"))
        with fake_board(folder / "board"), cli.daemon("--source", clip, "--loop") as daemon:
            until(lambda: local.call(Status()).frames > 30)
            keepers = Path(f"/proc/{daemon.pid}/task/{daemon.pid}/children").read_text().split()
            mib = sum(memory_kib("RssAnon:", pid) for pid in (daemon.pid, *keepers)) / 1024
            yield "the same at a door, with the relay's process, MiB", mib, peer["RssAnon:"]


def main(footage: Path) -> None:
    compile_sources()
    clip = next(footage.glob("seated/*.mp4"))
    with tempfile.TemporaryDirectory() as temporary:
        peer = run_peer(clip, Path(temporary))
        rows = [*in_process(footage, clip, peer), *whole_programs(footage, clip, Path(temporary), peer)]
    print(f"peer: OpenCV {peer['opencv']}")
    table = [{"work": work, "ours": f"{a:.3g}", "theirs": f"{b:.3g}", "ratio": f"{b / a:.2f}"} for work, a, b in rows]
    print_table(table, ("work", "ours", "theirs", "ratio"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
