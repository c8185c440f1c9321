import json
import os
import shutil

import pytest
from msgspec.structs import replace

from harness.commands import Cli, named
from knownface.gallery.store import Store
from knownface_tools.demo import faces


def everything_in(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("name", ["<b>O'Neil</b>", "Zoë/#+", "李雷", "J. R. ../Müller", "$(true) {{ 1 }} %s"])
def test_any_name_stays_text(enrolled, clips, name):
    enrolled("people", "rename", "Five", name)
    assert name in enrolled.names()
    assert name in enrolled("people", "list")
    assert named(enrolled.identify(clips.visit[5])) == [name]


@pytest.mark.parametrize("name", ["", " \u200b ", "two\nlines", "\x1b[31mred", "\u202egnirts", "x" * 81, " twenty-TWO"])
def test_names_that_would_mislead_are_refused(enrolled, name):
    assert "name" in enrolled.fails("people", "rename", "Five", name)


def test_removal_leaves_neither_name_nor_template_in_any_file(enrolled, clips):
    templates = Store(enrolled.open()).read().find("Five").templates
    shutil.copy(enrolled.home / "gallery.bin", enrolled.home / ".gallery.bin.new")  # as a crash would leave it
    assert enrolled.run("people", "remove", "Five", input="n\n").returncode == 1
    enrolled("people", "remove", "Five", "--yes")
    left = everything_in(enrolled.home)
    assert b"Five" not in left
    assert not any(templates[start : start + 16] in left for start in range(0, len(templates), 256))
    assert named(enrolled.identify(clips.visit[5], clips.visit[22])) == ["Twenty-two"]
    assert "nobody called" in enrolled.fails("people", "remove", "Five", "--yes")


def test_a_match_names_its_sample_which_can_be_traced_and_deleted(enrolled, clips):
    sample = enrolled.identify(clips.visit[5])[0]["sample"]
    origins = {row["id"]: row["origin"] for row in enrolled.json("people", "show", "Five")["sample_list"]}
    assert origins[sample].startswith("enroll5.mp4 at ")
    assert origins[sample] in enrolled("people", "show", "Five")
    enrolled("people", "remove", "Five", "--sample", sample)
    assert enrolled.identify(clips.visit[5])[0]["sample"] != sample


def test_a_correction_stops_a_face_matching_and_can_be_listed_and_undone(enrolled, clips):
    twin = clips.visit[5]
    said = enrolled("people", "not", "Five", twin, "--force")
    assert named(enrolled.identify(twin, faces.orl_photo(5, 1))) == ["Five"]
    (correction,) = enrolled.json("people", "not", "Five", "--list")
    assert correction["id"] in said
    assert correction["origin"].startswith("visit5.mp4")
    assert correction["id"] in enrolled("people", "show", "Five")
    assert "corrections still narrow" in enrolled.run("enroll", "Five", clips.enroll[5], "--replace").stderr
    assert "no correction 'x'" in enrolled.fails("people", "not", "Five", "--undo", "x")
    enrolled("people", "not", "Five", "--undo", correction["id"])
    assert named(enrolled.identify(twin)) == ["Five"]


def test_identify_says_who_was_nearest_to_a_miss(enrolled, clips):
    misses = [
        event for event in enrolled.identify(clips.visit[30], faces.orl_photo(30, 1)) if event["type"] == "stranger"
    ]
    assert len(misses) == 2
    assert all(miss["nearest"] in enrolled.names() and miss["distance"] > miss["radius"] for miss in misses)
    assert f"(nearest {misses[0]['nearest']}, distance" in enrolled("identify", clips.visit[30])


def test_a_persons_own_face_is_no_correction(enrolled, clips):
    assert "--force for a twin" in enrolled.fails("people", "not", "Five", faces.orl_photo(5, 9))
    assert "among the samples" in enrolled.fails("people", "not", "Five", clips.enroll[5], "--force")
    assert "no longer matches" in enrolled("people", "not", "Five", clips.visit[30])


def test_replacing_frees_someone_whom_the_first_release_let_be_shut_out(enrolled, clips):
    enrolled("people", "not", "Five", clips.visit[5], "--force")
    with Store(enrolled.open()).edit() as gallery:
        five = gallery.find("Five")
        five.corrections = [replace(five.corrections[0], forced=False)]  # as format 1's are read
    assert named(enrolled.identify(clips.visit[5])) == []
    assert "undid 1 of 1 corrections" in enrolled.run("enroll", "Five", clips.enroll[5], "--replace").stderr
    assert named(enrolled.identify(clips.visit[5])) == ["Five"]


def test_a_sample_of_someone_else_is_marked(enrolled):
    enrolled("enroll", "Five", faces.orl_photo(30, 1), "--force")
    marked = [line for line in enrolled("people", "show", "Five").splitlines() if "does not belong" in line]
    assert len(marked) == 1
    assert "1.pgm" in marked[0]


def test_an_export_holds_all_that_is_stored(enrolled):
    export = json.loads(enrolled("people", "export", "Five"))
    assert export["enrolled_by"].startswith("local user")
    assert {len(sample["template"]) for sample in export["sample_list"]} == {128}
    assert "Twenty-two" not in json.dumps(export)


def test_files_are_private_whatever_the_umask(cli, clips):
    cli("enroll", "Five", clips.enroll[5], umask=0)
    assert {oct(path.stat().st_mode & 0o777) for path in [cli.home, *cli.home.iterdir()]} == {"0o700", "0o600"}


def test_a_backup_moves_a_gallery_but_never_undoes_a_removal(enrolled, clips, tmp_path):
    backup, new = tmp_path / "gallery.backup", Cli(tmp_path / "new")
    enrolled.env = new.env = {"KNOWNFACE_PASSPHRASE": "a long passphrase"}
    enrolled("door", "allow", "Five", "--until", "2999-01-01")
    enrolled("backup", backup)
    assert b"Five" not in backup.read_bytes()
    assert "exists already" in enrolled.fails("backup", backup)
    new("restore", backup, "--door-rules", "--logins", "--yes")
    assert new.json("people", "list") == enrolled.json("people", "list")
    assert new.identify(clips.visit[5]) == enrolled.identify(clips.visit[5])
    new("people", "remove", "Five", "--yes")
    new("backup", tmp_path / "later.backup")
    enrolled("restore", tmp_path / "later.backup")
    assert "Five" in enrolled.names()  # removed from the other device only
    new("restore", backup)
    assert new.names() == ["Twenty-two"]
    new.env = {"KNOWNFACE_PASSPHRASE": "another passphrase"}
    assert "passphrase is wrong" in new.fails("restore", backup)
    assert "not a backup" in new.fails("restore", os.devnull)
