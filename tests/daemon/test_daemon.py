import json
import os
import shutil
import signal
import socket
import subprocess

import pytest

from harness.actors import Loop
from harness.commands import lines, named, need, until
from harness.mosquitto import Listener, Mosquitto
from harness.scenes import Stage, daemon_on
from knownface.audit.entries import Entry
from knownface.base.errors import CameraError, RefusedError
from knownface.client.targets import Local
from knownface.commands.status import Status
from knownface.ipc import client
from knownface_tools.demo import faces
from knownface_tools.demo.broker import free_port


def five():
    return Loop(faces.orl_frames(5, [9], 30), 20)


def run_for(daemon, seconds):
    end = daemon.clock() + seconds
    while daemon.clock() < end:
        daemon.step()


def test_without_a_broker_it_prints_events_and_ends_with_the_clip(enrolled, clips):
    events = lines(enrolled("run", "--source", clips.visit[5]))
    assert [(e["type"], e["name"], e["seq"], e["device"]) for e in events] == [
        ("arrived", "Five", 1, "test"),
        ("left", "Five", 2, "test"),
    ]


def test_a_folder_of_photos_is_a_source(enrolled, tmp_path):
    (tmp_path / "photos").mkdir()
    shutil.copy(faces.orl_photo(22, 9), tmp_path / "photos")
    assert named(lines(enrolled("run", "--source", tmp_path / "photos"))) == ["Twenty-two"]


def test_mosquitto_sub_shows_the_arrival(enrolled, clips, mosquitto):
    command = [
        need("mosquitto_sub", "mosquitto-clients"),
        "-h",
        "127.0.0.1",
        "-p",
        str(mosquitto.port),
        "-W",
        "20",
        "-C",
        "1",
    ]
    with (
        enrolled.daemon("--source", clips.visit[5], "--loop", "--broker", mosquitto.url()),
        Listener(mosquitto) as listener,
    ):
        until(lambda: listener.state().get("present"))
        state = json.loads(subprocess.check_output([*command, "-t", "knownface/test/state"]))
    assert (state["online"], state["camera"], state["present"]) == (True, "ok", ["Five"])
    with subprocess.Popen([*command, "-t", "knownface/+/event"], stdout=subprocess.PIPE) as subscriber:
        enrolled("run", "--source", clips.visit[22], "--broker", mosquitto.url())
        event = json.loads(subscriber.stdout.read())  # and so the first run's events were not retained
    assert (event["type"], event["name"]) == ("arrived", "Twenty-two")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_over_tls_the_state_says_nobody_however_the_daemon_ends(enrolled, clips, tmp_path, ending):
    with Mosquitto(tmp_path / "broker", users=["test"]) as broker, Listener(broker, "test") as listener:
        enrolled.configure(f'device_id = "test"\n{broker.section("test")}')
        with enrolled.daemon("--source", clips.visit[5], "--loop") as daemon:
            until(lambda: listener.state().get("present") == ["Five"])
            daemon.send_signal(ending)
            until(lambda: not listener.state()["online"])
        assert listener.state()["present"] == []
        assert "test-pw" not in daemon.err()


@pytest.mark.parametrize(("mistake", "cause"), [("-pw", "user or password"), ("ca_file", "certificate")])
def test_a_wrong_password_or_an_unknown_certificate_is_named(enrolled, clips, tmp_path, mistake, cause):
    with Mosquitto(tmp_path / "broker", users=["test"]) as broker:
        enrolled.configure(broker.section("test").replace(mistake, "-wrong" if mistake == "-pw" else "#"))
        result = enrolled.run("run", "--source", clips.visit[5])
    assert cause in result.stderr
    assert named(lines(result.stdout)) == ["Five"]


def test_a_broker_that_is_down_restarts_or_goes_silent_gets_the_state_but_no_late_events(enrolled, tmp_path):
    broker, stage = Mosquitto(tmp_path / "broker"), Stage(five(), speed=1)
    enrolled.configure(f'device_id = "test"\n{broker.section()}')
    with daemon_on(enrolled.open(), stage) as daemon:
        for _ in range(2):
            until(lambda: daemon.state.get("faults") and daemon.state["present"])
            with broker, Listener(broker) as listener:
                until(lambda: listener.state().get("present") == ["Five"] and not listener.state()["faults"])
                assert listener.json("/event") == []
        with broker:
            until(lambda: not daemon.state["faults"])
            broker.process.send_signal(signal.SIGSTOP)
            stage.actor = None
            until(lambda: daemon.state["faults"] and not daemon.state["present"], 40)
            broker.process.send_signal(signal.SIGCONT)
            until(lambda: not daemon.state["faults"], 40)


def test_a_stream_that_drops_comes_back(enrolled, clips):
    """OpenCV reads every kind of stream through FFmpeg; MPEG-TS over TCP needs no server but FFmpeg itself."""
    url = f"tcp://127.0.0.1:{free_port()}"
    camera = [
        need("ffmpeg"),
        *["-v", "quiet", "-re", "-stream_loop", "-1", "-i"],
        clips.visit[5],
        *["-q", "2", "-g", "5", "-f", "mpegts"],
    ]
    with enrolled.daemon("--source", url, "--wait-for-camera") as daemon:
        for visits in (1, 2):
            until(lambda: enrolled.json("status")["camera"] in ("missing", "stalled"))
            with subprocess.Popen([*camera, f"{url}?listen=1"], stdin=subprocess.DEVNULL) as server:
                try:
                    until(lambda visits=visits: len(named(daemon.events())) == visits, 40)
                finally:
                    server.kill()
            until(lambda visits=visits: len(named(daemon.events(), "left")) == visits)
    assert "recovered" in daemon.err()


