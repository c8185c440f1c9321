import http.client
import json
import socket
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from harness.commands import until
from harness.pages import NAMES, device_on, pair, web
from knownface.client.fleet import Fleet
from knownface_tools.demo import faces
from knownface_tools.web import drafts, wire
from knownface_tools.web.app import make_app
from knownface_tools.web.targets import OpenTargets

PHOTO = faces.orl_photo(7, 1).read_bytes()


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.fixture
def site(enrolled, scratch):
    enrolled.env = {"TMPDIR": str(scratch)}
    with web(enrolled) as site:
        yield site


def draft_with(site, *files, device=""):
    draft = f"drafts/{site('drafts', device=device)['draft']}"
    for name, content in files:
        site(f"{draft}/file", content, name=name)
    return draft


def test_every_request_to_the_api_needs_the_token():
    app = make_app(OpenTargets(), "secret")
    paths = [rule.rule.replace("<id>", "0") for rule in app.url_map.iter_rules() if "GET" not in rule.methods]
    client = app.test_client()
    assert len(paths) > 10
    for header in ("", "Bearer ", "Bearer secre", "secret", "Bearer sécret"):
        answers = {
            client.post(path, base_url="http://127.0.0.1:81", headers={"Authorization": header}) for path in paths
        }
        assert {answer.status_code for answer in answers} == {401}


def test_other_sites_are_refused_even_with_the_token(site, enrolled):
    removal, before = {"type": "Remove", "who": "Five"}, enrolled.gallery_bytes()
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{site.port + 1}", "http://127.0.0.1"):
        assert site.post("change", removal, Origin=origin).status == 403
    for host in (f"example.test:{site.port}", f"127.0.0.1.example.test:{site.port}", "127.0.0.1"):
        assert site.post("change", removal, Host=host).status == site.request("/", Host=host).status == 403
    assert enrolled.gallery_bytes() == before
    assert site.post("change", removal, Origin=f"http://127.0.0.1:{site.port}").status == 200


