"""The daemon as a process, when what it depends on fails."""

import fcntl
import logging
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from harness.commands import BIN, Cli, lines, named, until
from harness.scenes import Stage, daemon_on
from knownface.base.errors import CameraError, KnownfaceError
from knownface.base.messages import Caller
from knownface.client.targets import Local
from knownface.commands.request import Context
from knownface.commands.status import Status
from knownface.commands.table import carry_out
from knownface.ipc.client import is_running


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_full_pipe_is_a_fault_that_stops_neither_the_frames_nor_sigterm(enrolled, clips, stream):
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    command = [BIN / "knownfaced", "--source", clips.visit[5], "--loop", "--broker", "127.0.0.1:1"]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: writing}
    local = Local(enrolled.open())
    with subprocess.Popen(command, env=enrolled.environment(), **streams) as daemon:
        try:
            until(lambda: local.daemon_runs and "nothing reads it" in str(local.call(Status()).faults))
            frames = local.call(Status()).frames
            until(lambda: local.call(Status()).frames > frames)
            daemon.terminate()
            assert daemon.wait(20) == 0
        finally:
            daemon.kill()
            os.close(reading)
            os.close(writing)


def test_a_spell_without_descriptors_shows_as_a_fault_and_the_removal_still_happens(enrolled, mosquitto):
    laptop = Cli(enrolled.home.parent / "laptop")
    with enrolled.daemon("--source", "/dev/video99", "--wait-for-camera", "--broker", mosquitto.url()) as daemon:
        laptop("pair", enrolled("pairing-code", "--role", "admin"), "--broker", mosquitto.url())
        limits = resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        with laptop.background("--device", "test", "people", "remove", "Five", "--yes"):
            until(lambda: "remote changes are held up" in daemon.err())
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, limits)
        until(lambda: enrolled.names() == ["Twenty-two"] and "held up" not in enrolled("status"))


def test_a_worker_that_dies_ends_the_process(enrolled, clips):
    script = (
        "import sys; from knownface.ipc.server import SocketServer; from knownface.daemon.main import main\n"
        "SocketServer._accept = lambda self: 1 / 0; main()"
    )
    command = [sys.executable, "-c", script, "--source", clips.empty, "--loop"]
    environment = enrolled.environment()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "the socket thread failed" in result.stderr.splitlines()[-1]


def test_a_request_that_breaks_is_answered_and_ends_nothing(enrolled):
    with pytest.raises(KnownfaceError, match="failed unexpectedly"):
        carry_out(Status(), Context(Local(enrolled.open()).store, Caller("admin", "a test")))


def test_it_recognises_from_a_read_only_home(enrolled, clips):
    """Root ignores permissions, so under root the daemon runs without the capability that lets it."""
    (enrolled.home / "keys.bin").unlink()
    enrolled.home.chmod(0o500)
    without_override = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*without_override, BIN / "knownfaced", "--source", clips.visit[5]]
    result = subprocess.run(command, env=enrolled.environment(), capture_output=True)
    enrolled.home.chmod(0o700)
    assert (result.returncode, named(lines(result.stdout.decode()))) == (0, ["Five"])
    assert b"cannot make the socket" in result.stderr
    assert not (enrolled.home / "keys.bin").exists()


def test_one_camera_fault_that_follows_another_is_no_recovery(enrolled, caplog):
    caplog.set_level(logging.INFO)
    stage = Stage(speed=1000)
    with daemon_on(enrolled.open(), stage, threaded=False) as daemon:
        for stage.actor in (CameraError("stalled", "hung"), CameraError("missing", "gone"), None):
            daemon.step()
    assert caplog.messages == ["hung", "gone", "recovered from: gone"]


def test_a_command_that_the_loop_never_reached_in_time_never_runs(enrolled, monkeypatch):
    monkeypatch.setattr("knownface.commands.handle._PATIENCE_S", 0.01)
    ran = []
    with daemon_on(enrolled.open(), Stage(speed=1000), threaded=False) as daemon:
        with pytest.raises(KnownfaceError, match="too busy"):
            daemon.handle.send(ran.append)
        daemon.handle.post(lambda _: ran.append(threading.current_thread()))
        daemon.step()
    assert ran == [threading.current_thread()]


def test_watch_outlives_a_daemon_that_is_killed(enrolled, clips):
    with (
        enrolled.daemon("--source", clips.visit[5], "--loop") as first,
        enrolled.background("watch", "--json") as watch,
    ):
        until(lambda: named(watch.events()))
        first.send_signal(signal.SIGKILL)
        until(lambda: named(watch.events(), "left") and not is_running(enrolled.open().socket))
        with enrolled.daemon("--source", clips.visit[22], "--loop"):
            until(lambda: named(watch.events()) == ["Five", "Twenty-two"])


def test_it_starts_without_the_tools(enrolled, clips):
    script = "import sys; sys.modules['knownface_tools'] = sys.modules['click'] = None\n"
    command = [sys.executable, "-c", f"{script}from knownface.daemon.main import main; main()"]
    environment = enrolled.environment()
    output = subprocess.check_output([*command, "--source", clips.visit[5]], env=environment, text=True)
    assert named(lines(output)) == ["Five"]