def test_a_streams_password_stays_out_of_errors(enrolled):
    line = enrolled.fails("run", "--source", f"rtsp://admin:hunter2@127.0.0.1:{free_port()}/live?key=hunter2")
    assert "cannot open the stream at 127.0.0.1" in line
    assert "hunter2" not in line


def test_changes_to_the_gallery_are_live_within_a_second(enrolled, clips):
    with daemon_on(enrolled.open(), Stage(five(), speed=50), threaded=False) as daemon:
        run_for(daemon, 1)
        written = {path: path.stat().st_mtime_ns for path in enrolled.home.iterdir()}
        run_for(daemon, 5)
        assert written == {path: path.stat().st_mtime_ns for path in enrolled.home.iterdir()}
        for command, present in (
            (("people", "rename", "Five", "Cinq"), ["Cinq"]),
            (("people", "remove", "Cinq", "--yes"), []),
            (("enroll", "Again", clips.enroll[5]), ["Again"]),
        ):
            enrolled(*command)
            run_for(daemon, 1)
            assert daemon.state["present"] == present


def test_a_gallery_damaged_under_a_running_daemon_names_nobody_until_it_is_back(enrolled):
    whole = enrolled.gallery_bytes()
    with daemon_on(enrolled.open(), Stage(five(), speed=50), threaded=False) as daemon:
        for data, present, faults in ((whole, ["Five"], 0), (whole[:99], [], 1), (whole, ["Five"], 0)):
            (enrolled.home / "gallery.bin").write_bytes(data)
            run_for(daemon, 1)
            assert (daemon.state["present"], len(daemon.state["faults"])) == (present, faults)


def test_a_camera_fault_shows_in_the_state_and_ends_presence(enrolled):
    stage = Stage(five(), speed=50)
    with daemon_on(enrolled.open(), stage, threaded=False) as daemon:
        for stage.actor, camera, present in (
            (five(), "ok", 1),
            (CameraError("busy", "in use"), "busy", 0),
            (five(), "ok", 1),
        ):
            run_for(daemon, 2)
            assert (daemon.state["camera"], len(daemon.state["present"])) == (camera, present)


def test_a_jump_of_the_wall_clock_changes_nothing(enrolled, monkeypatch):
    with daemon_on(enrolled.open(), Stage(five(), speed=50), threaded=False) as daemon:
        for now in (2e9, 0.0, 4e9):
            monkeypatch.setattr("time.time", lambda now=now: now)
            run_for(daemon, 2)
    assert [event["type"] for event in daemon.events] == ["arrived"]


def test_an_unwritable_disk_is_a_fault_that_heals_and_loses_no_entry(enrolled):
    with daemon_on(enrolled.open(), Stage(five())) as daemon:
        (enrolled.home / "audit.db").unlink()
        (enrolled.home / "audit.db").mkdir()
        daemon.audit.record(Entry("denied", None, "a test"))
        until(lambda: daemon.state.get("faults") and daemon.state["present"])
        (enrolled.home / "audit.db").rmdir()
        until(lambda: not daemon.state["faults"])
    assert [entry["detail"] for entry in enrolled.json("log")] == ["a test"]


def test_pause_lets_go_of_the_camera(enrolled):
    stage = Stage(five())
    with daemon_on(enrolled.open(), stage):
        enrolled("pause", "5")
        until(lambda: not stage.open and enrolled.json("status")["camera"] == "paused")
        enrolled("resume")
        assert until(lambda: stage.open)


def test_systemd_hears_ready_and_a_watchdog_that_only_a_healthy_loop_feeds(enrolled, clips, tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0knownface-test-{os.getpid()}")
        systemd.settimeout(20)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@knownface-test-{os.getpid()}")
        with enrolled.daemon("--source", clips.empty, "--loop"):
            assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        until(lambda: systemd.recv(99) == b"STOPPING=1")
        stage = Stage(CameraError("stalled", "hung"), speed=50)
        stage.stuck_s = lambda: 31.0
        with daemon_on(enrolled.open(), stage, threaded=False) as daemon:
            run_for(daemon, 2)
        systemd.setblocking(False)
        with pytest.raises(BlockingIOError):
            systemd.recv(99)


def test_one_daemon_a_home_even_in_a_deep_folder(enrolled, clips, tmp_path):
    enrolled.home = shutil.copytree(enrolled.home, tmp_path / ("deep" * 40) / "home")
    with enrolled.daemon("--source", clips.empty, "--loop"):
        assert "already running" in enrolled.fails("run", "--source", clips.empty)
        with pytest.raises(RefusedError, match="Expected"):
            client.call(enrolled.open().socket, {"type": "Pause", "seconds": -1}, print, 10)
        assert Local(enrolled.open()).call(Status()).people == 2
    assert "start knownfaced" in enrolled.fails("status")


def test_doctor_says_what_is_well_and_how_to_fix_the_rest(enrolled, clips, tmp_path):
    with enrolled.daemon("--source", clips.visit[5], "--loop"):
        report = enrolled("doctor", "--snapshot", tmp_path / "view.png")
    assert "pixels between the eyes" in report
    assert (tmp_path / "view.png").read_bytes().startswith(b"\x89PNG")
    enrolled.configure(f'[camera]\nsource = "99"\n[mqtt]\nbroker = "127.0.0.1:{free_port()}"')
    enrolled.home.chmod(0o777)
    result = enrolled.run("doctor")
    failed = [line for line in result.stdout.splitlines() if line.startswith("failed")]
    assert [line.split()[1] for line in failed] == ["camera", "permissions", "broker"]
    assert result.returncode == 1
    assert all("; " in line for line in failed)
