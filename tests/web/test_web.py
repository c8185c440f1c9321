import http.client
import json
import re
import socket
import tempfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import until
from harness.pages import NAMES, device_on, pair, people_of, running, served, web
from knownface.client.targets import Local
from knownface.commands.log import ReadLog
from knownface.door.rules import RuleChange
from knownface_tools.demo import faces
from knownface_tools.web import drafts, hours, wire
from knownface_tools.web.app import make_app
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wording import for_the_page

PHOTO = faces.orl_photo(7, 1).read_bytes()


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.fixture
def site(enrolled, scratch, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with served(enrolled) as site:
        yield site


def draft_with(site, *files, device=""):
    draft = f"drafts/{site('drafts', device=device)['draft']}"
    for name, content in files:
        site(f"{draft}/file", content, path=name)
    return draft


def test_every_request_to_the_api_needs_the_token():
    app = make_app(OpenTargets(), "secret")
    paths = [re.sub("<.*>", "0", rule.rule) for rule in app.url_map.iter_rules() if "GET" not in rule.methods]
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


def test_the_page_is_confined_and_the_token_is_not_left_about(cli):
    with web(cli) as site:
        page, outside = site.request("/"), site.request("/../app.py")
        command, sockets = (Path(f"/proc/{site.process.pid}/{name}").read_text() for name in ("cmdline", "net/tcp"))
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert not [header for header in page.headers if header.startswith(("Set-Cookie", "Access-Control"))]
    assert outside.status == 404
    assert site.token.encode() not in page.body + command.encode()
    listeners = [line.split()[1] for line in sockets.splitlines() if " 0A " in line]
    assert [place for place in listeners if place.endswith(f":{site.port:04X}")] == [f"0100007F:{site.port:04X}"]


def test_oversized_and_malformed_bodies_are_refused_and_change_nothing(site, enrolled):
    draft, before = draft_with(site), enrolled.gallery_bytes()
    limits = {"change": wire.MAX_JSON_BYTES, "batches": wire.MAX_LIST_BYTES, f"{draft}/frame": drafts.FRAME_BYTES}
    limits |= dict.fromkeys((f"{draft}/file", "backups", "calibrate"), wire.MAX_FILE_BYTES)
    for path, limit in limits.items():
        assert site.post(path, b"", {"rate": 0.01}, Content_Length=str(limit + 1)).status == 413
    for body in (b"{", b"[]", b'{"type":"Remove","who":"\xff"}', b"[" * 50_000, {"type": "Snapshot"}):
        assert "malformed" in site.refuses("change", body)
    assert "RGBA" in site.refuses(f"{draft}/frame", b"1234")
    assert "start again" in site.refuses("drafts/gone/enroll", {"name": "A"})
    assert "control character" in site.refuses("drafts", {"name": "A\x07"})
    assert "not paired with nowhere" in site.refuses("roster", device="nowhere")
    assert "not a backup" in site.refuses("backups", b"text")
    assert "0.01" in site.refuses("calibrate", rate="nan")
    assert "pairing code" in site.refuses("pair", {"code": "x", "broker": "mqtt://127.0.0.1:1"})
    assert enrolled.gallery_bytes() == before


def test_no_upload_stays_on_disk_whatever_it_is_called(site, scratch, clips):
    names = ("../../up.pgm", "a\0b.pgm", "李" * 200 + ".pgm", "C:\\x.pgm", "😀" * 80 + ".pgm")
    broken = [("..", b"x"), ("empty.jpg", b""), ("cut.mp4", clips.enroll[7].read_bytes()[:999])]
    draft = draft_with(site, *((name, PHOTO) for name in names), *broken)
    assert [one["file"] for one in site(f"{draft}/remarks")["skipped"]] == ["..", "empty.jpg", "cut.mp4"]
    assert [path for path in scratch.parent.rglob("*") if path.suffix in (".pgm", ".mp4", ".jpg")] == []
    assert site(f"{draft}/enroll", {"name": NAMES[1]})[0]["reply"]["name"] == NAMES[1]


def test_an_upload_that_breaks_off_leaves_nothing(site, scratch):
    draft = draft_with(site)
    with closing(http.client.HTTPConnection("127.0.0.1", site.port)) as connection:
        headers = {"Authorization": f"Bearer {site.token}", "Content-Length": "9999999"}
        connection.request("POST", f"/api/{draft}/file?path=half.pgm", PHOTO, headers)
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


def test_hanging_up_ends_an_enrollment_at_the_daemons_camera(site, enrolled):
    enrolled.configure("[camera]\non_demand = true\n")
    with running(enrolled, 7):
        with closing(http.client.HTTPConnection("127.0.0.1", site.port)) as connection:
            connection.request(
                "POST", "/api/enroll-at-camera", '{"name": "A"}', {"Authorization": f"Bearer {site.token}"}
            )
            with connection.getresponse() as response:
                next(line for line in response if b"hint" in line)
        until(lambda: site("ask", {"type": "Status"})[0]["reply"]["camera"] == "idle")
    assert "A" not in people_of(enrolled)


def test_a_look_at_the_daemons_camera_does_not_bring_back_someone_who_was_removed(site, enrolled):
    form = {"name": "Five", "person": people_of(enrolled)["Five"].id}
    site("change", {"type": "Remove", "who": "Five"})
    with running(enrolled, 5) as stage:
        stage.speed = 8
        last = json.loads(site.post("enroll-at-camera", form).body.splitlines()[-1])
    assert "removed" in last["outcomes"][0]["error"]
    assert "Five" not in people_of(enrolled)


def test_a_taken_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli.fails("web", "--no-browser", "--port", taken.getsockname()[1])


def test_a_fleet_that_stays_open_never_resends_what_a_removal_replaced(cli, mosquitto, tmp_path):
    porch = device_on(mosquitto, tmp_path)
    with running(porch):
        pair(cli, porch, mosquitto)
    with served(cli) as site:
        site(f"{draft_with(site, ('1.pgm', PHOTO), device='porch')}/enroll", {"name": "Guest"}, device="porch")
        cli.run("--device", "porch", "people", "remove", "Guest", "--yes")
        mosquitto.stop()
        mosquitto.start()
        with running(porch):
            until(lambda: not site("pulse", device="porch")["devices"][0]["waiting"], 60)
    assert not [entry for entry in Local(porch.open()).call(ReadLog()).entries if entry.what == "enroll"]


@pytest.mark.parametrize("path", ["../out.jpg", "/out.jpg", "a/../../out.jpg", "a\0b.jpg", "", "."])
def test_a_files_path_cannot_leave_its_private_folder(site, path):
    assert "not a usable name" in site.refuses("batches", {"paths": [path]})


@given(st.sets(st.integers(0, 167), min_size=1, max_size=25))
def test_the_hours_that_are_painted_are_the_hours_that_are_saved(cells):
    answer = hours.read_back(hours.RuleForm("", opened=list(cells)))
    rule = msgspec.convert(answer["change"], RuleChange).applied_to(None)
    monday = datetime(2027, 1, 4, 0, 30)
    assert {cell for cell in range(168) if not rule.refusal(monday + timedelta(hours=cell))} == cells
    assert hours.read_back(hours.RuleForm(answer["text"]))["cells"] == [cell in cells for cell in range(168)]


def test_advice_for_a_terminal_is_left_out_and_the_cause_never_is():
    assert for_the_page("'a --b' is taken; use that name, or --force for a twin") == "'a --b' is taken; use that name"
    assert for_the_page("nobody is called that; see: knownface people list") == "nobody is called that"
    assert for_the_page("left alone; to bring them back, run: knownface --device a enroll A") == "left alone"