def test_the_page_is_confined_and_the_token_is_not_left_about(site):
    page = site.request("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert not [header for header in page.headers if header.startswith(("Set-Cookie", "Access-Control"))]
    assert site.request("/../app.py").status == 404
    process = Path(f"/proc/{site.process.pid}")
    assert site.token.encode() not in page.body + (process / "cmdline").read_bytes()
    listeners = [line.split()[1] for line in (process / "net/tcp").read_text().splitlines() if " 0A " in line]
    assert [place for place in listeners if place.endswith(f":{site.port:04X}")] == [f"0100007F:{site.port:04X}"]


def test_oversized_and_malformed_bodies_are_refused_and_change_nothing(site, enrolled):
    draft, before = draft_with(site), enrolled.gallery_bytes()
    limits = {"change": wire.MAX_JSON_BYTES, f"{draft}/frame": drafts.FRAME_BYTES}
    limits |= dict.fromkeys((f"{draft}/file", "restore", "calibrate"), wire.MAX_FILE_BYTES)
    for path, limit in limits.items():
        assert site.post(path, b"", {"rate": 0.01}, Content_Length=str(limit + 1)).status == 413
    for body in (b"{", b"[]", b'{"type":"Remove","who":"\xff"}', b"[" * 50_000, {"type": "Snapshot"}):
        assert "malformed" in site.refuses("change", body)
    assert "RGBA" in site.refuses(f"{draft}/frame", b"1234")
    assert "start again" in site.refuses("drafts/gone/enroll", {"name": "A"})
    assert "control character" in site.refuses("drafts", {"name": "A\x07"})
    assert "not paired with nowhere" in site.refuses("people", device="nowhere")
    assert "not a backup" in site.refuses("restore", b"text")
    assert "0.01" in site.refuses("calibrate", rate="nan")
    assert "pairing code" in site.refuses("pair", {"code": "x", "broker": "mqtt://127.0.0.1:1"})
    assert enrolled.gallery_bytes() == before


def test_no_upload_stays_on_disk_whatever_it_is_called(site, scratch, clips):
    names = ("../../up.pgm", "a\0b.pgm", "李" * 200 + ".pgm", "C:\\x.pgm", "😀" * 80 + ".pgm")
    broken = [("..", b"x"), ("empty.jpg", b""), ("cut.mp4", clips.enroll[7].read_bytes()[:999])]
    draft = draft_with(site, *((name, PHOTO) for name in names), *broken)
    assert [one["file"] for one in site(f"{draft}/skipped")] == ["file", "empty.jpg", "cut.mp4"]
    assert [path for path in scratch.parent.rglob("*") if path.suffix in (".pgm", ".mp4", ".jpg")] == []
    assert site(f"{draft}/enroll", {"name": NAMES[1]})[0]["reply"]["name"] == NAMES[1]


def test_an_upload_that_breaks_off_leaves_nothing(site, scratch):
    draft = draft_with(site)
    with closing(http.client.HTTPConnection("127.0.0.1", site.port)) as connection:
        headers = {"Authorization": f"Bearer {site.token}", "Content-Length": "9999999"}
        connection.request("POST", f"/api/{draft}/file?name=half.pgm", PHOTO, headers)
        until(lambda: list(scratch.glob("*/half.pgm")))
    until(lambda: not list(scratch.glob("*/half.pgm")))
    assert "no usable face" in site.refuses(f"{draft}/enroll", {"name": "A"})


def test_the_guide_hints_at_light_and_distance(site):
    def hint(frame):
        pixels = cv2.cvtColor(cv2.resize(frame, (drafts.FRAME_WIDTH, drafts.FRAME_HEIGHT)), cv2.COLOR_BGR2RGBA)
        return site(f"{draft_with(site)}/frame", pixels.tobytes())["hint"]

    frame = faces.carphone_frames()[0]
    assert hint(frame) == "Look at the camera"
    assert "add some light" in hint(frame // 8)
    assert hint(cv2.copyMakeBorder(frame, 225, 225, 300, 300, cv2.BORDER_CONSTANT, value=(90, 90, 90))) == "Come closer"


def test_with_no_daemon_its_camera_is_refused_in_words(site):
    line = json.loads(site.post("enroll-at-camera", {"name": "A"}).body.splitlines()[-1])
    assert "start knownfaced" in line["outcomes"][0]["error"]


def test_hanging_up_ends_an_enrollment_at_the_daemons_camera(site, enrolled, clips):
    enrolled.configure("[camera]\non_demand = true\n")
    with enrolled.daemon("--source", clips.visit[7], "--loop"):
        with closing(http.client.HTTPConnection("127.0.0.1", site.port)) as connection:
            connection.request(
                "POST", "/api/enroll-at-camera", '{"name": "A"}', {"Authorization": f"Bearer {site.token}"}
            )
            with connection.getresponse() as response:
                next(line for line in response if b"hint" in line)
        until(lambda: site("ask", {"type": "Status"})[0]["reply"]["camera"] == "idle")
    assert "A" not in enrolled.names()


def test_a_taken_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli.fails("web", "--no-browser", "--port", taken.getsockname()[1])


def test_a_fleet_takes_a_change_and_shows_who_is_behind(cli, mosquitto, clips, tmp_path):
    porch, garage = (device_on(mosquitto, tmp_path, name) for name in ("porch", "garage"))
    with porch.daemon("--source", clips.empty, "--loop"), web(cli) as site:
        pair(cli, porch, mosquitto)
        assert [row["device"] for row in site("devices")] == ["porch"]
        with garage.daemon("--source", clips.empty, "--loop"):
            pair(cli, garage, mosquitto)
        draft = draft_with(site, ("1.pgm", PHOTO), device="all")
        outcomes = site(f"{draft}/enroll", {"name": NAMES[0]}, device="all")
        assert {one["device"]: one["unsure"] for one in outcomes} == {"garage": True, "porch": False}
        assert {row["device"]: row["behind"] for row in site("devices")} == {"garage": 1, "porch": 0}
        assert [one["reply"]["people"][0]["name"] for one in site("people", device="all")] == [NAMES[0]] * 2
        assert b"one camera" in site.post("enroll-at-camera", {"name": "A"}, {"device": "all"}).body
        assert "one camera" in cli.fails("--device", "all", "enroll", "A", "--at-device")
        bad_rule = {"type": "SetDoor", "who": NAMES[0], "rule": {"hours": "soon"}}
        assert "cannot read the hours" in site.refuses("change", bad_rule, device="garage")
        key = site("ask", {"type": "ListKeys"}, device="porch")[0]["reply"]["keys"][0]["key"]
        site("ask", {"type": "RevokeKey", "key": key}, device="porch")
    assert porch.names() == [NAMES[0]]
    assert porch.json("keys", "list") == []


def test_a_fleet_that_stays_open_never_resends_what_a_removal_replaced(cli, mosquitto, clips, tmp_path):
    porch = device_on(mosquitto, tmp_path)
    with porch.daemon("--source", clips.empty, "--loop"):
        pair(cli, porch, mosquitto)
    cli.run("--device", "porch", "enroll", "Guest", faces.orl_photo(7, 1))
    with closing(Fleet(cli.home, ["porch"])) as fleet:
        cli.run("--device", "porch", "people", "remove", "Guest", "--yes")
        (broker,), sent = fleet.brokers.values(), []
        mosquitto.stop()
        broker.subscribe("knownface/porch/in/record/#", lambda _, record: sent.append(record))
        mosquitto.start()
        until(lambda: sent)
        with porch.daemon("--source", clips.empty, "--loop"):
            until(lambda: fleet.links["porch"].roster.versions)
    assert porch.names() == []
